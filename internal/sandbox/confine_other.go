//go:build !linux

package sandbox

import (
	"context"
	"fmt"
	"os/exec"
	"runtime"
	"syscall"
)

// Main does nothing on a system that has no sandbox.
func Main() {}

type layout struct{}

func (s *Sandbox) confine(context.Context) error {
	return fmt.Errorf("%w: there is none for %s", ErrUnavailable, runtime.GOOS)
}

func (s *Sandbox) runConfined(*exec.Cmd, *cappedOutput, func() error) error { return ErrUnavailable }

func dieWithParent(*syscall.SysProcAttr) {}
