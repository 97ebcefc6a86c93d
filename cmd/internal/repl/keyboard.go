package repl

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"strings"
	"time"

	"golang.org/x/term"
)

// Interactive reports whether there is a person to ask.
func Interactive() bool {
	return IsTerminal(os.Stdin) && IsTerminal(os.Stdout) && IsTerminal(os.Stderr)
}

// IsTerminal reports whether f is a terminal.
func IsTerminal(f *os.File) bool { return term.IsTerminal(descriptor(f)) }

func descriptor(f *os.File) int { return int(f.Fd()) } //nolint:gosec // a descriptor fits

// keyboard reads lines that the terminal itself has edited. Unlike a plain read, it can be interrupted.
type keyboard struct {
	// pending has been read, and not yet used.
	pending string
}

func (k *keyboard) read() error {
	buffer := make([]byte, 4096)
	n, err := os.Stdin.Read(buffer)
	k.pending += string(buffer[:n])
	return err
}

// line returns errInterrupt at Ctrl-C, and when ctx ends.
func (k *keyboard) line(ctx context.Context, label string) (string, error) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	fmt.Fprint(os.Stderr, label)
	for !strings.Contains(k.pending, "\n") {
		var err error
		if ctx.Err() != nil {
			err = errInterrupt
		} else if awaitInput(50 * time.Millisecond) {
			err = k.read()
		}
		if err != nil {
			k.pending = ""
			fmt.Fprintln(os.Stderr)
			return "", err
		}
	}
	line, rest, _ := strings.Cut(k.pending, "\n")
	k.pending = rest
	return line, nil
}

// forget drops what has been typed so far.
func (k *keyboard) forget() {
	k.pending = ""
	discardInput()
}

// reportsCursor asks the terminal where its cursor is, and keeps what is typed meanwhile.
func (k *keyboard) reportsCursor() bool {
	if runtime.GOOS == "windows" { // its console is asked another way
		return true
	}
	cooked, err := term.MakeRaw(descriptor(os.Stdin))
	if err != nil {
		return false
	}
	defer func() { _ = term.Restore(descriptor(os.Stdin), cooked) }()
	fmt.Fprint(os.Stdout, "\x1b[6n")
	report := regexp.MustCompile(`\x1b\[\d+;\d+R`)
	for deadline := time.Now().Add(2 * time.Second); time.Now().Before(deadline) && !report.MatchString(k.pending); {
		if awaitInput(50*time.Millisecond) && k.read() != nil {
			break
		}
	}
	reported := report.MatchString(k.pending)
	k.pending = strings.ReplaceAll(report.ReplaceAllString(k.pending, ""), "\r", "\n")
	return reported
}
