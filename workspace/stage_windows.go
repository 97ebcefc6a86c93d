package workspace

import (
	"io/fs"
	"os"
)

// stage creates a file.
func (f *Folder) stage(name string, content []byte, mode fs.FileMode, sync bool) error {
	file, err := f.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	return writeAndClose(file, content, sync)
}

// moveIn renames a staged file into place.
func (f *Folder) moveIn(from, to string) error { return f.root.Rename(from, to) }
