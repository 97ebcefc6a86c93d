package golang

import (
	"cmp"
	"go/token"
	"strings"

	"coding-agent/engine/internal/describe"
	"coding-agent/engine/internal/plan"
)

type enumView struct{ Doc, Name, Type, Constants string }

func (r *renderer) writeEntity(u *unit) {
	t, n := u.Table, r.tables[u.Table]
	view := struct {
		Doc, Name, Fields, Key, KeyFields, SchemaName string
		Enums                                         []enumView
		Schema                                        []string
	}{Name: n.row, Key: n.key, Fields: r.structFields(t.Columns), SchemaName: n.schema()}
	view.Doc = comment("", n.row+" is a row of the table "+t.Name+".", describe.FromSpec(t.Description))
	if n.key != "" {
		view.KeyFields = r.structFields(t.Key)
	}
	for _, c := range t.Columns {
		if len(c.Values) > 0 {
			view.Enums = append(view.Enums, r.enumView(c))
		}
	}
	schema, err := r.Schema(t)
	u.source.Fail(err)
	u.lateKeys = schema.Late
	for _, statement := range schema.Statements {
		view.Schema = append(view.Schema, schemaLiteral(statement))
	}
	u.source.write("go/entity", view)
}

func (r *renderer) structFields(columns []*plan.Column) string {
	lines := make([]alignedLine, len(columns))
	tags := make(scope, len(columns))
	for i, c := range columns {
		tag := "-"
		if !c.Secret && token.IsIdentifier(c.Field) {
			tag = tags.claim(c.Field, "_")
		} else if !c.Secret {
			tag = tags.claim(c.Name, "_")
		}
		lines[i].cells = [3]string{r.fields[c], r.goType(plan.TypeOf(c)), "`json:\"" + tag + "\"`"}
		if c.Description != "" {
			lines[i].comment = comment("\t", r.fields[c]+": "+describe.Sentence(c.Description))
		}
	}
	return align(lines)
}

func (r *renderer) enumView(c *plan.Column) enumView {
	enum := r.enums[c]
	lines := make([]alignedLine, len(c.Values))
	for i, value := range c.Values {
		lines[i].cells = [3]string{enum.values[i], enum.name, "= " + literal(c.Type, value)}
	}
	base, _ := scalarType(c.Type)
	return enumView{comment("", enum.name+" is a value of the column "+c.Table.Name+"."+c.Name+"."), enum.name, base, align(lines)}
}

func (r *renderer) writeScanner(f *file, t *plan.Table) {
	f.write("go/scanner", struct{ Name, Row, Targets string }{r.tables[t].scanner(), r.tables[t].row, r.scanTargets("row", t.Columns)})
}

func (r *renderer) scanTargets(variable string, columns []*plan.Column) string {
	targets := make([]string, len(columns))
	for i, c := range columns {
		targets[i] = scanTarget(variable+"."+r.fields[c], plan.TypeOf(c))
	}
	return strings.Join(targets, ", ")
}

// scanTarget returns what Scan needs to read a value of the type into a variable.
func scanTarget(variable string, t plan.Type) string {
	switch {
	case t.Name == plan.JSON:
		return "(*[]byte)(&" + variable + ")"
	case t.Name != plan.Time && t.Name != plan.Date:
		return "&" + variable
	case t.Nullable:
		return "dbNullTime{&" + variable + "}"
	}
	return "(*dbTime)(&" + variable + ")"
}

// title is the spec's title, or the module's name where it has none.
func (r *renderer) title() string { return cmp.Or(r.Title, r.Module) }
