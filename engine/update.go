package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"coding-agent/engine/internal/merge"
	"coding-agent/protocol"
	"coding-agent/workspace"
)

// UpdateRequest says what to update. Its Overwrite is disregarded.
type UpdateRequest struct {
	Request
	// Keep and Take settle conflicts, for the user's code and for the generated code. Each names
	// a declaration, a requirement's id or function, or a file. Take also restores what was deleted.
	Keep, Take []string
	// DryRun fills Diff and writes nothing.
	DryRun bool
}

// Comparison is how a folder stands against a spec.
type Comparison struct {
	// Result describes the folder. After Check it has no Files and no Changes.
	*Result
	// Drift is how the spec differs from the one that the folder's code came from.
	Drift []protocol.Finding
	// Problems is empty if all is well. After Update it holds the conflicts, and a package that does not build.
	Problems []protocol.Finding
	// Diff is what a dry run would change, as a unified diff.
	Diff string
}

// Update drafts the spec again and merges the draft into the folder, by declaration.
// What the user edited, added or deleted stays so. A conflict is not an error: the
// rest is written, and Problems lists it. After an error nothing has changed.
func Update(ctx context.Context, e Engine, request UpdateRequest) (*Comparison, error) {
	f, err := revisit(ctx, e, request.Request, !request.DryRun)
	if err != nil {
		return nil, err
	}
	defer f.folder.Close()
	u := &update{revisited: f, request: request}
	if u.base.Strategy.GenerationMode == "llm" && e.Name() == "offline" {
		return nil, fmt.Errorf("a model wrote the code in %s, and the offline engine would replace it with templates and stubs; "+
			"update with --engine %s, or start afresh with generate --overwrite", u.OutDir, u.base.Strategy.Engine)
	}
	if err := u.recallModelWork(); err != nil {
		return nil, err
	}
	if err := u.makeDraft(ctx); err != nil {
		return nil, err
	}
	if err := u.merge(); err != nil {
		return nil, err
	}
	if err := u.describe(ctx); err != nil {
		return nil, err
	}
	if err := u.commitMerged(ctx); err != nil {
		return nil, err
	}
	return u.Comparison, nil
}

// revisited is a run's hold on a folder that an earlier run wrote.
type revisited struct {
	*output
	base *protocol.Manifest
	// disk holds the text of the manifest, of its files, and of the source files beside them.
	disk map[string]string
}

// revisit locks the folder and reads it. It never creates one.
func revisit(ctx context.Context, e Engine, request Request, mayWrite bool) (*revisited, error) {
	if request.OutDir == "" {
		return nil, errors.New("no output folder was given")
	}
	r, err := start(e, request)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(request.OutDir); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no folder %s, and so no %s; run generate first", request.OutDir, protocol.ManifestName)
	}
	folder, err := workspace.Open(ctx, request.OutDir)
	if err != nil {
		return nil, err
	}
	f := &revisited{output: &output{run: r, folder: folder, earlier: map[string]string{}}, disk: map[string]string{}}
	if mayWrite {
		err = folder.Recover()
	}
	if err == nil {
		err = f.readBase()
	}
	if err == nil {
		err = f.readFiles(slices.Sorted(maps.Keys(f.earlier)))
	}
	if err != nil {
		folder.Close()
		return nil, err
	}
	return f, nil
}

func (f *revisited) readBase() error {
	const remedy = "restore it, or start afresh with generate --overwrite --profile PROFILE, which saves edited files as .bak"
	name := f.show(protocol.ManifestName)
	data, err := f.folder.ReadFile(protocol.ManifestName)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is missing, so generated code cannot be told from yours; %s", name, remedy)
	}
	if err != nil {
		return err
	}
	if f.base, err = protocol.DecodeManifest(data); errors.Is(err, protocol.ErrNewerManifest) {
		return fmt.Errorf("%s: %w; upgrade", name, err)
	}
	if err == nil {
		err = checkWhole(f.base)
	}
	if err != nil {
		return fmt.Errorf("%s is damaged (%w), so generated code cannot be told from yours; %s", name, err, remedy)
	}
	f.disk[protocol.ManifestName] = string(data)
	if err := f.readManifest(data); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if f.Options.ExtraConstraints == nil && !slices.Contains(f.Reset, "all") {
		f.Options.ExtraConstraints = f.base.Strategy.ExtraConstraints
	}
	f.Options.MaxFileBytes = cmp.Or(f.Options.MaxFileBytes, f.base.Strategy.MaxFileBytes)
	return nil
}

