//go:build !linux

package prefault

// ForSpec does nothing on this system.
func ForSpec(int) {}
