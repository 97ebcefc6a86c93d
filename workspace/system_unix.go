//go:build unix

package workspace

import (
	"errors"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// lockFolder takes a flock on the folder itself.
func lockFolder(root *os.Root) (*os.File, error) {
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

// moveIn renames a staged file into place. Where neither name has a folder to
// resolve, it makes one system call in place of os.Root's four.
func (c *commit) moveIn(from, to string) error {
	if !strings.Contains(to, "/") && unix.Renameat(int(c.stageDir.Fd()), from, int(c.folder.lock.Fd()), to) == nil {
		return nil
	}
	return c.root.Rename(staged(from), to)
}
