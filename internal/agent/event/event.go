// Package event is all that the agent says about its work. The terminal, the
// transcript and the dashboard are subscribers. Text in an event may be a model's
// or a file's, so escape it before it reaches a terminal or a page.
//
// A run is Started; for each turn Requested, any Deltas, Replied, and for each
// call Judged, ToolStarted and ToolFinished; then Stopped. A sub-agent's run lies
// between the ToolStarted and ToolFinished of its task.
package event

import (
	"sync"
	"time"

	"coding-agent/internal/model"
)

// Event is one of the types below.
type Event interface{ isEvent() }

// Subscriber gets every event, one at a time, and holds up the agent until it
// returns. It must not publish or subscribe. The agent is "" for the main one,
// "1" for its first sub-agent, and "1.2" for that one's second.
type Subscriber func(agent string, e Event)

// Bus hands events to subscribers. The zero value is ready, and a nil one drops them.
type Bus struct {
	mu          sync.Mutex
	subscribers []Subscriber
}

// Subscribe adds a subscriber.
func (b *Bus) Subscribe(s Subscriber) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.subscribers = append(b.subscribers, s)
}

// Publish returns when every subscriber has seen the event.
func (b *Bus) Publish(agent string, e Event) {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, s := range b.subscribers {
		s(agent, e)
	}
}

// Reason is why a run ended.
type Reason string

// The reasons. Failed is a failure of the model, such as a bad key.
const (
	Completed   Reason = "completed"
	TurnCap     Reason = "turn cap"
	ContextFull Reason = "context full"
	TokenBudget Reason = "token budget"
	Cancelled   Reason = "cancelled"
	Stuck       Reason = "stuck"
	Failed      Reason = "failed"
)

// Started opens a run, with the user's request or a sub-agent's task.
type Started struct {
	Prompt string `json:"prompt"`
}

// Requested says that the model is being asked, and of how many tokens the prompt is made.
type Requested struct {
	Turn     int `json:"turn"`
	System   int `json:"system"`
	Tools    int `json:"tools"`
	Messages int `json:"messages"`
	Window   int `json:"window"`
}

// Delta is a piece of a reply in progress.
type Delta struct{ model.Delta }

// Replied is a whole reply. A replayed one comes with no Delta before it.
type Replied struct {
	Text  string      `json:"text"`
	Usage model.Usage `json:"usage"`
	// Model is the name that the provider reported.
	Model string `json:"model,omitempty"`
	// Context is the size of the conversation now, in tokens.
	Context int `json:"context"`
}

// Spent is the cost of a request that ends in no Replied: one that failed, or a summary.
type Spent struct {
	Usage model.Usage `json:"usage"`
}

// Call describes a tool call. Summary and Preview are empty if it was never prepared.
type Call struct {
	ID       string `json:"id"`
	Tool     string `json:"tool"`
	Args     string `json:"args"`
	ReadOnly bool   `json:"read_only,omitempty"`
	Summary  string `json:"summary,omitempty"`
	Preview  string `json:"preview,omitempty"`
}

// Asked says that a call waits for the user's answer, which Judged will give.
type Asked struct {
	Call
	Reason string `json:"reason"`
}

// Judged is the gate's decision.
type Judged struct {
	Call
	Allowed bool   `json:"allowed"`
	Reason  string `json:"reason,omitempty"`
}

// ToolStarted says that an allowed call is running, as one of Batch that may run together.
type ToolStarted struct {
	Call
	Batch int `json:"batch"`
}

// ToolFinished comes once for every call. One that was bad or refused never Ran, and had no ToolStarted.
type ToolFinished struct {
	Call
	Ran     bool          `json:"ran"`
	Output  string        `json:"output"`
	IsError bool          `json:"is_error,omitempty"`
	Elapsed time.Duration `json:"elapsed_ns"`
}

// Appended adds a message to the agent's history.
type Appended struct {
	Message model.Message `json:"message"`
}

// Compacted puts History in the place of the agent's history. Before and After are in tokens.
type Compacted struct {
	History []model.Message `json:"history"`
	Before  int             `json:"before"`
	After   int             `json:"after"`
}

// Cleared empties the agent's history.
type Cleared struct{}

// Notice is something that the user should know.
type Notice struct {
	Text string `json:"text"`
}

// Stopped ends a run.
type Stopped struct {
	Reason Reason `json:"reason"`
	Turns  int    `json:"turns"`
	// Detail says what happened and the remedy. It is empty for Completed.
	Detail string `json:"detail,omitempty"`
}

func (Started) isEvent()      {}
func (Requested) isEvent()    {}
func (Delta) isEvent()        {}
func (Replied) isEvent()      {}
func (Spent) isEvent()        {}
func (Asked) isEvent()        {}
func (Judged) isEvent()       {}
func (ToolStarted) isEvent()  {}
func (ToolFinished) isEvent() {}
func (Appended) isEvent()     {}
func (Compacted) isEvent()    {}
func (Cleared) isEvent()      {}
func (Notice) isEvent()       {}
func (Stopped) isEvent()      {}
