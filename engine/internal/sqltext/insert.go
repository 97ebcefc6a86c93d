package sqltext

import (
	"slices"

	"coding-agent/engine/internal/plan"
)

func (d *Dialect) insertQueries(f *plan.Function, build func(func(*builder)) *Statement) Queries {
	t := f.Table
	// After an upsert, the key is that of the row that was there, unless the key is what found it.
	unknownKey := f.Kind == plan.Upsert && slices.ContainsFunc(t.Key, func(c *plan.Column) bool { return !slices.Contains(f.Conflict, c) })
	q := Queries{Returning: d.Name == plan.Postgres && f.Kind == plan.Create && t.Key[0].Serial}
	changed := slices.DeleteFunc(slices.Clone(f.Set), func(a plan.Assignment) bool { return a.OnlyNew })
	q.Main = *build(func(b *builder) {
		b.insert(f)
		if f.Kind == plan.Upsert && d.Name != plan.MySQL {
			b.onConflict(f.Conflict, changed)
		}
		if q.Returning {
			b.add("RETURNING " + b.name(t.Key[0]))
		}
	})
	if f.Kind != plan.Upsert {
		return q
	}
	sameRow := make([]plan.Condition, len(f.Conflict))
	for i, c := range f.Conflict {
		sameRow[i] = plan.Condition{Op: plan.Equal, Column: c, Value: f.Assigned(c).Value}
	}
	if d.Name == plan.MySQL && len(changed) > 0 {
		q.Update = build(func(b *builder) { b.change(t, changed, sameRow) })
	}
	if unknownKey || d.Name == plan.MySQL {
		q.Lookup = build(func(b *builder) { b.selectFrom(join(t.Key, ", ", b.selected), t, sameRow) })
	}
	return q
}

func (b *builder) insert(f *plan.Function) {
	into := "INSERT INTO " + b.Quote(f.Table.Name)
	if len(f.Set) == 0 {
		b.add(into + " " + b.noValues)
		return
	}
	b.add(into + " (" + join(f.Set, ", ", func(a plan.Assignment) string { return b.name(a.Column) }) + ")")
	values := join(f.Set, ", ", b.stored)
	if f.Kind == plan.CreateMany {
		b.add("VALUES")
	} else {
		b.add("VALUES (" + values + ")")
	}
}

func (b *builder) onConflict(conflict []*plan.Column, changed []plan.Assignment) {
	target := "ON CONFLICT (" + join(conflict, ", ", b.name) + ")"
	if len(changed) == 0 {
		b.add(target + " DO NOTHING")
		return
	}
	b.add(target + " DO UPDATE")
	b.add("SET " + join(changed, ", ", func(a plan.Assignment) string { return b.name(a.Column) + " = excluded." + b.name(a.Column) }))
}
