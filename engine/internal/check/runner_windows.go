package check

import "os/exec"

// cancelChildrenToo has nothing to do: Ctrl-C reaches every process of the console.
func cancelChildrenToo(*exec.Cmd) {}
