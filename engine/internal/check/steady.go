package check

import (
	"regexp"
	"sync"
)

// summaryTiming matches the time in the last lines of go test, unittest and pytest.
var summaryTiming = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)\t\(cached\)|\t\d+\.\d+s\b| in \d+\.\d+s\b`)
})

// Steady removes from a toolchain's output what differs from run to run, paths aside.
func Steady(output string) string {
	output = randomTempName().ReplaceAllString(output, "$1")
	return summaryTiming().ReplaceAllString(varying().ReplaceAllString(output, ""), "")
}
