// Package describe says in English what a planned function does, for its doc comment.
package describe

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"coding-agent/engine/internal/plan"
)

// Namer spells a parameter as the generated code does.
type Namer func(*plan.Param) string

// Function returns a sentence that lacks only its subject: "returns the user whose id is userID".
// It leaves errors to the renderer, since each language has its own.
func Function(f *plan.Function, name Namer) string {
	i := slices.IndexFunc(f.Where, plan.Condition.SkipsDeleted)
	if i < 0 {
		return operation(f, name)
	}
	plain := *f
	plain.Where = slices.Delete(slices.Clone(f.Where), i, i+1)
	return operation(&plain, name) + ". Deleted rows do not count"
}

func operation(f *plan.Function, name Namer) string {
	t := f.Table
	switch f.Kind {
	case plan.Stub:
		return "is not implemented yet: " + f.Reason
	case plan.LoadConfig:
		return "reads the JSON file at " + name(f.Params[0]) + ", and the secrets in the environment"
	case plan.Create:
		return "adds a row to " + t.Name + " and returns its key"
	case plan.CreateMany:
		return "adds all the " + t.Plural() + " or none, and returns how many. It stores each field as given, zero or not, but for those that the store makes"
	case plan.Upsert:
		return "adds a row to " + t.Name + ", or updates the one with the same " + fields(f.Conflict) + ", and returns its key"
	case plan.Count:
		return "counts the " + t.Plural() + whose(f, name)
	case plan.Exists:
		return "reports whether there is any " + t.Singular() + whose(f, name)
	case plan.Sum, plan.Average:
		return "returns the " + string(f.Kind) + " of " + f.Column.Field + " over the " + t.Plural() + whose(f, name)
	case plan.Update, plan.Delete:
		return change(f, name)
	}
	return read(f, name)
}

func fields(columns []*plan.Column) string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Field
	}
	return plan.List(names, "and")
}

func change(f *plan.Function, name Namer) string {
	rows, result := "the "+f.Table.Plural()+whose(f, name), ", and returns how many"
	if f.ByKey {
		rows, result = "the "+f.Table.Singular()+whose(f, name), ""
	}
	switch {
	case f.Kind == plan.Delete && len(f.Set) > 0:
		return "marks as deleted " + rows + result
	case f.Kind == plan.Delete:
		return "removes " + rows + result
	}
	var set []string
	for _, a := range f.Set {
		switch {
		case a.Value.From == plan.Literal:
			set = append(set, a.Column.Field+" (to "+a.Value.Text+")")
		case a.Value.From == plan.Null:
			set = append(set, a.Column.Field+" (to null)")
		case a.Otherwise.From == plan.Unchanged:
			set = append(set, a.Column.Field+" (if given)")
		default:
			set = append(set, a.Column.Field)
		}
	}
	return "sets " + plan.List(set, "and") + " of " + rows + result
}

func read(f *plan.Function, name Namer) string {
	text := "returns the "
	if f.Column != nil {
		text += f.Column.Field + " of the "
	}
	switch {
	case f.Kind == plan.Get && len(f.Order) > 0:
		text += "first " + f.Table.Singular()
	case f.Kind == plan.Get:
		text += f.Table.Singular()
	case f.Top > 0:
		text += "first " + strconv.Itoa(f.Top) + " " + f.Table.Plural()
	default:
		text += f.Table.Plural()
	}
	text += whose(f, name)
	for i, order := range f.Order {
		if i == 0 {
			text += ", by " + order.Column.Field
		} else {
			text += ", then " + order.Column.Field
		}
		if order.Descending {
			text += " descending"
		}
	}
	if f.Page != nil {
		text += ". The first " + name(f.Page) + " is 1"
	}
	if f.Limit != nil {
		text += ". A " + name(f.Limit) + " of 0 means no limit"
	}
	return text
}

func whose(f *plan.Function, name Namer) string {
	if len(f.Where) == 0 {
		return ""
	}
	return " whose " + conditions(f.Where, " and ", name)
}

func conditions(list []plan.Condition, separator string, name Namer) string {
	parts := make([]string, len(list))
	for i, c := range list {
		if parts[i] = condition(c, name); len(list) > 1 && (len(c.Parts) > 1 || c.Op == plan.Through) {
			parts[i] = "(" + parts[i] + ")"
		}
	}
	return strings.Join(parts, separator)
}

func condition(c plan.Condition, name Namer) string {
	var text string
	switch c.Op {
	case plan.AllOf:
		text = conditions(c.Parts, " and ", name)
	case plan.AnyOf:
		text = conditions(c.Parts, " or ", name)
	case plan.Through:
		text = c.Column.Field + " matches a row of " + c.Inner.Table.Name + " whose " + conditions(c.Parts, " and ", name)
	default:
		text = test(c, name)
	}
	if c.Unless != nil {
		text += " (if " + name(c.Unless) + " is given)"
	}
	return text
}

func test(c plan.Condition, name Namer) string {
	verbs := [...][2]string{
		plan.Equal: {"is", "is not"}, plan.Less: {"is below", "is at least"}, plan.LessOrEqual: {"is at most", "is above"},
		plan.Greater: {"is above", "is at most"}, plan.GreaterOrEqual: {"is at least", "is below"},
		plan.In: {"is among", "is not among"}, plan.IsNull: {"is", "is not"}, plan.Contains: {"contains", "does not contain"},
		plan.StartsWith: {"starts with", "does not start with"}, plan.EndsWith: {"ends with", "does not end with"},
	}[c.Op]
	verb, operand := verbs[0], c.Value.Text
	if c.Not {
		verb = verbs[1]
	}
	if c.Column.Type == plan.Time || c.Column.Type == plan.Date {
		verb = strings.NewReplacer("below", "before", "above", "after", "at least", "not before", "at most", "not after").Replace(verb)
	}
	switch c.Value.From {
	case plan.Null:
		operand = "null"
	case plan.FromParam:
		operand = name(c.Value.Param)
	case plan.FromRow:
		operand = "that of " + name(c.Value.Param)
	}
	if operand == c.Column.Field && c.Op == plan.Equal {
		operand = "the one given"
	}
	if c.IgnoreCase {
		operand += " in any case"
	}
	return c.Column.Field + " " + verb + " " + operand
}

// Requirement cites a requirement in one sentence.
func Requirement(r *plan.Requirement) string {
	const longest = 400
	text := r.Text
	if r.Endpoint != nil {
		text = strings.TrimSpace(r.Endpoint.Method + " " + r.Endpoint.Path + " " + text)
	}
	if runes := []rune(text); len(runes) > longest {
		text = string(runes[:longest]) + "…"
	}
	if text == "" {
		return "Requirement " + r.ID + "."
	}
	return "Requirement " + r.ID + ": " + Sentence(text)
}

// FromSpec cites a description, if there is one.
func FromSpec(description string) string {
	if description == "" {
		return ""
	}
	return "From the spec: " + Sentence(description)
}

// Sentence ends the text with a full stop, unless it has one of some kind.
func Sentence(text string) string {
	if text == "" || strings.TrimRight(text, ".!?。！？；…") != text {
		return text
	}
	return text + "."
}

// Printable turns what could end a comment, or hide or reorder text on a screen, into spaces.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= ' ' && r <= '~' || unicode.IsGraphic(r) && !unicode.IsSpace(r) {
			return r
		}
		return ' '
	}, text)
}
