//go:build unix

package workspace

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// lockFolder takes a flock on the folder itself.
func lockFolder(root *os.Root) (*os.File, error) {
	dir, err := root.OpenFile(".", os.O_RDONLY|unix.O_NONBLOCK, 0) // the flag saves the os package four system calls
	if err != nil {
		return nil, err
	}
	if err := flock(dir, root.Name()); err != nil {
		_ = dir.Close()
		return nil, err
	}
	return dir, nil
}

func flock(dir *os.File, name string) error {
	// Any other error means a file system without locks, which is still worth writing to.
	if err := unix.Flock(int(dir.Fd()), unix.LOCK_EX|unix.LOCK_NB); errors.Is(err, unix.EWOULDBLOCK) {
		return errBusy
	}
	locked, err := dir.Stat()
	if err != nil {
		return err
	}
	current, err := os.Stat(name)
	if err == nil && !os.SameFile(locked, current) {
		return errBusy
	}
	return err
}
