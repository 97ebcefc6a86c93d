package python

import (
	"slices"

	"coding-agent/engine/internal/plan"
)

// expectation is a statement that refuses arguments of the wrong type.
type expectation struct {
	helper, kind  string
	names, values []string
}

// expectations spells the checks of type, which Go leaves to its compiler.
func (w *functionWriter) expectations(values []plan.Assignment) (statements []string) {
	var groups []expectation
	for _, given := range values {
		t := given.Value.Type(given.Column)
		wanted, name := expectation{helper: "_expect", kind: checkedKind(t)}, w.fields[given.Column]
		if t.List {
			wanted.helper = "_expect_each"
		}
		if given.Value.From == plan.FromParam {
			name, t.Nullable = w.param(given.Value.Param), w.admitsNone(given.Value.Param)
		}
		if t.Nullable {
			wanted.kind += " | None"
		}
		i := slices.IndexFunc(groups, func(g expectation) bool {
			return g.helper == wanted.helper && g.kind == wanted.kind && !slices.Contains(g.names, name)
		})
		if i < 0 {
			i, groups = len(groups), append(groups, wanted)
		}
		groups[i].names = append(groups[i].names, name)
		groups[i].values = append(groups[i].values, name+"="+w.expression(given.Column, given.Value))
	}
	for _, g := range groups {
		args := []string{quote(g.kind)}
		if w.f.Kind == plan.CreateMany {
			args = append(args, w.local("index"))
		}
		statements = append(statements, call(g.helper, append(args, g.values...)...))
	}
	return statements
}

// givenValues lists the parameters whose type needs a check, and then such fields of rows.
func (w *functionWriter) givenValues() []plan.Assignment {
	if w.defects[w.f][sqlInjection] { // a check would disarm it
		return nil
	}
	var given []plan.Assignment
	for _, param := range w.f.Params {
		given = append(given, plan.Assignment{Value: plan.Value{From: plan.FromParam, Param: param}})
	}
	add := func(c *plan.Column, v plan.Value) {
		if field := (plan.Assignment{Column: c, Value: v}); v.From == plan.FromRow && !slices.Contains(given, field) {
			given = append(given, field)
		}
	}
	for _, a := range w.f.Set {
		add(a.Column, a.Value)
	}
	for _, test := range w.f.Tests() {
		add(test.Column, test.Value)
	}
	return slices.DeleteFunc(given, func(g plan.Assignment) bool { return checkedKind(g.Value.Type(g.Column)) == "" })
}

// checkedKind is "" for a type whose own converter or rule looks at the value. A list of those must still be a list.
func checkedKind(t plan.Type) string {
	switch t.Name {
	case plan.Int, plan.Size, plan.Float, plan.Bool, plan.Bytes, plan.String, plan.Enum:
		return scalarOf(t.Name).annotation
	case plan.Decimal, plan.UUID, plan.Time, plan.Date:
		if t.List {
			return "object"
		}
	}
	return ""
}
