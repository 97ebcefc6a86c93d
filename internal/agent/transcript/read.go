package transcript

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"coding-agent/internal/agent/event"
	"coding-agent/internal/model"
)

// Latest stands for the conversation that was last active in the working folder.
const Latest = "latest"

// Session describes a saved conversation.
type Session struct {
	ID string `json:"id"`
	// Dir is the folder that it worked in.
	Dir     string    `json:"dir"`
	Started time.Time `json:"started"`
	Updated time.Time `json:"updated"`
	// Prompt is the first line of its first request.
	Prompt string `json:"prompt"`
}

// List returns the conversations in folder, the last active first. It leaves out files that have no header.
func List(folder string) ([]Session, error) {
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot list the conversations: %w", err)
	}
	var sessions []Session
	for _, entry := range entries {
		id, ok := strings.CutSuffix(entry.Name(), extension)
		if !ok || !entry.Type().IsRegular() {
			continue
		}
		if s, ok := describe(filepath.Join(folder, entry.Name())); ok {
			s.ID = id
			sessions = append(sessions, s)
		}
	}
	slices.SortFunc(sessions, func(a, b Session) int { return cmp.Or(b.Updated.Compare(a.Updated), b.Started.Compare(a.Started)) })
	return sessions, nil
}

func describe(path string) (Session, bool) {
	file, err := os.Open(path) //nolint:gosec // an entry of the user's own folder
	if err != nil {
		return Session{}, false
	}
	defer file.Close()
	decoder := json.NewDecoder(file)
	var head header
	info, err := file.Stat()
	if err != nil || decoder.Decode(&head) != nil || head.Version == 0 {
		return Session{}, false
	}
	s := Session{Dir: head.Dir, Started: head.Started, Updated: info.ModTime()}
	for s.Prompt == "" {
		var l line[event.Started]
		if decoder.Decode(&l) != nil {
			break
		}
		s.Prompt, _, _ = strings.Cut(strings.TrimSpace(l.Data.Prompt), "\n")
	}
	return s, true
}

// Resume opens a conversation to go on with it: Latest, or the one whose ID is
// or begins with id. A torn last line is dropped, and an unanswered call gets an error result.
func Resume(folder, workDir, id string) (*Log, []model.Message, error) {
	id, err := find(folder, workDir, id)
	if err != nil {
		return nil, nil, err
	}
	log := &Log{folder: folder, id: id}
	data, err := os.ReadFile(log.path())
	if err != nil {
		return nil, nil, fmt.Errorf("cannot resume: %w", err)
	}
	whole := data[:bytes.LastIndexByte(data, '\n')+1]
	if json.Valid(data[len(whole):]) {
		whole = append(slices.Clone(data), '\n')
	}
	history, err := replay(whole)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot resume %s: %w", log.path(), err)
	}
	if err := log.reopen(len(data), len(whole)); err != nil {
		return nil, nil, fmt.Errorf("cannot resume: %w", err)
	}
	return log, model.Mend(history), nil
}

// reopen leaves the file ending with a whole line.
func (l *Log) reopen(size, whole int) (err error) {
	if whole < size {
		if err := os.Truncate(l.path(), int64(whole)); err != nil {
			return err
		}
	}
	if l.file, err = os.OpenFile(l.path(), os.O_WRONLY|os.O_APPEND, 0); err == nil && whole > size {
		_, l.err = l.file.WriteString("\n")
	}
	return err
}

func find(folder, workDir, id string) (string, error) {
	sessions, err := List(folder)
	if err != nil {
		return "", err
	}
	var matches []string
	for _, s := range sessions {
		if s.ID == id || id == Latest && s.Dir == workDir {
			return s.ID, nil
		}
		if id != "" && strings.HasPrefix(s.ID, id) {
			matches = append(matches, s.ID)
		}
	}
	const remedy = "`coding-agent sessions list` shows them all"
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return "", fmt.Errorf("%d conversations begin with %q; %s", len(matches), id, remedy)
	case id == Latest:
		return "", fmt.Errorf("no conversation was held in this folder; %s", remedy)
	}
	return "", fmt.Errorf("there is no conversation %q; %s", id, remedy)
}

func replay(data []byte) ([]model.Message, error) {
	first, rest, _ := bytes.Cut(data, []byte("\n"))
	var head header
	if err := json.Unmarshal(first, &head); err != nil {
		return nil, fmt.Errorf("its first line is no header: %w", err)
	}
	if head.Version != version {
		return nil, fmt.Errorf("its format is version %d, and this program reads version %d; upgrade coding-agent", head.Version, version)
	}
	var history []model.Message
	number := 1
	for text := range bytes.Lines(rest) {
		number++
		var err error
		if history, err = apply(history, text); err != nil {
			return nil, fmt.Errorf("line %d is damaged (%w); delete that line to go on without it", number, err)
		}
	}
	return history, nil
}

func apply(history []model.Message, text []byte) ([]model.Message, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return history, nil
	}
	var l line[json.RawMessage]
	if err := json.Unmarshal(text, &l); err != nil || l.Agent != "" {
		return history, err
	}
	switch l.Type {
	case typeMessage:
		var e event.Appended
		err := json.Unmarshal(l.Data, &e)
		return append(history, e.Message), err
	case typeCompacted:
		var e event.Compacted
		err := json.Unmarshal(l.Data, &e)
		return e.History, err
	case typeCleared:
		return nil, nil
	}
	return history, nil
}
