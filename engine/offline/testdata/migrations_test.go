package ferries

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	old "batch/old"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func connect(t *testing.T) *sql.DB {
	driver, dsn := map[string]string{"sqlite": "sqlite", "postgres": "pgx", "mysql": "mysql"}[dialect], os.Getenv("FERRIES_TEST_DSN")
	switch {
	case dialect == "sqlite":
		dsn = ":memory:?_pragma=foreign_keys(1)"
	case dialect == "mysql" && strings.Contains(dsn, "?"):
		dsn += "&multiStatements=true"
	case dialect == "mysql":
		dsn += "?multiStatements=true"
	}
	db := must(sql.Open(driver, dsn))
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { db.Close() })
	if ways, found := map[string][2]string{"postgres": {"SET search_path TO ", " CASCADE"}, "mysql": {"USE ", ""}}[dialect]; found {
		name := fmt.Sprintf("ferries_%d", os.Getpid())
		must(db.Exec("CREATE SCHEMA " + name + "; " + ways[0] + name))
		t.Cleanup(func() { must(db.Exec("DROP SCHEMA " + name + ways[1])) })
	}
	return db
}

func TestRowsAreReadWhole(t *testing.T) {
	ctx, db := t.Context(), connect(t)
	before, motto := old.New(db), "l'été 海"
	must(0, before.CreateSchema(ctx))
	pier := must(before.CreatePier(ctx, "North", time.Date(1999, 12, 31, 0, 0, 0, 0, time.UTC), 3))
	must(before.CreateFerry(ctx, pier, "12.5", "out", "7", []byte{0, 255}, &motto))
	must(before.CreateFerry(ctx, pier, "100", "moored", "-2", []byte{1}, nil))
	for _, file := range migrations {
		tx := must(db.Begin())
		must(tx.Exec(file))
		must(0, tx.Commit())
	}
	after := New(db)
	must(0, after.CreateSchema(ctx))
	got := must(json.Marshal([]any{
		must(after.ListPiers(ctx, 0, 0)), must(after.ListFerries(ctx, 0, 0)),
		must(after.GetFerryByFare(ctx, "12.50")).ID, must(after.CreateFerry(ctx, pier, "0.0001", "laid up", 1, []byte{2}, "new", 2)),
	}))
	const want = `[[{"id":1,"title":"North","lit":true,"opened":"1999-12-31T00:00:00Z"}],` +
		`[{"id":1,"pier_id":1,"fare":"12.5000","state":"out","deck":7,"badge":"AP8=","motto":"l'été 海","crew":2},` +
		`{"id":2,"pier_id":1,"fare":"100.0000","state":"moored","deck":-2,"badge":"AQ==","motto":"none","crew":2}],1,3]`
	if string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
