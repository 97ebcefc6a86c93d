//go:build !amd64 && !arm64

package sandbox

import (
	"errors"
	"runtime"
)

func installFilter(bool) error { return errors.New("there is none for " + runtime.GOARCH) }
