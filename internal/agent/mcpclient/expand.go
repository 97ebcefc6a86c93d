package mcpclient

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"coding-agent/internal/agent/external"
)

// Expand fills in ${VAR} and ${VAR:-default} from the user's whole environment, so a server that names
// a key gets it. used holds each variable that was named. The error is for the first that has no value.
func (s Server) Expand(host external.Host) (_ Server, used []Pair, err error) {
	e := expander{host: host}
	s.Command, s.Env, s.Headers = slices.Clone(s.Command), slices.Clone(s.Env), slices.Clone(s.Headers)
	for i := range s.Command {
		s.Command[i] = e.expand(s.Command[i])
	}
	for _, list := range [][]Pair{s.Env, s.Headers} {
		for i := range list {
			list[i].Value = e.expand(list[i].Value)
		}
	}
	s.URL, s.Cwd = e.expand(s.URL), startingFrom(host.Dir, e.expand(s.Cwd))
	s.Command = s.locate()
	return s, e.used, e.err
}

type expander struct {
	host external.Host
	used []Pair
	err  error
}

func (e *expander) expand(text string) string {
	if rest, atHome := strings.CutPrefix(text, "~/"); atHome {
		text = "${userHome}/" + rest
	}
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(text, "${")
		end := closingBrace(rest)
		if end < 0 {
			return out.String() + text
		}
		out.WriteString(before + e.value(rest[:end]))
		text = rest[end+1:]
	}
}

func closingBrace(text string) int {
	depth := 0
	for i, r := range text {
		switch r {
		case '{':
			depth++
		case '}':
			if depth--; depth < 0 {
				return i
			}
		}
	}
	return -1
}

func (e *expander) value(reference string) string {
	name, fallback, optional := strings.Cut(strings.TrimPrefix(reference, "env:"), ":-")
	if slices.Contains([]string{"workspaceFolder", "CODING_PROJECT_DIR", "CLAUDE_PROJECT_DIR", "PWD"}, name) {
		return e.host.Dir
	}
	if name == "userHome" {
		if name = "HOME"; runtime.GOOS == "windows" {
			name = "USERPROFILE"
		}
	}
	if strings.HasPrefix(name, "input:") {
		e.err = cmp.Or(e.err, fmt.Errorf("nothing asks for ${%.60s} here; name a variable instead, as ${NAME}", name))
		return ""
	}
	value, set := "", false
	for _, entry := range e.host.Environ {
		if text, ok := strings.CutPrefix(entry, name+"="); ok {
			value, set = text, true
		}
	}
	if !slices.Contains(e.used, Pair{name, value}) {
		e.used = append(e.used, Pair{name, value})
	}
	if value == "" && optional {
		return e.expand(fallback)
	}
	if !set {
		e.err = cmp.Or(e.err, fmt.Errorf("the variable %.60s is not set; set it, or write ${NAME:-default}", name))
	}
	return value
}
