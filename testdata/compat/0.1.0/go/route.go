package ferry

import (
	"context"
)

// Route is a row of the table routes.
type Route struct {
	ID   int64   `json:"id"`
	Name string  `json:"name"`
	Fare Decimal `json:"fare"`
	Pier *string `json:"pier"`
}

var schemaOfRoute = []string{
	`CREATE TABLE IF NOT EXISTS "routes" (
	"id" INTEGER PRIMARY KEY AUTOINCREMENT,
	"name" TEXT NOT NULL,
	"fare" TEXT NOT NULL,
	"pier" TEXT
)`,
	`CREATE UNIQUE INDEX IF NOT EXISTS "routes_name_key" ON "routes" ("name")`,
}

// CreateRoute adds a row to routes and returns its key.
//
// Requirement R1: Add a route.
func (s *Store) CreateRoute(ctx context.Context, name string, fare Decimal) (int64, error) {
	if err := checkRule(decimalFits(fare, 35, 30), "fare must be a decimal number of at most 35 digits before the point and 30 after it"); err != nil {
		return 0, wrapError("create route", err)
	}
	const stmt = `INSERT INTO "routes" ("name", "fare") VALUES (?, ?)`
	result, err := execInsert(ctx, s.db, stmt, name, dbDecimal(&fare, 0))
	return result, wrapError("create route", err)
}

// GetRoute returns the route whose id is routeID. It returns ErrNotFound if
// there is none.
//
// Requirement R2: Get a route.
func (s *Store) GetRoute(ctx context.Context, routeID int64) (Route, error) {
	const stmt = `SELECT "id", "name", "fare", "pier" FROM "routes" WHERE "id" = ?`
	result, err := scanRoute(s.db.QueryRowContext(ctx, stmt, routeID))
	return result, wrapError("get route", err)
}

// UpdateRoute sets name of the route whose id is routeID. It returns
// ErrNotFound if there is none.
//
// Requirement R6: Rename a route.
func (s *Store) UpdateRoute(ctx context.Context, routeID int64, name string) error {
	const stmt = `UPDATE "routes" SET "name" = ? WHERE "id" = ?`
	return wrapError("update route", execOne(ctx, s.db, stmt, name, routeID))
}

func scanRoute(src rowScanner) (Route, error) {
	var row Route
	err := src.Scan(&row.ID, &row.Name, &row.Fare, &row.Pier)
	return row, err
}
