package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
)

// Converse reads requests from the terminal until the user leaves.
func (c *Chat) Converse(ctx context.Context) error {
	c.screen.note("Mode: %s. Sandbox: %s. /help lists the commands.", c.policy.Mode(), c.box.Kind())
	for {
		line, err := c.editor.request(c.tools.Planning())
		switch line = strings.TrimSpace(line); {
		case errors.Is(err, errInterrupt):
		case errors.Is(err, io.EOF), line == "exit", line == "quit":
			return nil
		case err != nil:
			return fmt.Errorf("cannot read the terminal: %w", err)
		case line != "":
			if err := c.Handle(ctx, line, ""); errors.Is(err, errTerminated) {
				return err
			} else if err != nil {
				c.screen.problem(err)
			}
		}
	}
}

var errTerminated = errors.New("terminated")

// Handle does one command or request. piped follows the request, and is taken as it is.
func (c *Chat) Handle(ctx context.Context, line, piped string) error {
	alive, stop := signal.NotifyContext(ctx, syscall.SIGTERM)
	defer stop()
	ctx, c.cancel = signal.NotifyContext(alive, os.Interrupt)
	defer c.cancel()
	defer c.screen.spin()()
	var err error
	if isCommand(line) {
		err = c.command(ctx, line)
	} else {
		c.tellPlanning()
		err = c.agent.Run(ctx, strings.TrimSpace(line+c.mentioned(ctx, line)+"\n\n"+piped)).Err
	}
	switch {
	case alive.Err() != nil:
		return errTerminated
	case err != nil && ctx.Err() != nil:
		return errors.New("interrupted")
	}
	return errors.Join(err, c.log.Err())
}
