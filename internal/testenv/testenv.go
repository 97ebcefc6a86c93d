// Package testenv decides what a test does when the machine lacks something it needs.
package testenv

import (
	"os"
	"testing"
)

// Missing skips the test, saying what it needs. With CODING_TEST_ALL set, as in
// CI, it fails the test instead, so that a broken set-up cannot pass unseen.
func Missing(t testing.TB, need string) {
	t.Helper()
	if os.Getenv("CODING_TEST_ALL") != "" {
		t.Fatalf("CODING_TEST_ALL is set, and this test needs %s", need)
	}
	t.Skipf("needs %s", need)
}
