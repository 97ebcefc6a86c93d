package cli

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"coding-agent/internal/agent/transcript"
)

func sessionsFolder() (string, error) {
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("there is no folder for the conversations: %w", err)
	}
	return filepath.Join(dir, program, "sessions"), nil
}

func (p *process) sessionsCommand() *cli.Command {
	return &cli.Command{
		Name:        "sessions",
		Usage:       "list the conversations that chat can resume",
		UsageText:   program + " sessions list [flags]",
		Description: examples("sessions list"),
		Flags:       withCommonFlags(false),
		Action:      p.sessions,
	}
}

func (p *process) sessions(c *cli.Context) error {
	if c.Args().Present() && c.Args().First() != "list" {
		return usageError(c.Command.Name, "sessions has no action %q, only list", c.Args().First())
	}
	if err := refuseArguments(c, 1); err != nil {
		return err
	}
	folder, err := sessionsFolder()
	if err != nil {
		return err
	}
	sessions, err := transcript.List(folder)
	switch {
	case err != nil:
		return err
	case p.json:
		return p.out.json(append([]transcript.Session{}, sessions...))
	case len(sessions) == 0:
		p.log.linef("There are no conversations yet.")
	}
	for _, s := range sessions {
		p.out.linef("%s  %s  %.60s", s.ID, s.Dir, s.Prompt)
	}
	return nil
}
