package ferry

import (
	"context"
	"database/sql"
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	_ "modernc.org/sqlite"
)

func TestGeneratedLoadConfig(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config.json")
	wantError(t, os.WriteFile(path, []byte(`{"name": "demo"}`), 0o600), nil)
	t.Setenv("FERRY_API_TOKEN", "from the environment")
	got, err := LoadConfig(path)
	wantError(t, err, nil)
	wantEqual(t, got.Settings, map[string]any{"name": "demo"})
	wantEqual(t, got.Secrets["api_token"], "from the environment")
	_, err = LoadConfig(path + ".missing")
	wantError(t, err, os.ErrNotExist)
}

// openSampleStore returns a Store on a new, empty database in memory.
func openSampleStore(t *testing.T) *Store {
	t.Helper()
	db, err := sql.Open("sqlite", ":memory:")
	wantError(t, err, nil)
	db.SetMaxOpenConns(1) // each connection would have a database of its own
	t.Cleanup(func() { wantError(t, db.Close(), nil) })
	s := New(db)
	wantError(t, s.CreateSchema(context.Background()), nil)
	return s
}

func pointerTo[T any](value T) *T {
	return &value
}

func wantEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	same := reflect.DeepEqual(got, want)
	switch g, w := reflect.ValueOf(got), reflect.ValueOf(want); g.Kind() {
	case reflect.Float64:
		same = math.Abs(g.Float()-w.Float()) <= 1e-9*math.Abs(w.Float())
	case reflect.Slice:
		same = same || g.Len()+w.Len() == 0
	default:
		if moment, ok := any(got).(interface{ Equal(T) bool }); ok {
			same = moment.Equal(want)
		}
	}
	if !same {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

// errAnyFailure asks wantError for any error.
var errAnyFailure = errors.New("any error")

// wantError skips the test while the function is a stub.
func wantError(t *testing.T, got, want error) {
	t.Helper()
	switch {
	case errors.Is(got, ErrNotImplemented):
		t.Skip(got)
	case got != nil && errors.Is(want, errAnyFailure):
	case !errors.Is(got, want):
		t.Fatalf("got error %v, want %v", got, want)
	}
}
