package task

import (
	"fmt"

	"coding-agent/cmd/internal/config"
	"coding-agent/engine"
)

// chooseEngine is the only place that knows the engines.
func chooseEngine(settings *config.Values) (engine.Engine, error) {
	name := settings.Get(config.Engine)
	return nil, fmt.Errorf("the %s engine is not part of this release; use --engine offline", name)
}
