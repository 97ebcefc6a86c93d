package check

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"coding-agent/engine/internal/draft"
	"coding-agent/protocol"
	"coding-agent/workspace"
)

// Files reports the first file that no draft may hold.
func Files(files []draft.File) error {
	if len(files) == 0 {
		return errors.New("the draft has no files")
	}
	for _, file := range files {
		if strings.EqualFold(path.Base(file.Path), protocol.ManifestName) {
			return fmt.Errorf("refused to write %q: a draft may not bring its own manifest", file.Path)
		}
	}
	return workspace.CheckFiles(draft.ForWorkspace(files))
}
