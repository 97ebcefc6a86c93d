// Package hooks runs the user's commands before and after each tool call, and when the agent stops.
package hooks

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/width"

	"coding-agent/internal/agent/userfile"
)

// The moments at which a hook runs.
const (
	PreToolUse  = "pre_tool_use"
	PostToolUse = "post_tool_use"
	Stop        = "stop"
)

const defaultTimeout = time.Minute

// Hook is one entry of hooks.json.
type Hook struct {
	// Place is its file and line.
	Place, Event, Match, Command string
	Timeout                      time.Duration
	pattern                      *regexp.Regexp
}

// Parse returns the good hooks of a file, and a problem for each of the others.
func Parse(file *userfile.File) (hooks []Hook, problems []error) {
	top, err := file.Versioned()
	if err != nil {
		return nil, []error{err}
	}
	for _, list := range top.Items() {
		switch {
		case list.Key == "version" || list.Key == "$schema":
		case !slices.Contains([]string{PreToolUse, PostToolUse, Stop}, list.Key):
			problems = append(problems, list.Errorf("%.40q is no event; use pre_tool_use, post_tool_use or stop", list.Key))
		case !list.IsArray():
			problems = append(problems, list.Errorf(`%s must be a list, such as [{"match": "bash", "command": "./check.sh"}]`, list.Key))
		default:
			for _, entry := range list.Items() {
				if hook, err := parseHook(list.Key, entry); err != nil {
					problems = append(problems, err)
				} else {
					hooks = append(hooks, hook)
				}
			}
		}
	}
	return hooks, problems
}

func parseHook(event string, entry userfile.Value) (Hook, error) {
	match, err := entry.Field("match", "matcher").Scalar()
	hook := Hook{Place: entry.Place(), Event: event, Match: match, Command: entry.Field("command").Str, Timeout: defaultTimeout}
	if err != nil {
		return hook, err
	}
	if strings.TrimSpace(hook.Command) == "" {
		return hook, entry.Errorf(`the hook has no command; add "command": "…"`)
	}
	if timeout := entry.Field("timeout"); timeout.Exists() {
		const day = 86400
		if seconds := timeout.Float(); !(seconds > 0 && seconds <= day) {
			return hook, timeout.Errorf("timeout must be a number of seconds, above 0 and at most %d", day)
		}
		hook.Timeout = time.Duration(timeout.Float() * float64(time.Second))
	}
	// No tool's name has a space or a full-width letter, and a guard that never matched would fail unseen.
	if match = strings.Join(strings.Fields(width.Fold.String(match)), ""); match == "*" {
		match = ""
	}
	if hook.pattern, err = regexp.Compile("^(?i:" + cmp.Or(match, ".*") + ")$"); err != nil {
		return hook, entry.Errorf("match %.80q is no regular expression; write it as edit_file|write_file", match)
	}
	return hook, nil
}

// Matches reports whether the hook is for a tool, by its name or by other agents' name for it, such as Edit or WebFetch.
func (h Hook) Matches(tool string) bool {
	return h.pattern.MatchString(tool) || !strings.Contains(tool, "__") && h.pattern.MatchString(strings.ReplaceAll(strings.TrimSuffix(tool, "_file"), "_", ""))
}
