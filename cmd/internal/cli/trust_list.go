package cli

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"coding-agent/cmd/internal/config"
	"coding-agent/internal/agent/external"
	"coding-agent/internal/agent/mcpclient"
)

// describeProject has a line for each thing that trust enables. Nothing that would be run is cut short.
func describeProject(project *config.Project) []string {
	lines := []string{}
	add := func(kind, format string, args ...any) {
		lines = append(lines, fmt.Sprintf("%-11s", kind)+fmt.Sprintf(format, args...))
	}
	for _, hook := range project.Hooks {
		add("hook", "%s, on %s: %s", hook.Event, visible(cmp.Or(hook.Match, "*")), visible(hook.Command))
	}
	for _, server := range project.Servers {
		add("MCP server", "%s: %s", visibleWords([]string{server.Name}), describeServer(server))
	}
	for _, plugin := range project.Plugins {
		name, _ := filepath.Rel(project.Dir, plugin.Path) // it was found there
		add("plugin", "%s", describeFile(project.Dir, name))
	}
	for _, rule := range project.Allow {
		add("allow", "%s", visible(rule.String()))
	}
	if project.Mode != "" {
		add("setting", "permission_mode = %s", project.Mode)
	}
	for _, value := range slices.Concat(project.Settings, project.Dotenv) {
		add("setting", "%s", describeSetting(value))
	}
	for _, name := range project.Scripts {
		add("covers", "%s", describeFile(project.Dir, name))
	}
	return lines
}

func describeServer(s mcpclient.Server) string {
	text := visibleWords(s.Command) + visible(s.URL)
	if s.Cwd != "" {
		text += ", in " + visible(s.Cwd)
	}
	for _, pair := range slices.Concat(s.Env, s.Headers) {
		text += ", with " + visibleWords([]string{pair.Name + "=" + pair.Value})
	}
	var names []string
	_, used, _ := s.Expand(external.Host{}) // with no variable set, every default is reached too
	for _, variable := range used {
		names = append(names, variable.Name)
	}
	if names != nil {
		text += "; IT GETS YOUR " + visibleWords(names)
	}
	return text
}

func describeSetting(value config.Value) string {
	name := value.Key()
	if value.Origin == config.FromFile {
		name = ".env: " + value.Variable
	}
	text := name + " = " + visible(value.Shown())
	switch value.Name {
	case config.BaseURL:
		// Masking a password must not hide the host: a URL may have an @ after it.
		if address, err := url.Parse(value.Text); err == nil {
			text += "; YOUR KEY AND YOUR CODE GO TO " + visible(address.Host)
		}
	case config.Provider:
		text += "; YOUR KEY AND YOUR CODE GO THERE"
	case config.APIKey:
		text += "; YOUR CODE GOES TO ITS OWNER'S ACCOUNT"
	case config.APIKeyEnv:
		text += "; THAT VARIABLE IS SENT AS THE KEY"
	}
	return text
}

func describeFile(dir, name string) string {
	path := filepath.Join(dir, name)
	if target, err := filepath.EvalSymlinks(path); err == nil && target != path {
		return visible(name) + ", which leads to " + visible(target)
	}
	return visible(name)
}

// visible quotes a text that has line breaks or unseen characters, and counts
// long runs of spaces: any of them could hide part of a command.
func visible(text string) string {
	const longRun = 20
	if strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		text = strconv.Quote(text)
	}
	var shown strings.Builder
	for {
		at := strings.Index(text, strings.Repeat(" ", longRun))
		if at < 0 {
			return shown.String() + text
		}
		rest := strings.TrimLeft(text[at:], " ")
		fmt.Fprintf(&shown, "%s [%d spaces] ", text[:at], len(text)-at-len(rest))
		text = rest
	}
}

func visibleWords(words []string) string {
	shown := make([]string, len(words))
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, ` "`) {
			word = strconv.Quote(word)
		}
		shown[i] = visible(word)
	}
	return strings.Join(shown, " ")
}
