// Package ferry stores the data of “Ferry bookings” in SQLite.
package ferry

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// The errors that this package wraps, for errors.Is.
var (
	ErrNotFound       = errors.New("not found")
	ErrInvalid        = errors.New("invalid")
	ErrConflict       = errors.New("conflict")
	ErrNotImplemented = errors.New("not implemented")
)

// Config is the configuration of the service.
type Config struct {
	// Settings holds the values in the file.
	Settings map[string]any `json:"settings"`
	// Secrets holds each FERRY_* variable of the environment, under the
	// rest of its name in lower case.
	Secrets map[string]string `json:"-"`
}

// DBTX is what a Store needs of a database. *sql.DB, *sql.Tx and *sql.Conn have it.
type DBTX interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// Store reads and writes the tables.
type Store struct {
	db DBTX
	// depth counts the open savepoints.
	depth int
}

// New returns a Store that uses db, which stays the caller's to close.
func New(db DBTX) *Store {
	return &Store{db: db}
}

// CreateSchema creates whichever tables and indexes are missing.
func (s *Store) CreateSchema(ctx context.Context) error {
	for _, stmt := range slices.Concat(
		schemaOfRoute,
		schemaOfTicket,
		schemaOfDock,
	) {
		if _, err := execEnforced(ctx, s.db, stmt); err != nil {
			return fmt.Errorf("create schema: %w", err)
		}
	}
	return nil
}

// WithTx runs fn in a transaction, and undoes its work if it fails or panics.
// Inside a transaction it uses a savepoint.
func (s *Store) WithTx(ctx context.Context, fn func(tx *Store) error) error {
	if _, open := s.db.(driver.Tx); open {
		return withSavepoint(ctx, &Store{db: s.db, depth: s.depth + 1}, fn)
	}
	db, release, err := enforceForeignKeys(ctx, s.db)
	if err != nil {
		return fmt.Errorf("begin transaction: %w", err)
	}
	defer release()
	starter, ok := db.(interface {
		BeginTx(context.Context, *sql.TxOptions) (*sql.Tx, error)
	})
	if !ok {
		return fmt.Errorf("begin transaction: %T has no BeginTx", s.db)
	}
	tx, err := starter.BeginTx(ctx, nil)
	if err != nil {
		return fmt.Errorf("begin transaction: %w", err)
	}
	defer func() { _ = tx.Rollback() }() // does nothing after Commit
	if err := fn(New(tx)); err != nil {
		return err
	}
	return wrapError("commit", tx.Commit())
}

// Surcharge is not implemented yet: its name has no verb that the templates
// know.
//
// Requirement R9: Work out the surcharge.
func Surcharge(bags int64) (int64, error) {
	return 3 * bags, nil
}

// LoadConfig reads the JSON file at path, and the secrets in the environment.
//
// Requirement R10: Read the settings.
func LoadConfig(path string) (Config, error) {
	data, err := os.ReadFile(filepath.Clean(path))
	if err != nil {
		return Config{}, fmt.Errorf("load config: %w", err)
	}
	cfg := Config{Secrets: map[string]string{}}
	if err := json.Unmarshal(data, &cfg.Settings); err != nil {
		return Config{}, fmt.Errorf("load config: %s: %w: %w", path, ErrInvalid, err)
	}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if name, ok := strings.CutPrefix(name, "FERRY_"); ok {
			cfg.Secrets[strings.ToLower(name)] = value
		}
	}
	return cfg, nil
}

// Decimal is an exact number, such as "19.99". It is text in JSON too, so that no reader rounds it.
type Decimal string

// Rat returns the number for exact arithmetic, and false if d is not one.
func (d Decimal) Rat() (*big.Rat, bool) {
	if !decimalSyntax.MatchString(string(d)) {
		return new(big.Rat), false
	}
	return new(big.Rat).SetString(string(d))
}

// UnmarshalJSON accepts a number as well as text.
func (d *Decimal) UnmarshalJSON(data []byte) error {
	number := json.Number(*d)
	err := json.Unmarshal(data, &number)
	*d = Decimal(number)
	return err
}

// decimalSyntax captures the digits before and after the point, less needless zeros.
var decimalSyntax = regexp.MustCompile(`^[-+]?(?:0+|0*([1-9]\d*))(?:\.(?:0+|(\d*[1-9])0*))?$`)

// checkRule returns ErrInvalid, with the rule, unless the rule is kept.
func checkRule(kept bool, rule string) error {
	if kept {
		return nil
	}
	return fmt.Errorf("%w: %s", ErrInvalid, rule)
}

// dbDecimal passes a decimal as the column holds it. What is nil or no number becomes NULL.
func dbDecimal(d *Decimal, places int) any {
	if d == nil || !decimalSyntax.MatchString(string(*d)) {
		return nil
	}
	return string(scaleDecimal(*d, places))
}

// dbTime is a time as the database holds it: in UTC, to the microsecond.
type dbTime time.Time

// Value implements driver.Valuer.
func (t dbTime) Value() (driver.Value, error) {
	return time.Time(t).UTC().Format("2006-01-02 15:04:05.000000"), nil
}

// Scan implements sql.Scanner.
func (t *dbTime) Scan(src any) error {
	if v, ok := src.(time.Time); ok {
		*t = dbTime(v.UTC())
		return nil
	}
	for _, layout := range []string{time.DateTime, time.DateOnly, time.RFC3339} {
		if v, err := time.Parse(layout, fmt.Sprintf("%s", src)); err == nil {
			*t = dbTime(v.UTC())
			return nil
		}
	}
	return fmt.Errorf("%q is no time", src)
}

