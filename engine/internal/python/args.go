package python

import (
	"slices"

	"coding-agent/engine/internal/plan"
	"coding-agent/engine/internal/sqltext"
)

func (w *functionWriter) arg(arg sqltext.Arg) string {
	param := arg.Value.Param
	switch arg.Kind {
	case sqltext.Absent:
		if param.Type.Nullable {
			return w.param(param) + " is None"
		}
		return "not " + w.param(param)
	case sqltext.Limit:
		return call("_row_limit", w.param(param))
	case sqltext.Size:
		return w.param(param)
	case sqltext.Skipped:
		return call("_rows_before", w.param(param), w.param(w.f.Limit))
	case sqltext.List:
		return call("_db_list", append([]string{w.orEmpty(param, "[]")}, w.converter(arg.Column, false)...)...)
	case sqltext.Pattern:
		before, after := w.SQL.Affixes(arg)
		if arg.IgnoreCase {
			return call("_any_case", quote(before), w.orEmpty(param, `""`), quote(after))
		}
		return call("_pattern", quote(before), w.orEmpty(param, `""`), quote(after))
	}
	expression := w.expression(arg.Column, arg.Value)
	if converter := w.converter(arg.Column, arg.Value.Type(arg.Column).Nullable); converter != nil {
		return call(converter[0], append([]string{expression}, converter[1:]...)...)
	}
	return expression
}

// orEmpty passes something for an optional parameter that is not given. The SQL does not look at it.
func (w *functionWriter) orEmpty(param *plan.Param, empty string) string {
	if param.Type.Nullable {
		return w.param(param) + " or " + empty
	}
	return w.param(param)
}

// holder names the variable that a value is, or is a field of.
func (w *functionWriter) holder(v plan.Value) string {
	if w.f.Kind == plan.CreateMany {
		return w.local("row")
	}
	return w.param(v.Param)
}

// expression spells a value in the column's Python type. It names no module or builtin, which a parameter could hide.
func (w *functionWriter) expression(c *plan.Column, v plan.Value) string {
	switch v.From {
	case plan.FromParam:
		return w.param(v.Param)
	case plan.FromRow:
		return w.holder(v) + "." + w.fields[c]
	case plan.Literal:
		if c.Type == plan.Time || c.Type == plan.Date {
			return call(scalarOf(c.Type).read, quote(v.Text))
		}
		return w.literal(plan.TypeOf(c), v.Text, "")
	case plan.NewUUID:
		made := "uuid4()"
		if c.Type != plan.UUID {
			made = "_new_id()"
		}
		if c.IsKey() && w.f.Kind != plan.CreateMany {
			return w.prepare("new_"+w.fields[c], made)
		}
		return made
	}
	now := w.prepare("now", "_now()")
	switch {
	case c.Type == plan.String:
		return now + `.strftime("%Y-%m-%dT%H:%M:%SZ")`
	case c.Type == plan.Int && c.Milliseconds:
		return "_as_int(" + now + ".timestamp() * 1000)"
	case c.Type == plan.Int:
		return "_as_int(" + now + ".timestamp())"
	case c.Type == plan.Date:
		return now + ".date()"
	}
	return now
}

// prepare returns a local variable that is given the value before the SQL runs.
func (w *functionWriter) prepare(name, value string) string {
	if statement := w.local(name) + " = " + value; !slices.Contains(w.setup, statement) {
		w.setup = append(w.setup, statement)
	}
	return w.local(name)
}
