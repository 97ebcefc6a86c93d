//go:build unix

package workspace

import (
	"errors"
	"io"
	"os"
	"syscall"
)

// lockFolder takes a flock on the folder itself.
func lockFolder(root *os.Root) (io.Closer, error) {
	dir, err := root.Open(".")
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
	if err := syscall.Flock(int(dir.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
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
