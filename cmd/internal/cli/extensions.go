package cli

import (
	"cmp"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"coding-agent/cmd/internal/config"
	"coding-agent/cmd/internal/repl"
	"coding-agent/internal/agent/permission"
)

// warnOfDistrust says once what a project may not set. Some commands have more to say of it, and say it themselves.
func warnOfDistrust(c *cli.Context, sources *config.Sources) {
	const said = "distrust"
	if c.App.Metadata[said] != nil || slices.Contains([]string{"chat", "doctor", "info"}, c.Command.Name) {
		return
	}
	sources.Warn(func(message string) {
		// A printer of its own, since a worker's task may be the one to find out.
		log := newPrinter(os.Stderr)
		log.linef("warning: %s", message)
		_ = log.flush()
	})
	c.App.Metadata[said] = true
}

// extendChat adds to a conversation what the settings files and the project hold.
func extendChat(c *cli.Context, s *service, cfg repl.Config) repl.Config {
	e := s.settings.Extensions()
	cfg.Extensions = repl.Extensions{Extensions: e, Version: releaseVersion()}
	cfg.Permissions.Rules = cfg.Permissions.Rules.WithProject(e.Rules, true)
	if !c.IsSet("permission-mode") {
		cfg.Permissions.Mode = cmp.Or(e.Mode, permission.AskFirst)
	}
	for _, warning := range s.settings.Cautions() {
		s.logf("warning: %s", warning)
	}
	return cfg
}
