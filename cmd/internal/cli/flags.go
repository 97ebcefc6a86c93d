package cli

import (
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/urfave/cli/v2"

	"coding-agent/cmd/internal/config"
	"coding-agent/cmd/internal/prefault"
	"coding-agent/cmd/internal/task"
	"coding-agent/spec"
)

func switchFlag(name, usage string, aliases ...string) *cli.BoolFlag {
	return &cli.BoolFlag{Name: name, Usage: usage, Aliases: aliases, DisableDefaultText: true}
}

// withCommonFlags adds the flags that every command takes, so that a script can pass the same
// ones to each. Help lists the settings only where they have an effect.
func withCommonFlags(listSettings bool, own ...cli.Flag) []cli.Flag {
	if listSettings {
		return slices.Concat(own, listedFlags())
	}
	return slices.Concat(own, hiddenFlags())
}

// Only one command runs, so all can share the same flags.
var (
	listedFlags = sync.OnceValue(func() []cli.Flag { return commonFlags(true) })
	hiddenFlags = sync.OnceValue(func() []cli.Flag { return commonFlags(false) })
)

func commonFlags(listSettings bool) []cli.Flag {
	flags := []cli.Flag{switchFlag("json", "print one JSON value, on failure too"), switchFlag(config.Verbose, "say more", "v")}
	for _, setting := range config.All() {
		if setting.Name == config.Verbose {
			continue
		}
		flag := &cli.StringFlag{Name: setting.Name, Usage: setting.Usage, DefaultText: setting.Default, Hidden: !listSettings}
		if setting.Variable != "" {
			// Not EnvVars: the library would hide where a value came from, and take an empty one as set.
			flag.Usage += " [$" + setting.Variable + "]"
		}
		flags = append(flags, flag)
	}
	for _, option := range [][2]string{
		{"no-tests", "leave out the generated tests"},
		{"tests", "generate tests, though the folder remembers --no-tests"},
		{"crud", "give each entity the standard functions, as a spec without signatures does"},
		{"no-crud", "generate only the functions that the spec names"},
		{"no-sandbox", "run the tests of a model's code with all your rights"},
	} {
		flag := switchFlag(option[0], option[1])
		flag.Hidden = !listSettings
		flags = append(flags, flag)
	}
	return flags
}

func settingSources(c *cli.Context) (*config.Sources, error) {
	flags := map[string]string{}
	for _, name := range c.LocalFlagNames() {
		flags[name] = c.String(name)
	}
	if c.IsSet(config.Verbose) {
		flags[config.Verbose] = strconv.FormatBool(c.Bool(config.Verbose))
	}
	sources, err := config.Load(flags)
	if err == nil {
		warnOfDistrust(c, sources)
	}
	return sources, err
}

func settings(c *cli.Context) (*config.Values, error) {
	sources, err := settingSources(c)
	if err != nil {
		return nil, err
	}
	return sources.Resolve(nil)
}

// eitherWay reads --NAME and --no-NAME. It returns nil where neither was given.
func eitherWay(c *cli.Context, name string) (choice *bool, err error) {
	switch on, off := c.IsSet(name), c.IsSet("no-"+name); {
	case on && off:
		err = usageError(c.Command.Name, "--%s and --no-%s contradict each other; give one", name, name)
	case on:
		choice = new(c.Bool(name))
	case off:
		choice = new(!c.Bool("no-" + name))
	}
	return choice, err
}

// switches returns a task with just the choices of the flags that are not settings.
func switches(c *cli.Context) (task.Task, error) {
	tests, testsErr := eitherWay(c, "tests")
	crud, crudErr := eitherWay(c, "crud")
	return task.Task{Tests: tests, CRUD: crud, NoSandbox: c.Bool("no-sandbox"), Reset: c.StringSlice("reset")}, errors.Join(testsErr, crudErr)
}

// readTask reads the flags, the settings and the spec.
func readTask(c *cli.Context) (task.Task, error) {
	t, err := switches(c)
	if err != nil {
		return t, err
	}
	if t.Settings, err = settings(c); err != nil {
		return t, err
	}
	if !c.Args().Present() {
		return t, usageError(c.Command.Name, "no spec was given; name a file or a folder, or - for stdin")
	}
	if first := c.Args().First(); first != "-" {
		t.SpecPath = first
	}
	if t.Sources, err = readSpec(c.Args().Slice()); err == nil {
		prefault.ForSpec(len(t.Sources[0].Data))
	}
	return t, err
}

func readSpec(names []string) ([]spec.Source, error) {
	at := slices.Index(names, "-")
	if at < 0 {
		return spec.Load(names...)
	}
	var sources []spec.Source
	if files := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "-" }); len(files) > 0 {
		var err error
		if sources, err = spec.Load(files...); err != nil {
			return nil, err
		}
	}
	piped, err := spec.Read("<stdin>", os.Stdin)
	if at == 0 {
		return append([]spec.Source{piped}, sources...), err
	}
	return append(sources, piped), err
}

func refuseArguments(c *cli.Context, allowed int) error {
	if c.NArg() <= allowed {
		return nil
	}
	return usageError(c.Command.Name, "%s does not expect %q", c.Command.Name, strings.Join(c.Args().Slice()[allowed:], " "))
}
