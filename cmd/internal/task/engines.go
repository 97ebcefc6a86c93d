package task

import (
	"fmt"

	"coding-agent/cmd/internal/config"
	"coding-agent/engine"
	"coding-agent/engine/offline"
)

// chooseEngine is the only place that knows the engines.
func chooseEngine(settings *config.Values) (engine.Engine, error) {
	name := settings.Get(config.Engine)
	if name == "offline" {
		return offline.New(), nil
	}
	return nil, fmt.Errorf("the %s engine is not part of this release; use --engine offline", name)
}
