package dashboard

import (
	"cmp"
	"context"
	"path"
	"strings"
	"time"

	"coding-agent/internal/agent/window"
	"coding-agent/internal/model"
)

// reply is the row of a request to the model, while its answer arrives.
type reply struct {
	*row
	text, thinking stream
}

func (b *Board) openReply(agent string, parts makeUp) *reply {
	return &reply{row: b.add(row{Kind: kindReply, Agent: agent, State: running, Title: "Model", MakeUp: parts})}
}

func (b *Board) stream(r *reply, d model.Delta) {
	switch d.Kind {
	case model.DeltaText:
		r.Text, r.Summary = b.extend(&r.text, d.Text), "Writing"
	case model.DeltaReasoning:
		r.Thinking, r.Summary = b.extend(&r.thinking, d.Text), "Thinking"
	case model.DeltaArguments:
		r.Summary = "Writing a tool call"
	case model.DeltaRetry:
		r.text, r.thinking, r.Text, r.Thinking, r.Summary = stream{}, stream{}, "", "", "Trying again"
		b.note(r.Agent, "Retry", d.Text)
	case model.DeltaNotice:
		b.note(r.Agent, "Notice", d.Text)
	}
	b.touch(r.row)
}

func (b *Board) answer(r *reply, text, calls, modelName string) {
	r.Text, r.Summary = b.text(text), b.line(text)
	if r.Summary == "" && calls != "" {
		r.Summary = "Calls " + calls
	}
	if path.IsAbs(modelName) {
		modelName = path.Base(modelName) // a local server names its file
	}
	b.totals.Model = cmp.Or(b.line(modelName), b.totals.Model)
}

func (b *Board) closeReply(r *reply, state string, usage model.Usage) {
	r.Usage, b.totals.Billed = usage, b.totals.Billed.Add(usage)
	b.totals.InModel += b.finish(r.row, state)
}

func toolNames(calls []model.ToolCall) string {
	names := make([]string, len(calls))
	for i, c := range calls {
		names[i] = c.Name
	}
	return strings.Join(names, ", ")
}

func makeUpOf(messages []model.Message) (parts makeUp) {
	for _, m := range messages {
		switch tokens := window.Tokens(m); {
		case m.Role == model.Assistant:
			parts.Replies += tokens
		case len(m.Results) > 0:
			parts.Results += tokens
		default:
			parts.Requests += tokens
		}
	}
	return parts
}

// Watch returns next, with its requests shown. It is for an engine that has no loop to emit events.
func (b *Board) Watch(next model.Model) model.Model { return watched{b, next} }

type watched struct {
	*Board
	next model.Model
}

func (w watched) Complete(ctx context.Context, request model.Request) (model.Reply, error) {
	parts := makeUpOf(request.Messages)
	parts.System = model.EstimateText(request.System)
	var r *reply
	w.change(time.Now(), func() {
		w.totals.Context = parts.System + parts.Requests + parts.Replies // until the reply measures it
		if r = w.openReply("", parts); len(request.Messages) > 0 {
			r.Input = w.text(request.Messages[len(request.Messages)-1].Text)
			w.touch(r.row)
		}
	})
	earlier := request.OnDelta
	request.OnDelta = func(d model.Delta) {
		if w.change(time.Now(), func() { w.stream(r, d) }); earlier != nil {
			earlier(d)
		}
	}
	answer, err := w.next.Complete(ctx, request)
	w.change(time.Now(), func() {
		state := done
		if w.answer(r, answer.Message.Text, "", answer.Model); err != nil {
			state, r.Summary = failed, w.line(err.Error())
		}
		w.closeReply(r, state, answer.Usage)
		w.totals.Context = cmp.Or(answer.ContextTokens, w.totals.Context)
	})
	return answer, err
}
