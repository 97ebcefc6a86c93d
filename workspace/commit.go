package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"coding-agent/internal/parallel"
)

// stageName is the folder where a commit prepares its files. Go's tools pass over it.
const stageName = ".coding-agent-tmp"

// commit is a Plan being carried out.
type commit struct {
	*Plan
	root  *os.Root
	stage *os.Root
	// stageDir is the staging folder again, as moveIn needs it.
	stageDir *os.File
	// undo reverses the steps taken so far, when run backwards.
	undo []func() error
}

// Commit makes the change. If it fails, the folder is as it was. If the process
// is killed, each file is either the old one or the new one, and the next commit
// clears up.
func (p *Plan) Commit() error {
	c := &commit{Plan: p, root: p.folder.root}
	if len(p.writes)+len(p.Removed) == 0 {
		if p.exists(stageName) {
			c.removeStage()
			c.removeEmptied()
		}
		return nil
	}
	err := c.prepare()
	if err == nil {
		err = c.publish()
	}
	c.closeStage()
	if err != nil {
		return c.rollBack(err)
	}
	c.removeStage()
	c.removeEmptied()
	p.folder.created = nil
	return nil
}

// prepare does all that needs disk space, before any file of the user's changes.
func (c *commit) prepare() error {
	if err := c.openStage(); err != nil {
		return c.failure(".", err)
	}
	if err := c.stageFile(journalName+".new", c.journal.with(c.writes), 0o666, false); err != nil {
		return c.failure(".", err)
	}
	if err := c.stage.Rename(journalName+".new", journalName); err != nil {
		return c.failure(".", err)
	}
	return parallel.For(len(c.writes), func(i int) error {
		w := &c.writes[i]
		err := c.stageFile(newName(i), w.Content, w.mode, w.merged)
		if err == nil && w.exists {
			err = c.stageExisting(w, oldName(i))
		}
		if err == nil && w.backup != "" {
			err = c.stageCopy(w, backupName(i))
		}
		return c.failure(w.Path, err)
	})
}

func newName(i int) string    { return strconv.Itoa(i) + ".new" }
func oldName(i int) string    { return strconv.Itoa(i) + ".old" }
func backupName(i int) string { return strconv.Itoa(i) + ".bak" }
func staged(name string) string {
	return stageName + "/" + name
}

// openStage makes the staging folder, or empties that of a killed run.
func (c *commit) openStage() (err error) {
	if c.exists(stageName) && c.journal == nil {
		c.removeStage()
	}
	if c.journal != nil {
		err = c.emptyStage()
	} else {
		err = c.root.Mkdir(stageName, 0o777)
	}
	if err == nil {
		c.stage, err = c.root.OpenRoot(stageName)
	}
	if err == nil {
		c.stageDir, err = c.stage.Open(".")
	}
	return err
}

func (c *commit) closeStage() {
	if c.stage != nil {
		_ = errors.Join(c.stageDir.Close(), c.stage.Close())
	}
}

// emptyStage spares the journal, which still describes the folder.
func (c *commit) emptyStage() error {
	if info, err := c.root.Lstat(stageName); err != nil || !info.IsDir() {
		return errors.New(stageName + " is not a folder")
	}
	names, err := c.folder.names(stageName)
	for _, name := range names {
		if name != journalName && err == nil {
			err = c.root.RemoveAll(staged(name))
		}
	}
	return err
}

func (c *commit) stageFile(name string, content []byte, mode fs.FileMode, sync bool) error {
	// O_NONBLOCK means nothing to a regular file, and saves the os package four system calls.
	file, err := c.stage.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err == nil && sync {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// stageExisting keeps hold of the file to be replaced, so that rolling back needs no space.
func (c *commit) stageExisting(w *write, name string) error {
	if c.root.Link(w.Path, staged(name)) == nil {
		return nil
	}
	return c.stageCopy(w, name)
}

// stageCopy syncs a copy of the user's edits, since they cannot be generated again.
func (c *commit) stageCopy(w *write, name string) error {
	content, err := c.folder.ReadFile(w.Path)
	if err != nil {
		return err
	}
	return c.stageFile(name, content, w.mode, w.edited)
}

// publish removes before it adds, for file systems where a stale name equals a new one but for case.
func (c *commit) publish() error {
	for i, name := range c.Removed {
		if err := c.move(name, cmp.Or(c.discarded[name], staged(oldName(len(c.writes)+i)))); err != nil {
			return c.failure(name, err)
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(c.listings)) {
		if c.listings[dir] == nil && c.needs(dir) {
			if err := c.root.Mkdir(dir, 0o777); err != nil {
				return c.failure(dir, err)
			}
			c.undo = append(c.undo, func() error { return c.root.Remove(dir) })
		}
	}
	for i := range c.writes {
		if err := c.place(i); err != nil {
			return c.failure(c.writes[i].Path, err)
		}
	}
	return nil
}

func (c *commit) needs(dir string) bool {
	return slices.ContainsFunc(c.Written, func(name string) bool { return strings.HasPrefix(name, dir+"/") })
}

func (c *commit) place(i int) error {
	w := &c.writes[i]
	if w.backup != "" {
		if err := c.move(staged(backupName(i)), w.backup); err != nil {
			return err
		}
	}
	if err := c.moveIn(newName(i), w.Path); err != nil {
		return err
	}
	c.undo = append(c.undo, func() error {
		if w.exists {
			return c.root.Rename(staged(oldName(i)), w.Path)
		}
		return c.root.Remove(w.Path)
	})
	return nil
}

func (c *commit) move(from, to string) error {
	if err := c.root.Rename(from, to); err != nil {
		return err
	}
	c.undo = append(c.undo, func() error { return c.root.Rename(to, from) })
	return nil
}

// rollBack stops at the first step that it cannot undo, which leaves the folder as a killed run would.
func (c *commit) rollBack(failure error) error {
	for _, undo := range slices.Backward(c.undo) {
		if err := undo(); err != nil {
			return fmt.Errorf("%w; putting the old files back failed too (%w), so run again to repair the folder", failure, cause(err))
		}
	}
	if c.journal != nil {
		_ = c.emptyStage()
	} else {
		c.removeStage()
	}
	return fmt.Errorf("%w; nothing was changed", failure)
}

// removeStage ignores failure: the next commit tries again.
func (c *commit) removeStage() {
	_ = c.root.Remove(staged(journalName))
	_ = c.root.RemoveAll(stageName)
}

// removeEmptied removes the folders that held only stale files, or that a killed run made in vain.
func (c *commit) removeEmptied() {
	for _, name := range slices.AppendSeq(slices.Clone(c.Removed), maps.Keys(c.journal)) {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if info, err := c.root.Lstat(dir); err != nil || !info.IsDir() || c.root.Remove(dir) != nil {
				break
			}
		}
	}
}

func (c *commit) failure(name string, err error) error {
	if err == nil {
		return nil
	}
	remedy := "choose a folder that you can write to"
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		remedy = "free some space"
	}
	return fmt.Errorf("cannot write to %s: %w; %s", c.folder.show(name), cause(err), remedy)
}
