package tool

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/google/jsonschema-go/jsonschema"

	"coding-agent/internal/model"
)

// Registry holds the tools, hooks and gate of an agent and all its sub-agents.
// It is safe for concurrent use.
type Registry struct {
	gate Gate
	// judging is held while the gate decides, so that two prompts never show at once.
	judging  sync.Mutex
	planning atomic.Bool

	mu    sync.RWMutex
	tools map[string]entry
	hooks []Hook
}

type entry struct {
	Tool
	// schema is nil for one that cannot be compiled, whose tool checks its own arguments.
	schema func() *jsonschema.Resolved
}

// NewRegistry returns a registry whose every call the gate judges.
func NewRegistry(gate Gate, tools ...Tool) *Registry {
	r := &Registry{gate: gate, tools: map[string]entry{}}
	r.Add(tools...)
	return r
}

// Add adds tools, each in the place of any that has its name.
func (r *Registry) Add(tools ...Tool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, t := range tools {
		r.tools[t.Name] = entry{t, sync.OnceValue(func() *jsonschema.Resolved { return compile(t.Schema) })}
	}
}

// Remove takes tools away.
func (r *Registry) Remove(names ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, name := range names {
		delete(r.tools, name)
	}
}

// Use adds a hook, after those already there.
func (r *Registry) Use(hook Hook) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.hooks = append(r.hooks, hook)
}

// SetPlanning turns plan mode on or off. In it, calls that write are refused.
// Their tools stay on offer, so that the prompt still caches.
func (r *Registry) SetPlanning(on bool) { r.planning.Store(on) }

// Planning reports whether plan mode is on.
func (r *Registry) Planning() bool { return r.planning.Load() }

// Tools lists the tools by name.
func (r *Registry) Tools() []Tool {
	var tools []Tool
	for _, e := range r.entries() {
		tools = append(tools, e.Tool)
	}
	return tools
}

// Offer describes the tools for a model, less those that the scope can never use.
func (r *Registry) Offer(scope *Scope) []model.Tool {
	var offer []model.Tool
	for _, e := range r.entries() {
		if !scope.ReadOnly || e.Effect == ReadOnly || e.EffectOf != nil {
			offer = append(offer, model.Tool{Name: e.Name, Description: e.Description, Schema: e.Schema})
		}
	}
	return offer
}

func (r *Registry) entries() []entry {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return slices.SortedFunc(maps.Values(r.tools), func(a, b entry) int { return strings.Compare(a.Name, b.Name) })
}

func (r *Registry) currentHooks() []Hook {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return slices.Clone(r.hooks)
}

// find returns the named tool, or for an empty name the only one that the arguments fit.
func (r *Registry) find(name string, args json.RawMessage) (entry, error) {
	var names []string
	var fitting []entry
	for _, e := range r.entries() {
		if e.Name == name {
			return e, nil
		}
		names = append(names, e.Name)
		if name == "" {
			if _, err := e.check(args); err == nil {
				fitting = append(fitting, e)
			}
		}
	}
	if len(fitting) == 1 {
		return fitting[0], nil
	}
	problem := fmt.Sprintf("there is no tool %q", name)
	if name == "" {
		problem = "the call names no tool"
	}
	return entry{}, fmt.Errorf("%s; call one of: %s", problem, strings.Join(names, ", "))
}
