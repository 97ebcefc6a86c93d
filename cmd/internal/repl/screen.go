package repl

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"coding-agent/internal/termsafe"
)

const plain, bold, dim, red, green, yellow = "", "1", "2", "31", "32", "33"

// screen prints answers on stdout and all else on stderr. Every text goes through write, which makes it safe.
type screen struct {
	mu sync.Mutex
	// live says that stderr is a terminal that takes escape sequences.
	live, colour                bool
	midLine, spinning, streamed bool
	// previewed holds the unfinished calls, by agent and ID, that the user has been asked about.
	previewed map[string]bool
	// lost says why a part of an answer could not be printed.
	lost error
}

func newScreen() *screen {
	live := IsTerminal(os.Stderr) && IsTerminal(os.Stdout) && os.Getenv("TERM") != "dumb"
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
	if _, err := fmt.Fprint(to, text); err != nil && to == os.Stdout {
		s.lost = fmt.Errorf("cannot print the answer: %w", err)
	}
}

// takeLost returns, once, why a part of an answer could not be printed.
func (s *screen) takeLost() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	err, s.lost = s.lost, nil
	return err
}

func (s *screen) text(text string) {
	if text != "" {
		s.write(os.Stdout, plain, text)
		s.midLine = !strings.HasSuffix(text, "\n")
	}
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
