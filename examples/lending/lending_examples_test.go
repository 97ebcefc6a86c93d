package lending

import (
	"context"
	"testing"
)

// TestSpecExamplesRegisterMember runs the spec's examples.
//
// Requirement R1: Sign a member up.
func TestSpecExamplesRegisterMember(t *testing.T) {
	s := openSampleStore(t)
	{
		got, err := s.RegisterMember(context.Background(), "kim@example.com", "Kim", "x")
		wantError(t, err, nil)
		wantEqual(t, got, 1)
	}
	{
		_, err := s.RegisterMember(context.Background(), "kim@example.com", "Kim", "y")
		wantError(t, err, ErrConflict)
	}
}

// TestSpecExamplesLateFee runs the spec's examples.
//
// Requirement R16: Charge 50 cents a day, and 20.00 at most.
func TestSpecExamplesLateFee(t *testing.T) {
	{
		got, err := LateFee(3)
		wantError(t, err, nil)
		wantJSON(t, got, "1.5")
	}
	{
		got, err := LateFee(90)
		wantError(t, err, nil)
		wantJSON(t, got, "20")
	}
	{
		_, err := LateFee(-1)
		wantError(t, err, errAnyFailure)
	}
}
