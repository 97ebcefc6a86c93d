package tool

import (
	"reflect"
	"sync"

	"coding-agent/internal/agent/event"
)

// Scope is one agent as its tools see it. Agents share a Registry, and each has
// a Scope of its own. The zero value is a main agent that nobody listens to.
type Scope struct {
	// ID is empty for the main agent, "1" for its first sub-agent, and "1.2" for that one's second.
	ID string
	// ReadOnly refuses every call that writes.
	ReadOnly bool
	// Events may be nil.
	Events *event.Bus

	state sync.Map // reflect.Type → pointer to a value of it
}

// State returns the agent's own T, such as the files that it has read. It starts
// as the zero value. Read-only calls run in parallel, so T needs its own lock.
func State[T any](s *Scope) *T {
	value, _ := s.state.LoadOrStore(reflect.TypeFor[T](), new(T))
	return value.(*T)
}

// Forget drops all that State has returned.
func (s *Scope) Forget() { s.state.Clear() }

// Emit publishes an event as this agent's.
func (s *Scope) Emit(e event.Event) { s.Events.Publish(s.ID, e) }
