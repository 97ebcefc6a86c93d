package draft

import "coding-agent/workspace"

// ForWorkspace returns the files as the workspace takes them, with room for a manifest.
func ForWorkspace(files []File) []workspace.File {
	converted := make([]workspace.File, len(files), len(files)+1)
	for i, file := range files {
		converted[i] = workspace.File(file)
	}
	return converted
}
