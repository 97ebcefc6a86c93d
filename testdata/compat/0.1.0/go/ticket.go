package ferry

import (
	"context"
	"errors"
	"time"
)

// Ticket is a row of the table tickets.
type Ticket struct {
	ID      int64      `json:"id"`
	RouteID int64      `json:"route_id"`
	Deck    TicketDeck `json:"deck"`
	Remark  *string    `json:"remark"`
	SailsAt time.Time  `json:"sails_at"`
}

// TicketDeck is a value of the column tickets.deck.
type TicketDeck string

// The values of TicketDeck.
const (
	TicketDeckUpper TicketDeck = "upper"
	TicketDeckLower TicketDeck = "lower"
)

var schemaOfTicket = []string{
	`CREATE TABLE IF NOT EXISTS "tickets" (
	"id" INTEGER PRIMARY KEY AUTOINCREMENT,
	"route_id" BIGINT NOT NULL,
	"deck" TEXT NOT NULL,
	"remark" TEXT,
	"sails_at" DATETIME NOT NULL,
	CONSTRAINT "tickets__route_id_fkey" FOREIGN KEY ("route_id") REFERENCES "routes" ("id"),
	CONSTRAINT "tickets__deck_check" CHECK ("deck" IN ('upper', 'lower'))
)`,
	`CREATE INDEX IF NOT EXISTS "tickets_route_id_idx" ON "tickets" ("route_id")`,
}

// CreateTicket adds a row to tickets and returns its key.
//
// Requirement R3: Sell a ticket.
func (s *Store) CreateTicket(ctx context.Context, routeID int64, deck TicketDeck, remark *string, sailsAt time.Time) (int64, error) {
	if err := errors.Join(
		checkRule(isOneOf(deck, TicketDeckUpper, TicketDeckLower), "deck must be upper or lower"),
		checkRule(!sailsAt.IsZero(), "sails_at is required"),
	); err != nil {
		return 0, wrapError("create ticket", err)
	}
	const stmt = `INSERT INTO "tickets" ("route_id", "deck", "remark", "sails_at") VALUES (?, ?, ?, ?)`
	result, err := execInsert(ctx, s.db, stmt, routeID, deck, remark, dbTime(sailsAt))
	return result, wrapError("create ticket", err)
}

// ListTicketsByRouteID returns the tickets whose route_id is routeID, by id. A
// limit of 0 means no limit.
//
// Requirement R4: List the tickets of a route.
func (s *Store) ListTicketsByRouteID(ctx context.Context, routeID int64, limit, offset int) ([]Ticket, error) {
	if err := errors.Join(
		checkRule(limit >= 0, "limit must not be negative"),
		checkRule(offset >= 0, "offset must not be negative"),
	); err != nil {
		return nil, wrapError("list tickets by route id", err)
	}
	const stmt = `SELECT "id", "route_id", "deck", "remark", "sails_at"
		FROM "tickets"
		WHERE "route_id" = ?
		ORDER BY "id"
		LIMIT ? OFFSET ?`
	list, err := queryRows(ctx, s.db, scanTicket, stmt, routeID, rowLimit(limit), offset)
	return list, wrapError("list tickets by route id", err)
}

// CountTickets counts the tickets.
//
// Requirement R5: Count the tickets.
func (s *Store) CountTickets(ctx context.Context) (int64, error) {
	const stmt = `SELECT COUNT(*) FROM "tickets"`
	var result int64
	err := s.db.QueryRowContext(ctx, stmt).Scan(&result)
	return result, wrapError("count tickets", err)
}

// DeleteTicket removes the ticket whose id is ticketID. It returns ErrNotFound
// if there is none.
//
// Requirement R7: Cancel a ticket.
func (s *Store) DeleteTicket(ctx context.Context, ticketID int64) error {
	const stmt = `DELETE FROM "tickets" WHERE "id" = ?`
	return wrapError("delete ticket", execOne(ctx, s.db, stmt, ticketID))
}

func scanTicket(src rowScanner) (Ticket, error) {
	var row Ticket
	err := src.Scan(&row.ID, &row.RouteID, &row.Deck, &row.Remark, (*dbTime)(&row.SailsAt))
	return row, err
}
