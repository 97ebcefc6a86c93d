package repl

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"coding-agent/internal/agent/event"
	"coding-agent/internal/agent/permission"
	"coding-agent/internal/agent/tool"
	"coding-agent/internal/model"
	"coding-agent/internal/termsafe"
)

const (
	plain, bold, dim, red, green, yellow = "", "1", "2", "31", "32", "33"

	shownLines, shownDiffLines, shownRunes = 5, 40, 160
)

// screen prints answers on stdout and all else on stderr. Every text goes through write, which makes it safe.
type screen struct {
	mu sync.Mutex
	// live says that stderr is a terminal that takes escape sequences.
	live, colour                bool
	midLine, spinning, streamed bool
	// previewed holds the unfinished calls, by agent and ID, that the user has been asked about.
	previewed map[string]bool
}

func newScreen() *screen {
	live := isTerminal(os.Stderr) && isTerminal(os.Stdout) && os.Getenv("TERM") != "dumb"
	return &screen{live: live, colour: live && os.Getenv("NO_COLOR") == "", previewed: map[string]bool{}}
}

func (s *screen) write(to *os.File, style, text string) {
	if s.spinning {
		fmt.Fprint(os.Stderr, "\r \r")
		s.spinning = false
	}
	if text = termsafe.Text(text); s.colour && style != plain {
		text = "\x1b[" + style + "m" + text + "\x1b[0m"
	}
	fmt.Fprint(to, text)
}

func (s *screen) endLine() {
	if s.midLine {
		s.write(os.Stdout, plain, "\n")
		s.midLine = false
	}
}

func (s *screen) line(style, text string) {
	s.endLine()
	s.write(os.Stderr, style, text)
	s.write(os.Stderr, plain, "\n")
}

func (s *screen) note(format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.line(dim, fmt.Sprintf(format, args...))
}

func (s *screen) problem(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.line(red, err.Error())
}

// say prints a command's answer.
func (s *screen) say(format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.write(os.Stdout, plain, fmt.Sprintf(format, args...)+"\n")
}

// spin shows a spinner on any empty line, until stop is called.
func (s *screen) spin() (stop func()) {
	done := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		for frame := 0; s.live; frame++ {
			select {
			case <-done:
				return
			case <-time.After(120 * time.Millisecond):
			}
			s.mu.Lock()
			if !s.midLine {
				s.write(os.Stderr, dim, string(`|/-\`[frame%4]))
				s.spinning = true
			}
			s.mu.Unlock()
		}
	})
	return func() {
		close(done)
		running.Wait()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.endLine()
		s.write(os.Stderr, plain, "")
	}
}

func indentOf(agent string) string {
	if agent == "" {
		return ""
	}
	return strings.Repeat("    ", strings.Count(agent, ".")+1) + "[" + agent + "] "
}

// show is an event.Subscriber.
func (s *screen) show(agent string, e event.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	indent := indentOf(agent)
	switch e := e.(type) {
	case event.Delta:
		if e.Kind == model.DeltaText && agent == "" {
			s.text(e.Text)
			s.streamed = true
		} else if e.Kind == model.DeltaRetry || e.Kind == model.DeltaNotice {
			s.line(yellow, indent+e.Text)
		}
	case event.Requested:
		s.streamed = s.streamed && agent != ""
	case event.Replied:
		if agent == "" && !s.streamed {
			s.text(e.Text)
		}
		s.endLine()
	case event.ToolStarted:
		if !s.previewed[agent+" "+e.ID] {
			s.line(bold, indent+"● "+e.Tool+" "+brief(e.Summary))
			s.diff(indent, e.Preview, shownDiffLines)
		}
	case event.ToolFinished:
		delete(s.previewed, agent+" "+e.ID)
		s.result(indent, e)
	case event.Compacted:
		s.line(dim, fmt.Sprintf("%sSummarised the conversation, from %d to %d tokens.", indent, e.Before, e.After))
	case event.Notice:
		s.line(yellow, indent+e.Text)
	}
}

func (s *screen) text(text string) {
	if text != "" {
		s.write(os.Stdout, plain, text)
		s.midLine = !strings.HasSuffix(text, "\n")
	}
}

func (s *screen) result(indent string, e event.ToolFinished) {
	style, lines := dim, strings.Split(strings.TrimRight(e.Output, "\n"), "\n")
	if e.IsError {
		style = red
	}
	switch {
	case !e.Ran:
		s.line(red, indent+"✗ "+brief(strings.TrimSpace(e.Tool+" "+e.Summary))+": "+refusal(e.Output))
	case e.Tool == permission.ReadTool && !e.IsError:
	case e.ReadOnly:
		s.line(style, indent+"  └ "+brief(cmp.Or(e.Summary, e.Tool))+": "+brief(e.Output))
	default:
		if hidden := len(lines) - shownLines; hidden > 1 {
			lines = append([]string{fmt.Sprintf("… %d lines", hidden)}, lines[hidden:]...)
		}
		for _, line := range lines {
			s.line(style, indent+"  "+brief(line))
		}
	}
}

// refusal gives the cause alone, since the advice that follows it is meant for the model.
func refusal(output string) string {
	cause := strings.TrimPrefix(output, "Error: ")
	if at := strings.LastIndex(cause, "; "); at >= 0 {
		cause = cause[:at]
	}
	if strings.HasSuffix(cause, permission.NobodyToAsk) {
		cause += "; see --allow and --permission-mode"
	}
	return cause
}

// brief is the start of a text, on one line.
func brief(text string) string {
	line, rest, _ := strings.Cut(strings.TrimRight(text, "\r\n"), "\n")
	if runes := []rune(line); len(runes) > shownRunes {
		return string(runes[:shownRunes]) + "…"
	}
	if rest != "" {
		return line + " …"
	}
	return line
}

// diff prints at most limit lines, or all if it is negative.
func (s *screen) diff(indent, diff string, limit int) {
	for line := range strings.Lines(diff) {
		if limit--; limit == -1 {
			s.line(dim, indent+"  …")
			return
		}
		s.line(map[byte]string{'+': green, '-': red, '@': dim}[line[0]], indent+"  "+strings.TrimSuffix(line, "\n"))
	}
}

// question shows an action in full, and holds the screen until release is called.
func (s *screen) question(call tool.Call, action tool.Action, why permission.Decision) (release func()) {
	s.mu.Lock()
	indent := indentOf(call.Agent)
	s.line(bold, indent+"● "+call.Tool+" "+action.Summary)
	s.diff(indent, action.Preview, -1)
	reason := "Asked because " + why.Reason + "."
	if why.Always != nil {
		reason += " a allows " + permission.Spell(why.Always) + " until you leave."
	}
	s.line(yellow, reason)
	s.previewed[call.Agent+" "+call.ID] = true
	return s.mu.Unlock
}
