package model

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-resty/resty/v2"
)

const (
	longestWait = 2 * time.Minute
	maxPauses   = 5
)

// Open returns the Model that cfg describes: a replay of cfg.ReplayDir, or a
// client, recorded into cfg.RecordDir if that is set. It makes no request.
func Open(cfg Config) (Model, error) {
	if cfg.ReplayDir != "" {
		if cfg.RecordDir != "" {
			return nil, failure(ErrRecording, "one run cannot both record and replay")
		}
		return Replay(cfg.ReplayDir, cfg)
	}
	c, err := newClient(cfg.withDefaults())
	switch {
	case err != nil:
		return nil, err
	case cfg.RecordDir != "":
		return Record(c, cfg.RecordDir, cfg)
	}
	return c, nil
}

type client struct {
	cfg      Config
	endpoint Endpoint
	key      secret
	http     *resty.Client
	// learned holds the quirks that have led to an accepted request.
	learned atomic.Uint32
	// stale holds the thoughts that the provider will no longer take back.
	stale sync.Map
}

func newClient(cfg Config) (*client, error) {
	endpoint, err := Resolve(cfg)
	switch {
	case err != nil:
		return nil, err
	case cfg.Model == "":
		return nil, failure(ErrConfig, "no model is named")
	case min(cfg.MaxTokens, cfg.MaxRetries, cfg.MaxReplyBytes) < 0 || cfg.Timeout < 0:
		return nil, failure(ErrConfig, "a limit is negative")
	case cfg.APIKey == "" && !endpoint.Loopback:
		return nil, failure(ErrBadKey, endpoint.url.Host+" needs one")
	case strings.ContainsFunc(cfg.APIKey, func(r rune) bool { return r < ' ' || r > '~' }):
		return nil, failure(ErrBadKey, "it holds a line break or another character that no key has")
	}
	return &client{cfg: cfg, endpoint: endpoint, key: secret(cfg.APIKey), http: newHTTPClient(cfg, endpoint.Wire)}, nil
}

func (c *client) attemptFor(req Request) attempt {
	return attempt{Request: req, cfg: &c.cfg, endpoint: c.endpoint, quirks: quirk(c.learned.Load())}
}

func (c *client) outputTokens(req Request) int {
	a := c.attemptFor(req)
	return a.wantedTokens()
}

func (c *client) Complete(ctx context.Context, req Request) (Reply, error) {
	if err := validateRequest(req); err != nil {
		return Reply{}, err
	}
	req.Messages = c.withoutStaleThoughts(req.Messages)
	call := call{client: c, attempt: c.attemptFor(req)}
	for {
		failed := call.try(ctx)
		if ctx.Err() != nil {
			return Reply{Usage: call.reply.Usage}, ctx.Err()
		}
		if failed == nil && !call.paused {
			return call.reply, nil
		}
		if failed == nil || call.adapt(failed) {
			continue
		}
		wait, ok := call.retryDelay(failed)
		if !ok {
			failed.said = ""
			return call.reply, failed
		}
		cause, _ := failed.Kind.explain()
		req.emit(DeltaRetry, fmt.Sprintf("%s; trying again in %s", cause, wait.Round(100*time.Millisecond)))
		if err := c.cfg.Sleep(ctx, wait); err != nil {
			return Reply{Usage: call.reply.Usage}, err
		}
	}
}

func validateRequest(req Request) error {
	if err := ValidateHistory(req.Messages); err != nil {
		return failure(ErrBadRequest, "the conversation is broken: "+err.Error())
	}
	if len(req.Messages) == 0 || req.Messages[len(req.Messages)-1].Role != User {
		return failure(ErrBadRequest, "the conversation must end with a user message")
	}
	return nil
}

func (c *client) withoutStaleThoughts(history []Message) []Message {
	history = slices.Clone(history)
	for i, m := range history {
		history[i].Thoughts = slices.DeleteFunc(slices.Clone(m.Thoughts), func(t Thought) bool {
			_, stale := c.stale.Load(t)
			return stale
		})
	}
	return history
}

// call is one Complete in progress, over all its attempts.
type call struct {
	client *client
	attempt
	reply   Reply
	sent    object
	got     *partial
	retries int
	// earlier is the reply so far, when the provider has paused it.
	earlier Message
	paused  bool
	pauses  int
	// passing holds the quirks that suit this request only.
	passing quirk
}

