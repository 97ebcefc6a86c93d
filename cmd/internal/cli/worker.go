package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"coding-agent/cmd/internal/task"
	"coding-agent/protocol"
	"coding-agent/protocol/worker"
)

func (p *process) workerCommand() *cli.Command {
	return &cli.Command{
		Name:      "worker",
		Usage:     "answer one JSON request from an orchestrator",
		UsageText: program + " worker [--request-file FILE] [--response-file FILE] [flags]",
		Description: "The request's payload overrides the flags. A failed response exits with status 1.\n\n" + examples(
			"worker < request.json",
			"worker --request-file request.json --response-file response.json"),
		Flags: withCommonFlags(true,
			&cli.StringFlag{Name: "request-file", Usage: "read the request from `FILE`, not stdin"},
			&cli.StringFlag{Name: "response-file", Usage: "write the response to `FILE`, not stdout"},
		),
		Action: p.worker,
	}
}

func (p *process) worker(c *cli.Context) error {
	if err := refuseArguments(c, 0); err != nil {
		return err
	}
	deliver := p.out.response
	if name := c.String("response-file"); name != "" && name != "-" {
		if sameFile(name, c.String("request-file")) {
			return usageError(c.Command.Name, "the response would replace the request; name two files")
		}
		file, err := worker.OpenResponseFile(name)
		if err != nil {
			return err
		}
		deliver = file.Deliver
	}
	response := answer(c)
	if values, err := settings(c); err == nil && values.Verbose() {
		p.log.linef("task %s: %s", response.TaskID, response.Summary)
	}
	if err := deliver(response); err != nil || response.Status == protocol.StatusOK {
		return err
	}
	p.log.printf("%s: %s\n", program, response.Error)
	return errFinding
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && first.Mode().IsRegular() && os.SameFile(first, second)
}

func answer(c *cli.Context) protocol.Response {
	in := os.Stdin
	if name := c.String("request-file"); name != "" && name != "-" {
		var err error
		if in, err = os.Open(name); err != nil { //nolint:gosec // reading the file that the user names is the job
			return protocol.Failure(fmt.Errorf("cannot read the request: %w; check --request-file", err))
		}
		defer in.Close()
	}
	// Settings are read inside the handler, so that a bad one fails under the request's task_id.
	return worker.Answer(c.Context, in, func(ctx context.Context, request protocol.Request) (protocol.Response, error) {
		defaults, switchErr := switches(c)
		sources, err := settingSources(c)
		if err = cmp.Or(switchErr, err); err != nil {
			return protocol.Response{}, err
		}
		return interruptibly(ctx, func(ctx context.Context) (protocol.Response, error) {
			return task.Handler(sources, defaults)(ctx, request)
		})
	})
}