// checkWhole refuses a manifest that would make generated code pass for the user's.
func checkWhole(m *protocol.Manifest) error {
	var files []workspace.File
	for _, file := range m.Files {
		files = append(files, workspace.File{Path: file.Path})
	}
	switch {
	case m.Version == 0:
		return errors.New("it has no manifest_version")
	case m.Files == nil || m.Requirements == nil || m.Declarations == nil || m.DataModel == nil:
		return errors.New("it lacks one of files, requirements, data_model and declarations")
	case len(m.Declarations) == 0 && len(files) > 0 && merge.IsSource(files[0].Path):
		return errors.New("it lists no declarations")
	case slices.ContainsFunc(m.Declarations, func(d protocol.Declaration) bool { return d.Name == "" || d.File == "" || d.Hash == "" }):
		return errors.New("a declaration lacks its file, name or hash")
	case slices.ContainsFunc(m.Requirements, func(r protocol.Requirement) bool { return r.Hash == "" }):
		return errors.New("a requirement lacks its hash")
	}
	return workspace.CheckFiles(files)
}

// readFiles adds to disk those of the files that exist, and the source files beside them.
func (f *revisited) readFiles(names []string) error {
	dirs := map[string]bool{".": true}
	for _, name := range names {
		dirs[path.Dir(name)] = dirs[path.Dir(name)] || merge.IsSource(name)
	}
	for _, dir := range slices.Sorted(maps.Keys(dirs)) {
		entries, err := f.folder.Names(dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for _, entry := range entries {
			if name := path.Join(dir, entry); dirs[dir] && merge.IsSource(name) {
				names = append(names, name)
			}
		}
	}
	for _, name := range names {
		if _, known := f.disk[name]; known {
			continue
		}
		if content, err := f.folder.ReadFile(name); err == nil {
			f.disk[name] = string(content)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (f *revisited) show(name string) string {
	return filepath.Join(f.OutDir, filepath.FromSlash(name))
}

// update is one run of Update.
type update struct {
	*revisited
	*Comparison
	request UpdateRequest
	// drafted holds the draft's files that belong in this folder.
	drafted []File
	goGet   []string
	judge   *judge
	merged  *merge.Result
	// migrations are the files to add under migrations/.
	migrations []File
}

func (u *update) merge() (err error) {
	if was := u.base.Strategy.Lang; was != u.Options.Lang {
		return fmt.Errorf("%s holds %s code, which update cannot turn into %s; leave out --lang, or generate into another folder", u.OutDir, was, u.Options.Lang)
	}
	u.drafted, u.goGet = u.fitIntoModule()
	if text, exists := u.disk["go.mod"]; exists && u.earlier["go.mod"] != "" && checksum([]byte(merge.Plain(text))) != u.earlier["go.mod"] {
		u.drafted, u.goGet = u.draft.Files, nil // a go.mod of ours that the user has edited stays, and stays complete
	}
	var names []string
	for _, file := range u.drafted {
		names = append(names, file.Path)
	}
	if err := u.readFiles(names); err != nil {
		return err
	}
	u.judge = newJudge(u.base, u.run)
	u.merged, err = merge.Merge(merge.Input{
		Base: u.base, Disk: u.disk, Draft: u.drafted, Keep: u.symbols(u.request.Keep), Take: u.symbols(u.request.Take), Judge: u.verdict, Flawed: u.isFlawed,
		Recalled: u.earlierWork != nil, Retain: u.retained(),
		Repackage: u.base.Module != u.module(), Remodule: u.base.Strategy.GoModule != u.Options.GoModule, Interrupted: u.folder.Interrupted(),
	})
	return err
}

// symbols lets the user name a declaration by its requirement, or by the name that it has been given since.
func (u *update) symbols(names []string) []string {
	names = slices.Clone(names)
	for i, name := range names {
		for _, r := range slices.Concat(u.requirements, u.base.Requirements) {
			if r.Symbol != "" && (name == r.ID || name == r.Function) {
				name = r.Symbol
				break
			}
		}
		names[i] = strings.TrimPrefix(name, "./")
		for old, renamed := range u.judge.renamed {
			if renamed == symbolOf(name) && slices.ContainsFunc(u.base.Conflicts, func(c protocol.Conflict) bool { return symbolOf(c.Symbol) == old }) {
				names[i] = old
			}
		}
	}
	return names
}

// symbolOf names a declaration as a requirement does.
func symbolOf(declaration string) string { return strings.TrimPrefix(declaration, "Store.") }
