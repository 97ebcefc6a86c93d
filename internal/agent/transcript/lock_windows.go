package transcript

import (
	"errors"
	"math"
	"os"

	"golang.org/x/sys/windows"
)

// claim locks a file until it is closed, and is false if another holds the lock.
// Locked bytes cannot be read here, so it takes one far beyond the end.
func claim(file *os.File) bool {
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	err := windows.LockFileEx(windows.Handle(file.Fd()), flags, 0, 1, 0, &windows.Overlapped{OffsetHigh: math.MaxInt32})
	return !errors.Is(err, windows.ERROR_LOCK_VIOLATION)
}
