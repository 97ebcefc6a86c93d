package cli

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"coding-agent/cmd/internal/repl"
)

// progress shows a model engine's stage, tokens and time on one line of a terminal. Elsewhere
// it logs the notices, and if verbose the stages. It does nothing until there is a stage.
type progress struct {
	log     *printer
	verbose bool

	mu     sync.Mutex
	start  time.Time
	stage  string
	tokens int
	// tick is set while there is a line on the terminal.
	tick *time.Timer
}

func (p *progress) Stage(name string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.start.IsZero() {
		p.start = time.Now()
		if repl.IsTerminal(os.Stderr) && os.Getenv("TERM") != "dumb" {
			p.tick = time.AfterFunc(time.Hour, p.redraw)
		}
	}
	p.stage = name
	if p.tick != nil {
		p.draw()
	} else if p.verbose {
		p.say(p.line())
	}
}

func (p *progress) Tokens(total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.tokens = total
}

func (p *progress) Notice(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.tick != nil {
		overwrite("")
	}
	p.say(text)
}

func (p *progress) say(text string) {
	p.log.linef("%s", text)
	_ = p.log.flush()
}

func (p *progress) line() string {
	return fmt.Sprintf("%s, %d tokens, %s", p.stage, p.tokens, time.Since(p.start).Round(time.Second))
}

func (p *progress) redraw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.tick != nil {
		p.draw()
	}
}

func (p *progress) draw() {
	overwrite(p.line())
	p.tick.Reset(200 * time.Millisecond)
}

// end clears the line.
func (p *progress) end() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.tick != nil {
		p.tick.Stop()
		p.tick = nil
		overwrite("")
	}
}

// overwrite goes round the printer, which lets no carriage return through. The text is all our own.
// It pads with spaces, since not every console knows the sequence that erases a line.
func overwrite(text string) {
	width, _, err := term.GetSize(int(os.Stderr.Fd())) //nolint:gosec // a descriptor fits
	if err != nil || width < 2 {
		width = 80
	}
	text = text[max(len(text)-width+1, 0):]
	_, _ = os.Stderr.WriteString("\r" + text + strings.Repeat(" ", width-1-len(text)) + "\r")
}
