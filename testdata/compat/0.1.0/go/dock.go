package ferry

import (
	"context"
)

// Dock is a row of the table docks.
type Dock struct {
	ID     int64  `json:"id"`
	Town   string `json:"town"`
	Berths int64  `json:"berths"`
}

var schemaOfDock = []string{
	`CREATE TABLE IF NOT EXISTS "docks" (
	"id" INTEGER PRIMARY KEY AUTOINCREMENT,
	"town" TEXT NOT NULL,
	"berths" BIGINT NOT NULL
)`,
}

// ListDocks returns the docks whose town is place, by id.
//
// Requirement R8: List the docks of a place.
func (s *Store) ListDocks(ctx context.Context, place string) ([]Dock, error) {
	const stmt = `SELECT "id", "town", "berths" FROM "docks" WHERE "town" = ? ORDER BY "id"`
	list, err := queryRows(ctx, s.db, scanDock, stmt, place)
	return list, wrapError("list docks", err)
}

func scanDock(src rowScanner) (Dock, error) {
	var row Dock
	err := src.Scan(&row.ID, &row.Town, &row.Berths)
	return row, err
}