func (c *call) try(ctx context.Context) *Error {
	c.reply.Message, c.paused = Message{}, false
	limit := c.outputLimit()
	if limit < min(minUsefulOutput, c.wantedTokens()) {
		return failure(ErrBudget, "too little is left for another attempt")
	}
	if c.endpoint.Wire == Messages {
		c.sent = c.messagesBody()
	} else {
		c.sent = c.chatBody()
	}
	var failed *Error
	c.got, failed = c.client.exchange(ctx, c.Request, c.sent)
	usage := c.got.billed(c.Request)
	c.reply.Usage = c.reply.Usage.Add(usage)
	if c.allowed > 0 {
		c.allowed = max(1, c.allowed-usage.Total())
	}
	if failed == nil {
		failed = c.accept(usage)
	}
	if failed == nil {
		return nil
	}
	if failed.Kind == ErrTruncated && limit < c.wantedTokens() {
		failed = failure(ErrBudget, fmt.Sprintf("the reply was cut at the %d tokens that were left", limit))
	}
	failed.Detail, failed.attempts = c.client.key.cleanDetail(failed.Detail), c.retries+1
	return failed
}

// accept takes a response that arrived whole, and judges its message.
func (c *call) accept(usage Usage) *Error {
	c.client.learned.Or(uint32(c.quirks &^ c.passing))
	message, failed := c.got.message(c.Request, c.client.key.cleanContent)
	c.reply.Message, c.reply.ContextTokens = joinTurns(c.earlier, message), usage.Total()
	c.reply.Model = cmp.Or(c.client.key.cleanContent(c.got.model), c.cfg.Model)
	if sent := EstimateTokens(c.Request); c.is(Ollama) && sent > 4096 && usage.Input < sent/2 {
		c.emit(DeltaNotice, fmt.Sprintf("Ollama counted %d of about %d input tokens, and may have dropped the rest; "+
			"raise OLLAMA_CONTEXT_LENGTH", usage.Input, sent))
	}
	if failed != nil || c.got.finish != pauseTurn || len(message.Calls) > 0 {
		return failed
	}
	if c.pauses++; c.pauses > maxPauses {
		return failure(ErrServer, "it keeps pausing the reply")
	}
	c.earlier, c.paused = c.reply.Message, true
	if !blank(message.Text) {
		c.Messages = append(c.Messages, message)
	}
	return nil
}

func joinTurns(first, second Message) Message {
	thoughts := slices.Clone(first.Thoughts)
	for _, t := range second.Thoughts {
		t.TextBefore += len(first.Text)
		thoughts = append(thoughts, t)
	}
	second.Text, second.Thoughts = first.Text+second.Text, thoughts
	return second
}

// adapt changes the request in answer to a failure, and reports whether it did.
// Each change is made once, so adapting ends.
func (c *call) adapt(failed *Error) bool {
	var notice string
	switch {
	case failed.Kind == ErrTruncated && c.got.thought() && !c.hasThinkingRoom() && !c.has(noThinkingRoom):
		c.quirks |= thinksAnyway
		notice = "thinking used up the output limit; asking again with room for it"
	case failed.Kind == ErrContextOverflow && failed.Status != 0 && c.hasThinkingRoom():
		c.quirks |= noThinkingRoom // the output limit counts against the window
		c.passing |= noThinkingRoom
		notice = "the context is nearly full; asking again with no extra room for thinking"
	case failed.Kind == ErrBadRequest && containsAny(failed.said, "different conversation", "signature") && c.dropThoughts():
		notice = "the provider refused its earlier reasoning; asking again without it"
	default:
		change, ok := c.adaptation(failed, c.sent)
		if !ok {
			return false
		}
		c.quirks |= change.quirk
		notice = "the provider refused a parameter; " + change.notice
	}
	c.emit(DeltaRetry, notice)
	return true
}

// dropThoughts is for signatures that an edit of the history has made invalid.
func (c *call) dropThoughts() (dropped bool) {
	for i, m := range c.Messages {
		for _, t := range m.Thoughts {
			c.client.stale.Store(t, true)
		}
		dropped = dropped || len(m.Thoughts) > 0 || m.ReasoningDetails != ""
		c.Messages[i].Thoughts, c.Messages[i].ReasoningDetails = nil, ""
	}
	return dropped
}

func (c *call) retryDelay(failed *Error) (time.Duration, bool) {
	if !failed.retryable || c.retries >= c.cfg.MaxRetries {
		return 0, false
	}
	if failed.wait > longestWait {
		failed.Detail += fmt.Sprintf(" (it asks for a wait of %s)", failed.wait.Round(time.Second))
		return 0, false
	}
	backoff := 500 * time.Millisecond << min(c.retries, 4)
	c.retries++
	if failed.hasWait {
		return failed.wait, true
	}
	return backoff - rand.N(backoff/4), true //nolint:gosec // jitter is no secret
}
