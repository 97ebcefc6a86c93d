package golang

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"coding-agent/engine/internal/plan"
	"coding-agent/engine/internal/sqltext"
)

func (w *functionWriter) args(args []sqltext.Arg) string {
	var out strings.Builder
	for _, arg := range args {
		out.WriteString(", ")
		out.WriteString(w.arg(arg))
	}
	return out.String()
}

func (w *functionWriter) arg(arg sqltext.Arg) string {
	param := arg.Value.Param
	switch arg.Kind {
	case sqltext.Absent:
		return w.param(param) + " == " + w.zero(param.Type)
	case sqltext.Limit:
		return "rowLimit(" + w.param(param) + ")"
	case sqltext.Size:
		return w.param(param)
	case sqltext.Skipped:
		return "rowsBefore(" + w.param(param) + ", " + w.param(w.f.Limit) + ")"
	case sqltext.List:
		if converted := toDatabase(arg.Column, "v", false); converted != "v" {
			return "jsonList(" + w.param(param) + ", func(v " + w.goType(element(param.Type)) + ") any { return " + converted + " })"
		}
		return "jsonList(" + w.param(param) + ", nil)"
	case sqltext.Pattern:
		return w.pattern(arg)
	}
	expression, nullable := w.expression(arg.Column, arg.Value), arg.Value.Type(arg.Column).Nullable
	if arg.Value.From == plan.NewUUID {
		return expression
	}
	return toDatabase(arg.Column, expression, nullable)
}

func (w *functionWriter) pattern(arg sqltext.Arg) string {
	text := w.param(arg.Value.Param)
	if arg.Value.Param.Type.Nullable {
		text = "textOrEmpty(" + text + ")"
	}
	if arg.IgnoreCase {
		text = "anyCase(" + text + ")"
	} else {
		text = "escapePattern(" + text + ")"
	}
	before, after := w.SQL.Affixes(arg)
	if before != "" {
		text = stringLiteral(before) + "+" + text
	}
	if after != "" {
		text += "+" + stringLiteral(after)
	}
	return text
}

// expression spells a value in the column's Go type.
func (w *functionWriter) expression(c *plan.Column, v plan.Value) string {
	switch {
	case v.From == plan.FromParam:
		return w.param(v.Param)
	case v.From == plan.FromRow:
		return cmp.Or(w.row, w.param(v.Param)) + "." + w.fields[c]
	case v.From == plan.Literal:
		return literal(c.Type, v.Text)
	case v.From == plan.NewUUID && c.IsKey() && w.f.Kind == plan.Create:
		w.prepare("newKey := newUUID()")
		return "newKey"
	case v.From == plan.NewUUID:
		return "newUUID()"
	}
	w.prepare("now := time.Now().UTC()")
	switch {
	case c.Type == plan.String:
		return "now.Format(time.RFC3339)"
	case c.Type == plan.Int && c.Milliseconds:
		return "now.UnixMilli()"
	case c.Type == plan.Int:
		return "now.Unix()"
	}
	return "now"
}

func (w *functionWriter) prepare(statement string) {
	if !slices.Contains(w.setup, statement) {
		w.setup = append(w.setup, statement)
	}
}

// toDatabase wraps a Go value so that every driver stores it the same way. A nil stays null.
func toDatabase(c *plan.Column, expression string, nullable bool) string {
	var converter string
	switch c.Type {
	case plan.Time:
		converter = "dbTime"
	case plan.Date:
		converter = "dbDate"
	case plan.UUID:
		converter = "dbUUID"
	case plan.JSON:
		return "dbJSON(" + expression + ")"
	case plan.Bytes:
		return "dbBytes(" + expression + ", " + strconv.FormatBool(nullable) + ")"
	case plan.Decimal:
		if !nullable {
			expression = "&" + expression
		}
		return "dbDecimal(" + expression + ", " + strconv.Itoa(c.Scale) + ")"
	default:
		return expression
	}
	if nullable {
		return "(*" + converter + ")(" + expression + ")"
	}
	return converter + "(" + expression + ")"
}
