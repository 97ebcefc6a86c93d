// Package window keeps a conversation inside a model's context window.
package window

import (
	"strings"

	"coding-agent/internal/model"
)

// Default is the window of a model that is not in the table. If it is too
// large, the provider's first overflow error corrects it.
const Default = 128_000

// sizes goes by family, since names age fast. The first match counts.
var sizes = [...]struct {
	part   string
	tokens int
}{
	{"[1m]", 1_000_000},
	{"deepseek-flash", 1_048_576},
	{"deepseek-v4", 1_048_576},
	{"claude", 200_000},
	{"gpt-4.1", 1_000_000},
	{"gpt-5", 272_000},
	{"gpt-3.5", 16_000},
	{"gemini", 1_000_000},
	{"qwen2.5", 32_768},
	{"smollm", 8_192},
}

// Of returns the context window of the named model, in tokens.
func Of(name string) int {
	name = strings.ToLower(name)
	for _, size := range sizes {
		if strings.Contains(name, size.part) {
			return size.tokens
		}
	}
	return Default
}

// Gauge estimates the size of a request, and learns from what the provider counts.
type Gauge struct {
	estimated, counted int
}

// Correct records that the provider counted so many tokens in req.
func (g *Gauge) Correct(req model.Request, counted int) {
	if counted > 0 {
		g.estimated = model.EstimateTokens(req)
		// A local server may count only what it had not cached, or had not dropped.
		g.counted = max(counted, g.estimated/2)
	}
}

// Size is the last count plus an estimate of what was added since, or its share of that count for a smaller request.
func (g *Gauge) Size(req model.Request) int {
	estimate := model.EstimateTokens(req)
	if estimate >= g.estimated {
		return g.counted + estimate - g.estimated
	}
	return int(int64(estimate) * int64(g.counted) / int64(g.estimated))
}

// Tokens estimates the size of messages.
func Tokens(messages ...model.Message) int {
	return model.EstimateTokens(model.Request{Messages: messages})
}
