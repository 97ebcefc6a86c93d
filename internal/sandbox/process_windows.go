package sandbox

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// killGroup can find a process's children only while it lives.
func killGroup(leader *os.Process) {
	_ = leader.WithHandle(func(uintptr) {
		_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(leader.Pid)).Run()
	})
	_ = leader.Kill()
}

func exitCode(state *os.ProcessState) int { return state.ExitCode() }

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}