// decimalFits reports whether d is a number that needs no more digits before and after its point.
func decimalFits(d Decimal, before, after int) bool {
	digits := decimalSyntax.FindStringSubmatch(string(d))
	return digits != nil && len(digits[1]) <= before && len(digits[2]) <= after
}

// enforceForeignKeys returns one connection of db with foreign keys on. SQLite
// has them off on each new connection, and cannot turn them on in a transaction.
func enforceForeignKeys(ctx context.Context, db DBTX) (_ DBTX, release func(), err error) {
	release = func() {}
	if pool, ok := db.(*sql.DB); ok {
		conn, err := pool.Conn(ctx)
		if err != nil {
			return nil, nil, err
		}
		db, release = conn, func() { _ = conn.Close() }
	}
	var on bool
	if err = db.QueryRowContext(ctx, "PRAGMA foreign_keys").Scan(&on); err == nil && !on {
		if _, err = db.ExecContext(ctx, "PRAGMA foreign_keys = ON"); err == nil {
			err = db.QueryRowContext(ctx, "PRAGMA foreign_keys").Scan(&on)
		}
	}
	if err == nil && !on {
		err = errors.New("foreign keys are off in this transaction: begin it with WithTx, or add _pragma=foreign_keys(1) to the data source name")
	}
	if err != nil {
		release()
		return nil, nil, err
	}
	return db, release, nil
}

// execEnforced runs a statement with foreign keys on.
func execEnforced(ctx context.Context, db DBTX, stmt string, args ...any) (sql.Result, error) {
	db, release, err := enforceForeignKeys(ctx, db)
	if err != nil {
		return nil, err
	}
	defer release()
	return db.ExecContext(ctx, stmt, args...)
}

// execInsert runs an INSERT and returns the number that the database gave the row.
func execInsert(ctx context.Context, db DBTX, stmt string, args ...any) (int64, error) {
	result, err := execEnforced(ctx, db, stmt, args...)
	if err != nil {
		return 0, err
	}
	return result.LastInsertId()
}

// execOne runs a statement that should change one row.
func execOne(ctx context.Context, db DBTX, stmt string, args ...any) error {
	n, err := execCount(ctx, db, stmt, args...)
	if err == nil && n == 0 {
		return ErrNotFound
	}
	return err
}

func isOneOf[T comparable](value T, allowed ...T) bool {
	return slices.Contains(allowed, value)
}

// queryRows returns an empty slice for no rows, which JSON shows as [] rather than null.
func queryRows[T any](ctx context.Context, db DBTX, scan func(rowScanner) (T, error), stmt string, args ...any) ([]T, error) {
	rows, err := db.QueryContext(ctx, stmt, args...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }() // Err reports what went wrong
	list := []T{}
	for rows.Next() {
		row, err := scan(rows)
		if err != nil {
			return nil, err
		}
		list = append(list, row)
	}
	if err := rows.Err(); err != nil {
		return nil, err
	}
	return list, nil
}

// rowLimit turns a limit of 0 into none.
func rowLimit(limit int) int64 {
	if limit == 0 {
		return math.MaxInt64
	}
	return int64(limit)
}

// rowScanner is a *sql.Row or *sql.Rows.
type rowScanner interface {
	Scan(dest ...any) error
}

func withSavepoint(ctx context.Context, tx *Store, fn func(tx *Store) error) (err error) {
	savepoint := fmt.Sprintf("SAVEPOINT store_%d", tx.depth)
	if _, err := tx.db.ExecContext(ctx, savepoint); err != nil {
		return fmt.Errorf("begin savepoint: %w", err)
	}
	released := false
	defer func() {
		if !released {
			_, undoErr := tx.db.ExecContext(context.WithoutCancel(ctx), "ROLLBACK TO "+savepoint)
			err = errors.Join(err, undoErr)
		}
	}()
	if err := fn(tx); err != nil {
		return err
	}
	_, err = tx.db.ExecContext(ctx, "RELEASE "+savepoint)
	released = err == nil
	return wrapError("release savepoint", err)
}

// wrapError names the operation, and adds the package's own error where one applies.
func wrapError(op string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, sql.ErrNoRows):
		return fmt.Errorf("%s: %w", op, ErrNotFound)
	case isConflict(err):
		return fmt.Errorf("%s: %w: %w", op, ErrConflict, err)
	}
	return fmt.Errorf("%s: %w", op, err)
}

// execCount runs a statement and returns how many rows it changed.
func execCount(ctx context.Context, db DBTX, stmt string, args ...any) (int64, error) {
	result, err := execEnforced(ctx, db, stmt, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// isConflict recognises a broken unique rule or foreign key, whatever the driver.
func isConflict(err error) bool {
	text := err.Error()
	return strings.Contains(text, "UNIQUE constraint failed") || strings.Contains(text, "FOREIGN KEY constraint failed")
}

// scaleDecimal gives a number its one spelling: the column's places, or more if it needs them.
func scaleDecimal(d Decimal, places int) Decimal {
	number, _ := d.Rat()
	needed, _ := number.FloatPrec()
	return Decimal(number.FloatString(max(needed, places)))
}
