package python

import (
	"slices"
	"strings"

	"coding-agent/engine/internal/describe"
	"coding-agent/engine/internal/plan"
	"coding-agent/engine/internal/sqltext"
)

// functionView is what a function's templates are given. Users' templates depend on it, so no field may go.
type functionView struct {
	moduleView
	writer                    *functionWriter
	Doc, Name, Params, Result string
	// Handle is the cursor or connection, and Param the first of the other parameters.
	Handle, Param string
	// Run holds the statements that run Main and leave its cursor in the local "result".
	Run string
	// Main, and the others where the dialect needs them, are the statements.
	Main                  queryView
	Count, Update, Lookup *queryView
	// RowChecks are the checks of a bulk insert, which speak of one row.
	RowChecks []string
	// Checkers take over the checks of a function that they would make too long.
	Checkers []checkerView
	Body     string

	// Reader turns a row into the result if WholeRow is set, and else one value.
	Reader             string
	WholeRow, Nullable bool
	// Key is the new row's key where the caller knows it.
	Key   string
	ByKey bool
	// Missing is the message of a NotFoundError or a NotImplementedError, quoted.
	Missing          string
	Scale, Places    int
	Decimal, Average bool
	Defects          map[string]bool
}

// Local returns the name of a local variable, changed if a parameter has it.
func (v *functionView) Local(name string) string { return v.writer.local(name) }

// queryView is some SQL as a literal, and its arguments as a list.
type queryView struct{ SQL, Args string }

// functionWriter spells the parts of one function.
type functionWriter struct {
	*renderer
	f      *plan.Function
	slots  []slot
	scope  scope
	locals map[string]string
	// setup holds the statements that come before the SQL.
	setup []string
}

func (r *renderer) writerFor(f *plan.Function) *functionWriter {
	w := &functionWriter{renderer: r, f: f, slots: slotsOf(f), locals: map[string]string{}}
	w.nameSlots()
	return w
}

func (w *functionWriter) local(name string) string {
	if w.locals[name] == "" {
		w.locals[name] = w.scope.claim(name, "_")
	}
	return w.locals[name]
}

// writeFunction moves the checks out of a function that is too long even when packed.
func (r *renderer) writeFunction(out *section, f *plan.Function) {
	text := compact(out.Text("python/function", r.writerFor(f).fill(out, false)))
	if longestBlock(text) > mostLines {
		text = compact(out.Text("python/function", r.writerFor(f).fill(out, true)))
	}
	out.add(text)
}

func (w *functionWriter) fill(out *section, apart bool) *functionView {
	f := w.f
	v := &functionView{
		moduleView: w.view, writer: w, Name: w.functions[f], Doc: w.doc(), Params: w.signature(), Result: w.result(), Handle: w.handle(),
		ByKey: f.ByKey, Defects: w.defects[f], Nullable: f.Result.Nullable, WholeRow: f.Result.Name == plan.Row || f.Result.Name == plan.Key,
	}
	if len(f.Params) > 0 {
		v.Param = w.param(f.Params[0])
	}
	statements := w.plantedStatements()
	switch f.Kind {
	case plan.Stub:
		v.Missing = quote(v.Name + " (" + describe.Printable(f.Requirements[0].ID) + ")")
	case plan.LoadConfig:
	default:
		if v.RowChecks, v.Checkers = w.checks(apart); f.Kind != plan.CreateMany {
			statements, v.RowChecks = append(statements, v.RowChecks...), nil
		}
		w.addQueries(v)
	}
	margin := indent
	if v.Defects[swallowedError] {
		margin += indent
	}
	v.Body = indented(margin, strings.Join(slices.Concat(statements, w.setup, []string{out.Text("python/"+f.Template(), v)}), "\n"))
	return v
}

func (w *functionWriter) addQueries(v *functionView) {
	f := w.f
	queries := w.SQL.Queries(f, w.style())
	if f.Kind == plan.CreateMany {
		marks := slices.Repeat([]string{w.style().Placeholder}, len(queries.Main.Args))
		queries.Main.Clauses = append(queries.Main.Clauses, call("", marks...))
	}
	v.Main, v.Count, v.Update, v.Lookup = *w.query(&queries.Main), w.query(queries.Count), w.query(queries.Update), w.query(queries.Lookup)
	v.Reader, v.Missing, v.Average = w.reader(f.Result), quote("there is no such "+f.Table.Singular()), f.Kind == plan.Average
	if f.Result.Name == plan.Decimal && (f.Kind == plan.Sum || f.Kind == plan.Average) {
		_, v.Places = f.Column.Digits()
		v.Decimal, v.Scale = true, f.Column.Scale
	}
	if f.Kind == plan.Create && !f.Table.Key[0].Serial || f.Kind == plan.Upsert && v.Lookup == nil {
		v.Key = w.knownKey()
	}
	if v.Defects[sqlInjection] {
		v.Run = w.injectedRun()
		return
	}
	runner := "_run"
	if f.Writes() {
		runner = "_write"
	}
	run := call(runner, v.Handle, w.local("sql"), v.Main.Args)
	if v.Key == "" && f.Kind != plan.Upsert {
		run = w.local("result") + " = " + run
	}
	v.Run = w.local("sql") + " = " + v.Main.SQL + "\n" + run
}

func (r *renderer) style() sqltext.Style {
	if r.SQL.Name == plan.SQLite {
		return sqltext.Style{Placeholder: "?"}
	}
	return sqltext.Style{Placeholder: "%s"}
}

func (w *functionWriter) query(statement *sqltext.Statement) *queryView {
	if statement == nil {
		return nil
	}
	args := make([]string, len(statement.Args))
	for i, arg := range statement.Args {
		args[i] = w.arg(arg)
	}
	return &queryView{quote(strings.Join(statement.Clauses, " ")), list(args)}
}

func (w *functionWriter) doc() string {
	f := w.f
	summary := describe.Function(f, w.param)
	if f.Kind == plan.Stub {
		summary = "this function " + summary
	}
	paragraphs := []string{sentence(summary)}
	switch {
	case mayFindNothing(f):
		paragraphs = append(paragraphs, "It returns None if there is none.")
	case f.ByKey && f.Writes():
		paragraphs = append(paragraphs, "It raises NotFoundError if there is none.")
	}
	for _, r := range f.Requirements {
		paragraphs = append(paragraphs, describe.Requirement(r))
	}
	return docstring(indent, paragraphs...)
}

// knownKey spells the key of a new row whose key the database does not make.
func (w *functionWriter) knownKey() string {
	t := w.f.Table
	parts := make([]string, len(t.Key))
	for i, c := range t.Key {
		value := plan.Value{From: plan.Literal}
		if a := w.f.Assigned(c); a != nil {
			value = a.Value
		} else {
			value.Text = *c.Default
		}
		if parts[i] = w.expression(c, value); value.Param != nil && w.needsReading(c) {
			parts[i] = call(w.reader(plan.TypeOf(c)), parts[i])
		}
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return call(w.tables[t].key, parts...)
}
