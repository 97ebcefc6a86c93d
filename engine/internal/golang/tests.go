package golang

import (
	"fmt"
	"slices"
	"strings"

	"coding-agent/engine/internal/describe"
	"coding-agent/engine/internal/plan"
	"coding-agent/engine/internal/trial"
)

// callView is one call in a test. Want and WantJSON are empty where the result is not compared.
type callView struct{ Assign, Call, Error, Want, WantJSON string }

func (r *renderer) writeTests(u *unit) {
	if r.suite == nil {
		return
	}
	if u.table != nil {
		r.writeSamples(u)
	}
	for _, f := range u.functions {
		switch f.Kind {
		case plan.Stub:
		case plan.LoadConfig:
			u.test.write("go/test/load_config", struct {
				Name, Function, EnvPrefix string
			}{r.tests[f], r.functions[f], r.EnvPrefix()})
		default:
			r.writeCase(&u.test, f)
		}
	}
}

// writeSamples prints a table's sample rows, the means to store and read them, and a test of that round trip.
func (r *renderer) writeSamples(u *unit) {
	t, n := u.table, r.tables[u.table]
	seeder, dump := r.writerFor(trial.Seeder(t)), trial.Dump(t)
	seeder.row = "row"
	insert, list := r.dialect.Queries(seeder.f, r.style(false)), r.dialect.Queries(dump, r.style(false))
	view := struct {
		Test, Row, Samples, Seeder, Dumper, Scanner, InKeyOrder string
		Rows, Seeds                                             []string
		Insert, Select                                          *queryView
	}{
		Test: r.roundTrips[t], Row: n.row, Samples: n.samples(), Seeder: n.seeder(), Dumper: n.dumper(), Scanner: n.scanner(),
		Insert: seeder.query(&insert.Main), Select: seeder.query(&list.Main), Seeds: r.seedCalls(r.suite.SeedsOf(t)),
	}
	for _, row := range r.suite.Samples[t] {
		view.Rows = append(view.Rows, r.rowFields(t.Columns, row))
	}
	view.InKeyOrder = r.datum(r.suite.InKeyOrder(t), plan.Type{Name: plan.Row, Table: t, List: true})
	u.test.write("go/test/samples", view)
}

func (r *renderer) seedCalls(seeds []trial.Seed) []string {
	var calls []string
	for _, seed := range seeds {
		if seed.Rows > 0 {
			calls = append(calls, fmt.Sprintf("%s(t, s, %d)", r.tables[seed.Table].seeder(), seed.Rows))
		}
	}
	return calls
}

func (r *renderer) writeCase(out *file, f *plan.Function) {
	c := r.suite.Case(f)
	view := struct {
		Name, Dumper, Row string
		Seeds, Made       []string
		Calls             []callView
		After             []string
	}{Name: r.tests[f], Seeds: r.seedCalls(c.Seeds), Calls: r.callViews(c.Calls), Row: r.tables[f.Table].row}
	if f.Writes() {
		view.Dumper = r.tables[f.Table].dumper()
	}
	for _, row := range c.After {
		view.After = append(view.After, r.item(plan.Datum{Items: row}, plan.Type{Name: plan.Row, Table: f.Table}))
	}
	for _, cell := range c.Made {
		field := r.fields[cell.Column]
		view.Made = append(view.Made, fmt.Sprintf("&stored[%d].%s, %s[%d].%s", cell.Row, field, r.tables[f.Table].samples(), min(cell.Row, len(r.suite.Samples[f.Table])-1), field))
	}
	out.write("go/test/function", view)
}

func (r *renderer) writeExamples(out *file) {
	for _, requirement := range r.Requirements {
		if r.suite == nil || len(requirement.Calls) == 0 {
			continue
		}
		name := r.examples[requirement]
		out.write("go/test/examples", struct {
			Doc, Name string
			Store     bool
			Calls     []callView
		}{
			comment("", name+" runs the spec's examples.", describe.Requirement(requirement)), name,
			slices.ContainsFunc(requirement.Calls, func(call plan.Call) bool { return call.Function.UsesStore }), r.callViews(requirement.Calls),
		})
	}
}

func (r *renderer) callViews(calls []plan.Call) []callView {
	views := make([]callView, len(calls))
	for i, call := range calls {
		f, v := call.Function, &views[i]
		var args []string
		if v.Call = r.functions[f]; f.UsesStore {
			v.Call, args = "s."+v.Call, []string{"context.Background()"}
		}
		for j, arg := range call.Args {
			t := f.Params[j].Type
			t.Nullable = t.Nullable && !t.List
			args = append(args, r.datum(arg, t))
		}
		v.Call += "(" + strings.Join(args, ", ") + ")"
		v.Error = map[plan.Failure]string{
			plan.NoFailure: "nil", plan.AnyFailure: "errAnyFailure", plan.NotFound: "ErrNotFound", plan.Invalid: "ErrInvalid", plan.Conflict: "ErrConflict",
		}[call.Fails]
		switch v.Assign = "got, err"; {
		case f.Result.Name == "":
			v.Assign = "err"
		case call.Want != nil:
			v.Want = r.datum(*call.Want, f.Result)
		case call.WantJSON != "":
			v.WantJSON = stringLiteral(call.WantJSON)
		default:
			v.Assign = "_, err"
		}
	}
	return views
}

// datum spells a value of any type.
func (r *renderer) datum(d plan.Datum, t plan.Type) string {
	switch {
	case d.Null:
		return "nil"
	case t.List:
		itemType := t
		itemType.List = false
		items := make([]string, len(d.Items))
		for i, item := range d.Items {
			items[i] = r.item(item, itemType)
		}
		return r.goType(t) + "{" + strings.Join(items, ", ") + "}"
	case isPointer(t):
		return "pointerTo[" + r.goType(element(t)) + "](" + r.datum(d, element(t)) + ")"
	case t.Name == plan.Key:
		return r.goType(t) + r.rowFields(t.Table.Key, d.Items)
	case t.Name != plan.Row:
		return literal(t.Name, d.Text)
	}
	if i := slices.IndexFunc(r.suite.Samples[t.Table], trial.Row(d.Items).Equal); i >= 0 {
		return fmt.Sprintf("%s[%d]", r.tables[t.Table].samples(), i)
	}
	return r.goType(t) + r.rowFields(t.Table.Columns, d.Items)
}

// item spells a value inside a slice literal, where gofmt -s drops a struct's type.
func (r *renderer) item(d plan.Datum, t plan.Type) string {
	text := r.datum(d, t)
	if rest, isLiteral := strings.CutPrefix(text, r.goType(t)+"{"); isLiteral {
		return "{" + rest
	}
	return text
}

func (r *renderer) rowFields(columns []*plan.Column, values []plan.Datum) string {
	var fields []string
	for i, c := range columns {
		if !values[i].Null {
			fields = append(fields, r.fields[c]+": "+r.datum(values[i], plan.TypeOf(c)))
		}
	}
	return "{" + strings.Join(fields, ", ") + "}"
}
