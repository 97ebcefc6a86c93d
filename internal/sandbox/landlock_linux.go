package sandbox

import (
	"errors"
	"fmt"
	"slices"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
)

// oldestLandlock is the first version that can refuse to truncate a file.
const oldestLandlock = 3

// landlockRules travel to the helper as JSON.
type landlockRules struct {
	ReadDirs, ReadFiles, WriteDirs []string
	// Unlisted folders can be read only by someone who knows a file's name.
	Unlisted []string
}

func (s *Sandbox) landlockServes() error {
	if version, err := ll.LandlockGetABIVersion(); err != nil || version < oldestLandlock {
		return errors.New("it needs Linux 6.2 or later, with Landlock enabled")
	}
	if !s.cfg.Scratch {
		return errors.New("it cannot hide files inside a project, so it serves only scratch copies")
	}
	p := s.protections()
	if exposed := slices.Concat(p.hidden, p.readOnly); len(exposed) > 0 {
		return fmt.Errorf("it cannot protect %s, which is inside an allowed folder", exposed[0])
	}
	return nil
}

// landlockRules leaves out /proc, where any process's arguments can be read.
func (s *Sandbox) landlockRules() *landlockRules {
	r := &landlockRules{WriteDirs: s.writable(), ReadFiles: []string{"/dev/urandom", "/dev/random", "/dev/zero", "/proc/cpuinfo", "/proc/meminfo"}}
	for _, path := range s.readable {
		switch {
		case !s.outsideDir(path): // a command could have made it a symlink
		case isDir(path):
			r.ReadDirs = append(r.ReadDirs, path)
		default:
			r.ReadFiles = append(r.ReadFiles, path)
		}
	}
	if s.sharedCache != "" {
		r.Unlisted = []string{s.sharedCache}
	}
	return r
}

// enforce is strict: it fails rather than enforce less than it was asked to.
func (r *landlockRules) enforce() error {
	version, err := ll.LandlockGetABIVersion()
	if err != nil {
		return fmt.Errorf("asking for Landlock's version: %w", err)
	}
	config := landlock.V3
	if version >= 6 {
		config = landlock.V6
	}
	// The seccomp filter refuses every socket, which Landlock's own rules cannot.
	return config.Restrict(
		landlock.RODirs(r.ReadDirs...).IgnoreIfMissing(),
		landlock.ROFiles(r.ReadFiles...).IgnoreIfMissing(),
		landlock.PathAccess(ll.AccessFSReadFile, r.Unlisted...).IgnoreIfMissing(),
		landlock.RWFiles("/dev/null"),
		landlock.RWDirs(r.WriteDirs...).WithRefer(),
	)
}
