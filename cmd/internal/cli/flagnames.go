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

func quickenNames(flags []cli.Flag) {
	for i, flag := range flags {
		switch flag := flag.(type) {
		case *cli.StringFlag:
			flags[i] = quickString{flag}
		case *cli.BoolFlag:
			flags[i] = quickSwitch{flag}
		}
	}
}
