package config

import (
	"maps"
	"os"
)

// Preset is one door's own defaults. They give way to every setting, and to a folder's manifest.
type Preset struct {
	Values  map[string]string
	NoTests bool
}

// adapterPreset serves the Python adapter, which says that it is the caller. As flags,
// its defaults would override the user's .env and what a folder remembers.
func adapterPreset() Preset {
	if os.Getenv("CODING_ADAPTER") != "python" {
		return Preset{}
	}
	return Preset{Values: map[string]string{Lang: "python"}, NoTests: true}
}

// Prefer replaces a setting's default.
func (s *Sources) Prefer(name, value string) {
	values := map[string]string{name: value}
	maps.Copy(values, s.preset.Values)
	s.preset.Values = values
}

// Chosen reports whether the user gave a setting for this run.
func (v *Values) Chosen(name string) bool {
	origin := v.find(name).Origin
	return origin != FromDefault && origin != FromPreset && origin != FromManifest
}

// IsDefault reports whether nothing at all has set a setting.
func (v *Values) IsDefault(name string) bool { return v.find(name).Origin == FromDefault }
