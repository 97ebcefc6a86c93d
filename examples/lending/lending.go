// Package lending stores the data of “Tool library” in PostgreSQL.
package lending

import (
	"context"
	"crypto/rand"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// The errors that this package wraps, for errors.Is.
var (
	ErrNotFound       = errors.New("not found")
	ErrInvalid        = errors.New("invalid")
	ErrConflict       = errors.New("conflict")
	ErrNotImplemented = errors.New("not implemented")
)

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
		schemaOfMember,
		schemaOfTool,
		schemaOfCategory,
		schemaOfLoan,
		schemaOfToolCategory,
	) {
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

// LateFee is not implemented yet: its name has no verb that the templates know.
//
// Requirement R16: Charge 50 cents a day, and 20.00 at most.
func LateFee(daysLate int64) (Decimal, error) {
	return "", fmt.Errorf("%s: %w", "LateFee (R16)", ErrNotImplemented)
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
			pattern.WriteString(regexp.QuoteMeta(string(r)))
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

func compareDecimals(a, b Decimal) int {
	x, _ := a.Rat()
	y, _ := b.Rat()
	return x.Cmp(y)
}

// dbDate is the day that a time shows in its own zone. It is read back as midnight UTC.
type dbDate time.Time

// Value implements driver.Valuer.
func (d dbDate) Value() (driver.Value, error) {
	return time.Time(d).Format(time.DateOnly), nil
}

// dbDecimal passes a decimal as the column holds it. What is nil or no number becomes NULL.
func dbDecimal(d *Decimal, places int) any {
	if d == nil || !decimalSyntax.MatchString(string(*d)) {
		return nil
	}
	return string(scaleDecimal(*d, places))
}

// dbNullTime reads a time that may be NULL.
type dbNullTime struct{ into **time.Time }

// Scan implements sql.Scanner.
func (t dbNullTime) Scan(src any) error {
	if src == nil {
		*t.into = nil
		return nil
	}
	*t.into = new(time.Time)
	return (*dbTime)(*t.into).Scan(src)
}

// dbTime is a time as the database holds it: in UTC, to the microsecond.
type dbTime time.Time

// Value implements driver.Valuer.
func (t dbTime) Value() (driver.Value, error) {
	return time.Time(t).UTC().Format("2006-01-02 15:04:05.000000") + "Z", nil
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

// dbUUID is a UUID in lower case. Other text becomes NULL, which matches no row.
type dbUUID string

// Value implements driver.Valuer.
func (u dbUUID) Value() (driver.Value, error) {
	if !uuidSyntax.MatchString(string(u)) {
		return nil, nil
	}
	return strings.ToLower(string(u)), nil
}

// decimalFits reports whether d is a number that needs no more digits before and after its point.
func decimalFits(d Decimal, before, after int) bool {
	digits := decimalSyntax.FindStringSubmatch(string(d))
	return digits != nil && len(digits[1]) <= before && len(digits[2]) <= after
}

// execCount runs a statement and returns how many rows it changed.
func execCount(ctx context.Context, db DBTX, stmt string, args ...any) (int64, error) {
	result, err := db.ExecContext(ctx, stmt, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// execOne runs a statement that should change one row.
func execOne(ctx context.Context, db DBTX, stmt string, args ...any) error {
	n, err := execCount(ctx, db, stmt, args...)
	if err == nil && n == 0 {
		return ErrNotFound
	}
	return err
}

// insertRows stores all the rows or none, in batches within the database's limit on parameters.
func insertRows[T any](ctx context.Context, s *Store, insert string, rows []T, values func(T) []any) (int64, error) {
	const mostParams, mostRows = 65535, 500
	if len(rows) == 0 {
		return 0, nil
	}
	size := min(mostRows, max(1, mostParams/len(values(rows[0]))))
	err := s.WithTx(ctx, func(tx *Store) error {
		for start := 0; start < len(rows); start += size {
			var args []any
			var tuples []string
			for _, row := range rows[start:min(start+size, len(rows))] {
				var marks []string
				for _, value := range values(row) {
					args = append(args, value)
					marks = append(marks, "$"+strconv.Itoa(len(args)))
				}
				tuples = append(tuples, "("+strings.Join(marks, ", ")+")")
			}
			if _, err := execCount(ctx, tx.db, insert+" "+strings.Join(tuples, ", "), args...); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return int64(len(rows)), nil
}

func isOneOf[T comparable](value T, allowed ...T) bool {
	return slices.Contains(allowed, value)
}

// newUUID returns a random (version 4) UUID.
func newUUID() string {
	var b [16]byte
	_, _ = rand.Read(b[:]) // never fails
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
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

// scaleDecimal gives a number its one spelling: the column's places, or more if it needs them.
func scaleDecimal(d Decimal, places int) Decimal {
	number, _ := d.Rat()
	needed, _ := number.FloatPrec()
	return Decimal(number.FloatString(max(needed, places)))
}

// sumDecimals adds up rows of a decimal and a count, exactly.
func sumDecimals(ctx context.Context, db DBTX, stmt string, args ...any) (total *big.Rat, count int64, err error) {
	total = new(big.Rat)
	_, err = queryRows(ctx, db, func(src rowScanner) (done struct{}, err error) {
		var d Decimal
		var n int64
		if err := src.Scan(&d, &n); err != nil {
			return done, err
		}
		number, ok := d.Rat()
		if !ok {
			return done, fmt.Errorf("%q is no decimal", d)
		}
		total, count = total.Add(total, number), count+n
		return done, nil
	}, stmt, args...)
	return total, count, err
}

func textOrEmpty(text *string) string {
	if text == nil {
		return ""
	}
	return *text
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

// isConflict recognises a broken unique rule or foreign key, whatever the driver.
func isConflict(err error) bool {
	var coded interface{ SQLState() string }
	return errors.As(err, &coded) && slices.Contains([]string{"23001", "23503", "23505"}, coded.SQLState())
}

var uuidSyntax = regexp.MustCompile(`^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)
