package sqltext

import (
	"fmt"
	"strings"

	"coding-agent/engine/internal/plan"
)

func (b *builder) where(conditions []plan.Condition) {
	keyword := "WHERE "
	for _, c := range conditions {
		b.add(keyword + b.condition(c, len(conditions) > 1))
		keyword = "AND "
	}
}

// condition prints a test. Enclosed asks for brackets around one whose top is an OR.
func (b *builder) condition(c plan.Condition, enclosed bool) string {
	var text string
	switch {
	case c.Unless != nil:
		absent := b.placeholder(Arg{Kind: Absent, Value: plan.Value{From: plan.FromParam, Param: c.Unless}})
		c.Unless = nil
		text = absent + " OR " + b.condition(c, false)
	case (c.Op == plan.AnyOf || c.Op == plan.AllOf) && len(c.Parts) == 1:
		return b.condition(c.Parts[0], enclosed)
	case c.Op == plan.AnyOf:
		text = join(c.Parts, " OR ", func(part plan.Condition) string {
			if part.Op == plan.AllOf && len(part.Parts) > 1 {
				return "(" + b.condition(part, false) + ")"
			}
			return b.condition(part, false)
		})
	case c.Op == plan.AllOf:
		return b.all(c.Parts)
	case c.Op == plan.Through:
		return fmt.Sprintf("%s IN (SELECT %s FROM %s WHERE %s)", b.name(c.Column), b.name(c.Inner), b.Quote(c.Inner.Table.Name), b.all(c.Parts))
	default:
		return b.test(c)
	}
	if enclosed {
		return "(" + text + ")"
	}
	return text
}

func (b *builder) all(conditions []plan.Condition) string {
	return join(conditions, " AND ", func(c plan.Condition) string { return b.condition(c, true) })
}

func (b *builder) test(c plan.Condition) string {
	name, not := b.name(c.Column), ""
	if c.Not {
		not = "NOT "
	}
	switch {
	case c.Op == plan.IsNull:
		return name + " IS " + not + "NULL"
	case c.Op == plan.In:
		text := name + " " + not + "IN (" + b.listed(c) + ")"
		if c.Not && c.Column.Nullable { // NOT IN an empty list holds even of null
			return name + " IS NOT NULL AND " + text
		}
		return text
	case c.Op.Matches() || c.IgnoreCase:
		if c.Not {
			return "NOT (" + b.match(c) + ")"
		}
		return b.match(c)
	}
	operators := [...][2]string{
		plan.Equal: {" = ", " <> "}, plan.Less: {" < ", " >= "}, plan.LessOrEqual: {" <= ", " > "},
		plan.Greater: {" > ", " <= "}, plan.GreaterOrEqual: {" >= ", " < "},
	}[c.Op]
	operator, value := operators[0], b.value(c.Column, c.Value, false)
	if c.Not {
		operator = operators[1]
	}
	if b.Name == plan.MySQL && c.Column.Type == plan.Decimal { // which would compare text with it as floats
		value = "CAST(" + value + " AS " + exactDecimal(c.Column) + ")"
	}
	if c.Op.Orders() {
		name, value = b.ordered(c.Column.Type, name), b.ordered(c.Column.Type, value)
	}
	return name + operator + value
}

// listed passes a list as one JSON array, so that the SQL is constant and the list may be of any length.
func (b *builder) listed(c plan.Condition) string {
	valueType := b.types[c.Column.Type]
	switch {
	case b.Name != plan.MySQL:
	case c.Column.Type == plan.Decimal:
		valueType = exactDecimal(c.Column)
	case c.Column.Type == plan.String || c.Column.Type == plan.Enum || c.Column.Type == plan.UUID:
		valueType += " CHARSET utf8mb4" + mysqlCollation
	}
	return fmt.Sprintf(b.list, b.placeholder(Arg{Kind: List, Value: c.Value, Column: c.Column}), valueType)
}

// match ignores case through a pattern that lists each letter's forms, since LIKE and LOWER fold differently in each database.
func (b *builder) match(c plan.Condition) string {
	if b.style.Inject && splices(c.Column, c.Value) {
		return b.splicedMatch(c)
	}
	format := b.like
	if c.IgnoreCase {
		format = b.anyCase
	}
	return b.name(c.Column) + " " + fmt.Sprintf(format, b.placeholder(Arg{Kind: Pattern, Value: c.Value, Column: c.Column, Op: c.Op, IgnoreCase: c.IgnoreCase}))
}

// Affixes returns what goes before and after the escaped text in the pattern for an argument.
func (d *Dialect) Affixes(arg Arg) (before, after string) {
	open, start, end := d.Wildcard, "", ""
	if arg.IgnoreCase && d.AnyCaseStart != "" {
		open, start, end = "", d.AnyCaseStart, d.AnyCaseEnd
	}
	switch arg.Op {
	case plan.Contains:
		return open, open
	case plan.StartsWith:
		return start, open
	case plan.EndsWith:
		return open, end
	}
	return start, end
}

// splicedMatch is the match as a careless programmer writes it.
func (b *builder) splicedMatch(c plan.Condition) string {
	b.Spliced = append(b.Spliced, Arg{Value: c.Value, Column: c.Column})
	name, operator := b.name(c.Column), " LIKE "
	before, after := b.Affixes(Arg{Op: c.Op})
	switch {
	case b.Name == plan.SQLite && !c.IgnoreCase:
		return name + " GLOB '" + before + "%s" + after + "'"
	case b.Name == plan.Postgres && c.IgnoreCase:
		operator = " ILIKE "
	case b.Name == plan.MySQL && c.IgnoreCase:
		name = "CONVERT(" + name + " USING utf8mb4) COLLATE utf8mb4_general_ci"
	}
	percent := "%%"
	if b.style.Placeholder == "%s" {
		percent = "%%%%"
	}
	return name + operator + "'" + strings.Repeat(percent, len(before)) + "%s" + strings.Repeat(percent, len(after)) + "'"
}
