package sandbox

import (
	"context"
	"io"
	"os/exec"
)

// Supervise runs a program that the user has set up, such as a hook, with no confinement. It
// returns when the program or ctx ends, and leaves none of the program's process group alive.
// The error says why it did not start.
func Supervise(ctx context.Context, cmd *exec.Cmd, stdout, stderr io.Writer) (status int, err error) {
	if err := execute(ctx, cmd, stderr, stdout); err != nil {
		return 0, err
	}
	return exitCode(cmd.ProcessState), nil
}
