package parallel

import (
	"fmt"
	"slices"
	"testing"
)

func TestForVisitsEachIndexOnce(t *testing.T) {
	for _, n := range []int{0, 1, 1000} {
		visits := make([]int, n)
		err := For(n, func(i int) error { visits[i]++; return nil })
		if err != nil || slices.ContainsFunc(visits, func(v int) bool { return v != 1 }) {
			t.Errorf("n=%d: visits %v, error %v", n, visits, err)
		}
	}
}

func TestForReturnsTheFirstError(t *testing.T) {
	for range 100 {
		err := For(500, func(i int) error {
			if i >= 250 {
				return fmt.Errorf("at %d", i)
			}
			return nil
		})
		if err == nil || err.Error() != "at 250" {
			t.Fatalf("got %v", err)
		}
	}
}

func TestForPanicsInTheCaller(t *testing.T) {
	defer func() {
		if got := recover(); got != "boom" {
			t.Errorf("recovered %v", got)
		}
	}()
	_ = For(100, func(int) error { panic("boom") })
}
