package ferry

import (
	"context"
	"testing"
	"time"
)

var samplesOfTicket = []Ticket{
	{ID: 1, RouteID: 1, Deck: "upper", Remark: pointerTo[string](`1 remark 'a' "b" 5%_*\ 名`), SailsAt: time.Date(2024, 5, 1, 3, 4, 5, 6000, time.UTC)},
	{ID: 2, RouteID: 2, Deck: "lower", Remark: pointerTo[string](`2 remark 'a' "b" 5%_*\ 名`), SailsAt: time.Date(2024, 5, 2, 3, 4, 5, 6000, time.UTC)},
	{ID: 3, RouteID: 3, Deck: "upper", SailsAt: time.Date(2024, 5, 3, 3, 4, 5, 6000, time.UTC)},
	{ID: 4, RouteID: 4, Deck: "lower", Remark: pointerTo[string](`4 remark 'a' "b" 5%_*\ 名`), SailsAt: time.Date(2024, 5, 4, 3, 4, 5, 6000, time.UTC)},
}

// seedTicket stores the first n samples.
func seedTicket(t *testing.T, s *Store, n int) {
	t.Helper()
	const stmt = `INSERT INTO "tickets" ("route_id", "deck", "remark", "sails_at") VALUES (?, ?, ?, ?)`
	for _, row := range samplesOfTicket[:n] {
		_, err := s.db.ExecContext(context.Background(), stmt, row.RouteID, row.Deck, row.Remark, dbTime(row.SailsAt))
		wantError(t, err, nil)
	}
}

// storedTicket returns the whole table, which should have n rows.
func storedTicket(t *testing.T, s *Store, n int) []Ticket {
	t.Helper()
	const stmt = `SELECT "id", "route_id", "deck", "remark", "sails_at" FROM "tickets" ORDER BY "id"`
	rows, err := queryRows(context.Background(), s.db, scanTicket, stmt)
	wantError(t, err, nil)
	if len(rows) != n {
		t.Fatalf("got %d rows, want %d: %+v", len(rows), n, rows)
	}
	return rows
}

func TestGeneratedTableTicket(t *testing.T) {
	s := openSampleStore(t)
	seedRoute(t, s, 4)
	seedTicket(t, s, 4)
	wantError(t, s.CreateSchema(context.Background()), nil) // a second call keeps the rows
	wantEqual(t, storedTicket(t, s, 4), []Ticket{samplesOfTicket[0], samplesOfTicket[1], samplesOfTicket[2], samplesOfTicket[3]})
}

func TestGeneratedCreateTicket(t *testing.T) {
	s := openSampleStore(t)
	seedRoute(t, s, 4)
	seedTicket(t, s, 3)
	{
		got, err := s.CreateTicket(context.Background(), 4, "lower", pointerTo[string](`4 remark 'a' "b" 5%_*\ 名`), time.Date(2024, 5, 4, 3, 4, 5, 6000, time.UTC))
		wantError(t, err, nil)
		wantEqual(t, got, 4)
	}
	{
		_, err := s.CreateTicket(context.Background(), 4, "?", pointerTo[string](`4 remark 'a' "b" 5%_*\ 名`), time.Date(2024, 5, 4, 3, 4, 5, 6000, time.UTC))
		wantError(t, err, ErrInvalid)
	}
	stored := storedTicket(t, s, 4)
	wantEqual(t, stored, []Ticket{
		samplesOfTicket[0],
		samplesOfTicket[1],
		samplesOfTicket[2],
		samplesOfTicket[3],
	})
}

func TestGeneratedListTicketsByRouteID(t *testing.T) {
	s := openSampleStore(t)
	seedRoute(t, s, 4)
	seedTicket(t, s, 3)
	{
		got, err := s.ListTicketsByRouteID(context.Background(), 2, 0, 0)
		wantError(t, err, nil)
		wantEqual(t, got, []Ticket{samplesOfTicket[1]})
	}
	{
		got, err := s.ListTicketsByRouteID(context.Background(), 2, 1, 1)
		wantError(t, err, nil)
		wantEqual(t, got, []Ticket{})
	}
	{
		_, err := s.ListTicketsByRouteID(context.Background(), 2, -1, 0)
		wantError(t, err, ErrInvalid)
	}
}

func TestGeneratedCountTickets(t *testing.T) {
	s := openSampleStore(t)
	seedRoute(t, s, 4)
	seedTicket(t, s, 3)
	{
		got, err := s.CountTickets(context.Background())
		wantError(t, err, nil)
		wantEqual(t, got, 3)
	}
}

func TestGeneratedDeleteTicket(t *testing.T) {
	s := openSampleStore(t)
	seedRoute(t, s, 4)
	seedTicket(t, s, 3)
	{
		err := s.DeleteTicket(context.Background(), 2)
		wantError(t, err, nil)
	}
	{
		err := s.DeleteTicket(context.Background(), 4)
		wantError(t, err, ErrNotFound)
	}
	stored := storedTicket(t, s, 2)
	wantEqual(t, stored, []Ticket{
		samplesOfTicket[0],
		samplesOfTicket[2],
	})
}
