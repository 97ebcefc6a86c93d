//go:build unix

package check

import (
	"os/exec"
	"syscall"
)

// cancelChildrenToo makes cancelling end the compilers and tests that cmd started.
func cancelChildrenToo(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
