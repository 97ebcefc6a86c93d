package ferry

import (
	"context"
	"testing"
)

var samplesOfDock = []Dock{
	{ID: 1, Town: `1 town 'a' "b" 5%_*\ 名`, Berths: 21},
	{ID: 2, Town: `2 town 'a' "b" 5%_*\ 名`, Berths: 22},
	{ID: 3, Town: `3 town 'a' "b" 5%_*\ 名`, Berths: 23},
	{ID: 4, Town: `4 town 'a' "b" 5%_*\ 名`, Berths: 24},
}

// seedDock stores the first n samples.
func seedDock(t *testing.T, s *Store, n int) {
	t.Helper()
	const stmt = `INSERT INTO "docks" ("town", "berths") VALUES (?, ?)`
	for _, row := range samplesOfDock[:n] {
		_, err := s.db.ExecContext(context.Background(), stmt, row.Town, row.Berths)
		wantError(t, err, nil)
	}
}

// storedDock returns the whole table, which should have n rows.
func storedDock(t *testing.T, s *Store, n int) []Dock {
	t.Helper()
	const stmt = `SELECT "id", "town", "berths" FROM "docks" ORDER BY "id"`
	rows, err := queryRows(context.Background(), s.db, scanDock, stmt)
	wantError(t, err, nil)
	if len(rows) != n {
		t.Fatalf("got %d rows, want %d: %+v", len(rows), n, rows)
	}
	return rows
}

func TestGeneratedTableDock(t *testing.T) {
	s := openSampleStore(t)
	seedDock(t, s, 4)
	wantError(t, s.CreateSchema(context.Background()), nil) // a second call keeps the rows
	wantEqual(t, storedDock(t, s, 4), []Dock{samplesOfDock[0], samplesOfDock[1], samplesOfDock[2], samplesOfDock[3]})
}

func TestGeneratedListDocks(t *testing.T) {
	s := openSampleStore(t)
	seedDock(t, s, 3)
	{
		got, err := s.ListDocks(context.Background(), `2 town 'a' "b" 5%_*\ 名`)
		wantError(t, err, nil)
		wantEqual(t, got, []Dock{samplesOfDock[1]})
	}
}
