package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"coding-agent/cmd/internal/config"
	"coding-agent/cmd/internal/repl"
	"coding-agent/internal/model"
)

// setUp asks a person who has no provider for one, and stores the answers in their settings.
func (p *process) setUp(c *cli.Context) error {
	if !repl.IsTerminal(os.Stdin) || !repl.IsTerminal(os.Stderr) {
		return nil
	}
	values, err := settings(c)
	if err != nil || values.HasProvider() {
		return err
	}
	p.log.linef("No model provider is set up yet. Ctrl-C leaves without saving.")
	form := form{log: p.log, lines: bufio.NewReader(os.Stdin), answers: map[string]string{}}
	if err := form.fill(values.Get(config.Model)); err != nil {
		return fmt.Errorf("the set-up was not finished, so nothing was saved: %w", err)
	}
	name, err := config.SaveForUser(form.answers)
	if err != nil {
		return fmt.Errorf("cannot save the settings: %w", err)
	}
	p.log.linef("Saved in %s, which only you can read. `%s doctor` tests it.", name, program)
	return p.log.flush()
}

type form struct {
	log     *printer
	lines   *bufio.Reader
	answers map[string]string
}

func (f form) fill(usualModel string) error {
	if err := f.ask(config.Provider, "Provider "+fmt.Sprint(model.Providers()), string(model.DeepSeek)); err != nil {
		return err
	}
	provider := f.answers[config.Provider]
	if provider != string(model.DeepSeek) {
		usualModel = ""
	}
	if err := f.ask(config.BaseURL, "Base URL", config.VendorAddress(provider)); err != nil {
		return err
	}
	if err := f.ask(config.Model, "Model", usualModel); err != nil {
		return err
	}
	endpoint, err := model.Resolve(model.Config{BaseURL: f.answers[config.BaseURL]})
	if err != nil {
		return err
	}
	for {
		f.log.printf("API key (not shown): ")
		key, err := f.secret()
		if err != nil || key == "" && endpoint.Loopback || f.accept(config.APIKey, key) {
			return err
		}
	}
}

func (f form) ask(name, question, usual string) error {
	if usual != "" {
		question += " (Enter for " + usual + ")"
	}
	for {
		f.log.printf("%s: ", question)
		_ = f.log.flush()
		line, err := f.lines.ReadString('\n')
		if err != nil || f.accept(name, cmp.Or(strings.TrimSpace(line), usual)) {
			return err
		}
	}
}

func (f form) accept(name, answer string) bool {
	if name == config.Provider {
		answer = strings.ToLower(answer)
	}
	err := config.Check(name, answer)
	if answer == "" {
		err = errors.New("it is needed")
	}
	if err != nil {
		f.log.linef("Try again: %v.", err)
	}
	f.answers[name] = answer
	return err == nil
}

// secret reads a line unseen. It outlives Ctrl-C, which would otherwise leave the terminal without its echo.
func (f form) secret() (string, error) {
	fd := int(os.Stdin.Fd()) //nolint:gosec // a descriptor fits
	before, err := term.GetState(fd)
	if err != nil {
		return "", err
	}
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(interrupts)
	defer f.log.linef("")
	_ = f.log.flush()
	var line []byte
	done := make(chan error, 1)
	go func() {
		var err error
		line, err = term.ReadPassword(fd)
		done <- err
	}()
	select {
	case err := <-done:
		return strings.TrimSpace(string(line)), err
	case <-interrupts:
		return "", errors.Join(errors.New("interrupted"), term.Restore(fd, before))
	}
}
