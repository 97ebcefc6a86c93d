package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	helperFlag  = "--sandbox-helper"
	statusFD    = 3
	entered     = "entered"
	probePassed = "confined"
)

// mainCalled keeps a program without the hook from being started as a helper.
var mainCalled atomic.Bool

// Main must be the first call of main, and of TestMain in any package whose
// tests use a sandbox. The sandbox starts this same program as its helper, and
// then Main does not return. Otherwise it only compares one argument.
func Main() {
	mainCalled.Store(true)
	if len(os.Args) < 5 || os.Args[1] != helperFlag {
		return
	}
	var err error
	switch job, args := os.Args[2], os.Args[3:]; {
	case job == "enter":
		err = enter(args[0], args[1:])
	case job == "gocache":
		err = goCache{private: args[0], shared: args[1]}.serve(os.Stdin, os.Stdout)
	case job == "probe" && len(args) == 3:
		err = probeFromInside(args[0], args[1], args[2])
	default:
		err = fmt.Errorf("unknown helper %q", job)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	syscall.Exit(0) // under the race detector, os.Exit waits a second
}

// enter restricts this process for good, and becomes the command.
func enter(encodedRules string, command []string) error {
	runtime.LockOSThread() // capabilities and filters belong to the thread that calls exec
	var rules *landlockRules
	if err := json.Unmarshal([]byte(encodedRules), &rules); err != nil {
		return err
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("giving up new privileges: %w", err)
	}
	if rules != nil {
		if err := rules.enforce(); err != nil {
			return err
		}
	}
	var none [2]unix.CapUserData
	if err := unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]); err != nil {
		return fmt.Errorf("dropping capabilities: %w", err)
	}
	if err := installFilter(rules != nil); err != nil {
		return fmt.Errorf("installing the seccomp filter: %w", err)
	}
	// This program's own parent may have left it open files or sockets.
	if err := unix.CloseRange(statusFD, math.MaxInt32, unix.CLOSE_RANGE_CLOEXEC); err != nil {
		for fd := statusFD; fd < 1024; fd++ {
			syscall.CloseOnExec(fd)
		}
	}
	if _, err := unix.Write(statusFD, []byte(entered)); err != nil {
		return err
	}
	err := syscall.Exec(command[0], command, os.Environ()) //nolint:gosec // it is confined by now
	_, _ = unix.Write(statusFD, []byte(" and failed"))
	return fmt.Errorf("%s: %w", command[0], err)
}

// probeFromInside fails unless it can write to temp and to nothing outside.
//
//nolint:gosec // the parent made these paths and this listener for the purpose
func probeFromInside(temp, canary, address string) error {
	if err := os.WriteFile(filepath.Join(temp, ".probe"), nil, 0o600); err != nil {
		return err
	}
	if _, err := os.ReadFile(canary); err == nil {
		return errors.New("a file outside could be read")
	}
	if os.WriteFile(canary, nil, 0o600) == nil {
		return errors.New("a file outside could be written")
	}
	if _, err := net.DialTimeout("tcp", address, time.Second); err == nil {
		return errors.New("a listener outside could be reached")
	}
	fmt.Println(probePassed)
	return os.Remove(filepath.Join(temp, ".probe"))
}
