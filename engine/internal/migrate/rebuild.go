package migrate

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

const foreignKeysAreOn = "(SELECT foreign_keys FROM pragma_foreign_keys)"

// rebuild saves the rows of SQLite tables, makes the tables anew, and puts the rows back.
//
// SQLite's manual turns foreign keys off for this, which cannot be done inside golang-migrate's
// transaction. Where they are on, DROP TABLE runs the ON DELETE rules of other tables, so the
// rows that those rules reach are saved and put back too.
func (w *writer) rebuild(pairs []*pair) {
	var list []table
	for _, p := range pairs {
		list = append(list, p.new)
		w.refuseStrangers(p)
	}
	reached := w.reachedByDeleting(list)
	w.refuseStrangeReferrers(append(slices.Sorted(maps.Keys(byName(list))), reached...))
	for _, name := range reached {
		w.add("CREATE TEMP TABLE %s AS SELECT * FROM %s WHERE %s", w.saved(name), w.Quote(name), foreignKeysAreOn)
	}
	for _, p := range pairs {
		w.add("CREATE TEMP TABLE %s AS SELECT * FROM %s", w.saved(p.new.Name), w.Quote(p.new.Name))
	}
	numbered := w.stillNumbered(pairs)
	if len(numbered) > 0 { // so that the key of a deleted row is not given out again
		w.add(`CREATE TEMP TABLE "last numbers" AS SELECT * FROM sqlite_sequence WHERE name IN (%s)`, texts(numbered))
	}
	for _, t := range slices.Backward(list) {
		w.add("DROP TABLE %s", w.Quote(t.Name))
	}
	w.create(list)
	if len(numbered) > 0 {
		w.add(`INSERT INTO sqlite_sequence SELECT * FROM "last numbers"`)
		w.add(`DROP TABLE "last numbers"`)
	}
	for _, name := range reached {
		w.add("DELETE FROM %s WHERE %s", w.Quote(name), foreignKeysAreOn)
	}
	for _, p := range pairs {
		w.restore(p)
	}
	for _, name := range reached {
		w.add("INSERT INTO %s SELECT * FROM %s", w.Quote(name), w.saved(name))
		w.add("DROP TABLE %s", w.saved(name))
	}
}

// saved names a table's copy. No name from a spec has a space.
func (w *writer) saved(name string) string { return w.Quote("saved " + name) }

func texts(names []string) string { return "'" + strings.Join(names, "', '") + "'" }

func (w *writer) stillNumbered(pairs []*pair) (names []string) {
	for _, p := range pairs {
		if key, _ := columnOf(p.new, p.new.PrimaryKey[0]); key.Serial && p.source[key.Name].Serial {
			names = append(names, p.new.Name)
		}
	}
	return names
}

func (w *writer) restore(p *pair) {
	var names, values []string
	for _, now := range p.new.Columns {
		was, existed := p.source[now.Name]
		// Without its table, SQLite would take the name of a missing column for a text.
		value := sqliteConversion("saved."+w.Quote(now.Name), was, now)
		switch {
		case !existed && !needsFilling(now):
			continue
		case !existed:
			value = w.filler(now)
		case was.Nullable && !now.Nullable:
			value = fmt.Sprintf("COALESCE(%s, %s)", value, w.filler(now))
		}
		names, values = append(names, now.Name), append(values, value)
	}
	if len(names) == 0 { // each row stays, with nothing of its own
		names, values = p.new.PrimaryKey[:1], []string{null}
	}
	w.add("INSERT INTO %s (%s)\n\tSELECT %s FROM %s AS saved", w.Quote(p.new.Name), w.quoteAll(names), strings.Join(values, ", "), w.saved(p.new.Name))
	w.add("DROP TABLE %s", w.saved(p.new.Name))
}

// reachedByDeleting returns the other tables that ON DELETE rules change when these are emptied.
func (w *writer) reachedByDeleting(list []table) []string {
	dependants := map[string][]string{}
	note := func(name string, columns []column, old bool) {
		for _, col := range columns {
			ref := col.References
			if old {
				ref = w.follow(ref)
			}
			if ref != nil && ref.OnDelete != "" {
				dependants[ref.Table] = append(dependants[ref.Table], name)
			}
		}
	}
	for _, p := range w.pairs {
		note(p.new.Name, p.old.Columns, true)
		note(p.new.Name, p.new.Columns, false)
	}
	for _, t := range w.added {
		note(t.Name, t.Columns, false)
	}
	for _, t := range w.dropped {
		note(t.Name, t.Columns, true)
	}
	var queue []string
	for _, t := range list {
		queue = append(queue, t.Name)
	}
	for i := 0; i < len(queue); i++ {
		for _, name := range dependants[queue[i]] {
			if !slices.Contains(queue, name) {
				queue = append(queue, name)
			}
		}
	}
	return queue[len(list):]
}

// refuseStrangers stops a rebuild that would lose what the user's own migrations added to
// the table, or convert a column whose change of type was held and never run.
func (w *writer) refuseStrangers(p *pair) {
	var columns, indexes []string
	for _, was := range p.old.Columns {
		if name := p.newName[was.Name]; name != "" {
			was.Name = name
		}
		declared := w.ColumnType(p.old, was)
		if was.Serial {
			declared = "INTEGER"
		}
		columns = append(columns, was.Name+" "+declared)
	}
	for _, x := range p.new.Indexes {
		indexes = append(indexes, x.Name)
	}
	w.guard(p.new.Name+" has a column, type, index or trigger that the spec lacks: add it to this migration, and delete this guard",
		fmt.Sprintf("SELECT 1 FROM pragma_table_xinfo('%[1]s') WHERE name || ' ' || upper(type) NOT IN (%s)\n"+
			"\tUNION SELECT 1 FROM sqlite_master WHERE tbl_name = '%[1]s' COLLATE NOCASE AND type <> 'table' AND sql IS NOT NULL AND name NOT IN (%[3]s)",
			p.new.Name, texts(columns), texts(indexes)))
}

// refuseStrangeReferrers stops a rebuild whose deletions would reach the user's own tables or triggers.
func (w *writer) refuseStrangeReferrers(emptied []string) {
	w.guard("a table or trigger that the spec lacks would act on the rebuilt rows: run this migration with foreign keys off",
		fmt.Sprintf("SELECT 1 FROM sqlite_master AS m LEFT JOIN pragma_foreign_key_list(m.name) AS k WHERE %s AND (\n"+
			"\tm.type = 'trigger' AND m.tbl_name COLLATE NOCASE IN (%[2]s)\n"+
			"\tOR k.on_delete <> 'NO ACTION' AND k.\"table\" COLLATE NOCASE IN (%[2]s) AND m.name NOT IN (%[2]s))", foreignKeysAreOn, texts(emptied)))
}
