package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/urfave/cli/v2"

	"coding-agent/cmd/internal/dashboard"
	"coding-agent/cmd/internal/task"
	"coding-agent/internal/agent/event"
	"coding-agent/internal/agent/transcript"
	"coding-agent/internal/realpath"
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
		Usage:       "list the conversations that chat can resume, or show one",
		UsageText:   program + " sessions list [flags]\n" + program + " sessions show ID|latest [flags]",
		Description: examples("sessions list", "sessions show latest", "sessions show latest --ui"),
		Flags:       withCommonFlags(false, uiFlag(), uiPortFlag()),
		Action:      p.sessions,
	}
}

func (p *process) sessions(c *cli.Context) error {
	folder, err := sessionsFolder()
	switch action := c.Args().First(); {
	case action != "" && action != "list" && action != "show":
		return usageError(c.Command.Name, "sessions has no action %q, only list and show", action)
	case err != nil:
		return err
	case action == "show":
		return p.showSession(c, folder)
	case wantsUI(c):
		return usageError(c.Command.Name, "--ui shows one conversation; use sessions show latest --ui")
	}
	return p.listSessions(c, folder)
}

func (p *process) listSessions(c *cli.Context, folder string) error {
	if err := refuseArguments(c, 1); err != nil {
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

func (p *process) showSession(c *cli.Context, folder string) error {
	switch {
	case c.NArg() < 2:
		return usageError(c.Command.Name, "no conversation was named; give latest, or an ID from sessions list")
	case p.json && wantsUI(c):
		return usageError(c.Command.Name, "--ui has no JSON output; give one of them")
	}
	if err := refuseArguments(c, 2); err != nil {
		return err
	}
	here, _ := realpath.Of(".") // without it, latest is the latest of all
	session, err := transcript.Find(folder, here, c.Args().Get(1))
	if err != nil {
		return err
	}
	replay := func(visit func(time.Time, string, event.Event)) error {
		damaged, err := transcript.Events(folder, session.ID, visit)
		if damaged > 0 {
			p.log.linef("warning: %s of the transcript could not be read", task.Count(damaged, "line"))
		}
		return err
	}
	switch {
	case p.json:
		return p.out.conversationJSON(session, replay)
	case !wantsUI(c):
		p.out.linef("%s  %s  %s", session.ID, session.Dir, session.Started.Local().Format(time.DateTime))
		return p.out.conversation(replay)
	}
	board, server, err := p.openDashboard(c, dashboard.Options{Title: "chat", Place: filepath.Base(session.Dir)})
	if err != nil {
		return err
	}
	if err := replay(board.Replay); err != nil {
		server.Close()
		return err
	}
	board.End("A replay of " + session.ID)
	p.linger(c.Context, server)
	return nil
}
