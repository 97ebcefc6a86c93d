package cli

import "testing"

func TestVersionOfModule(t *testing.T) {
	for stamp, want := range map[string]string{
		"": lastRelease, "(devel)": lastRelease, "v1.2.3": "1.2.3", "v1.2.3-rc.1+dirty": "1.2.3-rc.1+dirty",
		"v1.2.4-0.20260102030405-0123456789ab":     "1.2.4-0.20260102030405-0123456789ab",
		"v0.0.0-20260102030405-0123456789ab+dirty": lastRelease + "+0123456789ab.dirty",
	} {
		if got := versionOfModule(stamp); got != want {
			t.Errorf("%q gives %q, want %q", stamp, got, want)
		}
	}
}
