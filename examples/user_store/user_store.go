// Package userstore stores the data of “Users of a small service” in
// SQLite.
package userstore

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"unicode"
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
	// Secrets holds each USER_STORE_* variable of the environment, under the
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
	for _, stmt := range schemaOfUser {
		if _, err := s.db.ExecContext(ctx, stmt); err != nil {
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
	starter, ok := s.db.(interface {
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

// User is a row of the table users.
type User struct {
	ID    int64  `json:"id"`
	Name  string `json:"name"`
	Email string `json:"email"`
	Age   int64  `json:"age"`
}

var schemaOfUser = []string{
	`CREATE TABLE IF NOT EXISTS "users" (
	"id" INTEGER PRIMARY KEY AUTOINCREMENT,
	"name" TEXT NOT NULL,
	"email" TEXT NOT NULL,
	"age" BIGINT NOT NULL
)`,
}

// CreateUser adds a row to users and returns its key.
//
// Requirement R1: Create a user.
func (s *Store) CreateUser(ctx context.Context, name, email string, age int64) (int64, error) {
	const stmt = `INSERT INTO "users" ("name", "email", "age") VALUES (?, ?, ?)`
	result, err := execInsert(ctx, s.db, stmt, name, email, age)
	return result, wrapError("create user", err)
}

// GetUser returns the user whose id is userID. It returns ErrNotFound if there
// is none.
//
// Requirement R2: Get one user by id.
func (s *Store) GetUser(ctx context.Context, userID int64) (User, error) {
	const stmt = `SELECT "id", "name", "email", "age" FROM "users" WHERE "id" = ?`
	result, err := scanUser(s.db.QueryRowContext(ctx, stmt, userID))
	return result, wrapError("get user", err)
}

// FindUsers returns the users whose name contains keyword in any case, by id. A
// limitCollector of 0 means no limit.
//
// Requirement R3: Find the users whose name contains a keyword.
func (s *Store) FindUsers(ctx context.Context, keyword string, limitCollector int) ([]User, error) {
	if err := checkRule(limitCollector >= 0, "limit_collector must not be negative"); err != nil {
		return nil, wrapError("find users", err)
	}
	const stmt = `SELECT "id", "name", "email", "age" FROM "users" WHERE "name" GLOB ? ORDER BY "id" LIMIT ?`
	list, err := queryRows(ctx, s.db, scanUser, stmt, "*"+anyCase(keyword)+"*", rowLimit(limitCollector))
	return list, wrapError("find users", err)
}

func scanUser(src rowScanner) (User, error) {
	var row User
	err := src.Scan(&row.ID, &row.Name, &row.Email, &row.Age)
	return row, err
}

// LoadConfig reads the JSON file at path, and the secrets in the environment.
//
// Requirement R4: Load the configuration from a file.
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
		if name, ok := strings.CutPrefix(name, "USER_STORE_"); ok {
			cfg.Secrets[strings.ToLower(name)] = value
		}
	}
	return cfg, nil
}

// anyCase returns a pattern that matches text in any case: "é1" gives "[éÉ]1".
// What LIKE and LOWER do beyond ASCII depends on the database and its locale.
func anyCase(text string) string {
	var pattern strings.Builder
	for _, r := range text {
		forms := []rune{r}
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			forms = append(forms, other)
		}
		if len(forms) > 1 {
			pattern.WriteString("[" + string(forms) + "]")
		} else {
			pattern.WriteString(escapePattern(string(r)))
		}
	}
	return pattern.String()
}

// checkRule returns ErrInvalid, with the rule, unless the rule is kept.
func checkRule(kept bool, rule string) error {
	if kept {
		return nil
	}
	return fmt.Errorf("%w: %s", ErrInvalid, rule)
}

// execInsert runs an INSERT and returns the number that the database gave the row.
func execInsert(ctx context.Context, db DBTX, stmt string, args ...any) (int64, error) {
	result, err := db.ExecContext(ctx, stmt, args...)
	if err != nil {
		return 0, err
	}
	return result.LastInsertId()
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

// escapePattern makes each character of text stand for itself in a GLOB pattern.
// A NUL would end the pattern early, so it becomes a set that matches nothing.
func escapePattern(text string) string {
	return globEscaper.Replace(text)
}

var globEscaper = strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]", "\x00", "[^\x01-\U0010FFFF]")

// isConflict recognises a broken unique rule or foreign key, whatever the driver.
func isConflict(err error) bool {
	text := err.Error()
	return strings.Contains(text, "UNIQUE constraint failed") || strings.Contains(text, "FOREIGN KEY constraint failed")
}
