package cli

import "github.com/urfave/cli/v2"

// The library runs a regular expression each time it asks a flag for its names,
// and asks once for each pair of flags: a millisecond of every run. These answer plainly.
type (
	quickString struct{ *cli.StringFlag }
	quickSwitch struct{ *cli.BoolFlag }
)

func (f quickString) Names() []string { return append([]string{f.Name}, f.Aliases...) }

func (f quickSwitch) Names() []string { return append([]string{f.Name}, f.Aliases...) }

func quick(flag cli.Flag) cli.Flag {
	switch flag := flag.(type) {
	case *cli.StringFlag:
		return quickString{flag}
	case *cli.BoolFlag:
		return quickSwitch{flag}
	}
	return flag
}

func quickenNames(flags []cli.Flag) {
	for i, flag := range flags {
		flags[i] = quick(flag)
	}
}
