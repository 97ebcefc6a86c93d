package ferry

import (
	"context"
	"testing"
)

var samplesOfRoute = []Route{
	{ID: 1, Name: `1 name 'a' "b" 5%_*\ 名`, Fare: "21.5", Pier: pointerTo[string](`1 pier 'a' "b" 5%_*\ 名`)},
	{ID: 2, Name: `2 name 'a' "b" 5%_*\ 名`, Fare: "22.5", Pier: pointerTo[string](`2 pier 'a' "b" 5%_*\ 名`)},
	{ID: 3, Name: `3 name 'a' "b" 5%_*\ 名`, Fare: "23.5"},
	{ID: 4, Name: `4 name 'a' "b" 5%_*\ 名`, Fare: "24.5", Pier: pointerTo[string](`4 pier 'a' "b" 5%_*\ 名`)},
}

// seedRoute stores the first n samples.
func seedRoute(t *testing.T, s *Store, n int) {
	t.Helper()
	const stmt = `INSERT INTO "routes" ("name", "fare", "pier") VALUES (?, ?, ?)`
	for _, row := range samplesOfRoute[:n] {
		_, err := s.db.ExecContext(context.Background(), stmt, row.Name, dbDecimal(&row.Fare, 0), row.Pier)
		wantError(t, err, nil)
	}
}

// storedRoute returns the whole table, which should have n rows.
func storedRoute(t *testing.T, s *Store, n int) []Route {
	t.Helper()
	const stmt = `SELECT "id", "name", "fare", "pier" FROM "routes" ORDER BY "id"`
	rows, err := queryRows(context.Background(), s.db, scanRoute, stmt)
	wantError(t, err, nil)
	if len(rows) != n {
		t.Fatalf("got %d rows, want %d: %+v", len(rows), n, rows)
	}
	return rows
}

func TestGeneratedTableRoute(t *testing.T) {
	s := openSampleStore(t)
	seedRoute(t, s, 4)
	wantError(t, s.CreateSchema(context.Background()), nil) // a second call keeps the rows
	wantEqual(t, storedRoute(t, s, 4), []Route{samplesOfRoute[0], samplesOfRoute[1], samplesOfRoute[2], samplesOfRoute[3]})
}

func TestGeneratedCreateRoute(t *testing.T) {
	s := openSampleStore(t)
	seedRoute(t, s, 3)
	{
		got, err := s.CreateRoute(context.Background(), `4 name 'a' "b" 5%_*\ 名`, "24.5")
		wantError(t, err, nil)
		wantEqual(t, got, 4)
	}
	{
		_, err := s.CreateRoute(context.Background(), `4 name 'a' "b" 5%_*\ 名`, "?")
		wantError(t, err, ErrInvalid)
	}
	stored := storedRoute(t, s, 4)
	wantEqual(t, stored, []Route{
		samplesOfRoute[0],
		samplesOfRoute[1],
		samplesOfRoute[2],
		{ID: 4, Name: `4 name 'a' "b" 5%_*\ 名`, Fare: "24.5"},
	})
}

func TestGeneratedGetRoute(t *testing.T) {
	s := openSampleStore(t)
	seedRoute(t, s, 3)
	{
		got, err := s.GetRoute(context.Background(), 2)
		wantError(t, err, nil)
		wantEqual(t, got, samplesOfRoute[1])
	}
	{
		_, err := s.GetRoute(context.Background(), 4)
		wantError(t, err, ErrNotFound)
	}
}

func TestGeneratedUpdateRoute(t *testing.T) {
	s := openSampleStore(t)
	seedRoute(t, s, 3)
	{
		err := s.UpdateRoute(context.Background(), 2, `4 name 'a' "b" 5%_*\ 名`)
		wantError(t, err, nil)
	}
	{
		err := s.UpdateRoute(context.Background(), 4, `4 name 'a' "b" 5%_*\ 名`)
		wantError(t, err, ErrNotFound)
	}
	stored := storedRoute(t, s, 3)
	wantEqual(t, stored, []Route{
		samplesOfRoute[0],
		{ID: 2, Name: `4 name 'a' "b" 5%_*\ 名`, Fare: "22.5", Pier: pointerTo[string](`2 pier 'a' "b" 5%_*\ 名`)},
		samplesOfRoute[2],
	})
}
