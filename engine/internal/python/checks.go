package python

import (
	"slices"
	"strconv"
	"strings"

	"coding-agent/engine/internal/plan"
)

// checkerView is a private function that holds some of another's checks.
type checkerView struct {
	Name, Params string
	Checks       []string
}

// checks spells each of the function's checks as a statement or, if they are to stand apart, as calls of checkers.
func (w *functionWriter) checks(apart bool) (statements []string, checkers []checkerView) {
	const perChecker = 10
	given := w.givenValues()
	if !apart {
		return append(w.expectations(given), w.spellChecks(w.f.Checks)...), nil
	}
	for rules := w.f.Checks; len(rules)+len(given) > 0; {
		some := rules[:min(len(rules), perChecker)]
		rules = rules[len(some):]
		var args []string
		pass := func(v plan.Value) {
			if name := w.holder(v); !slices.Contains(args, name) {
				args = append(args, name)
			}
		}
		for _, check := range some {
			pass(check.Value)
		}
		// A value's type is checked before its first rule. The last checker takes the values that have none.
		var now, later []plan.Assignment
		for _, g := range given {
			if len(rules) == 0 || slices.ContainsFunc(some, func(c plan.Check) bool {
				return c.Value == g.Value && (g.Column == nil || c.Column == g.Column)
			}) {
				now = append(now, g)
				pass(g.Value)
			} else {
				later = append(later, g)
			}
		}
		if given = later; w.f.Kind == plan.CreateMany {
			args = append(args, w.local("index"))
		}
		name := "_rules_" + strconv.Itoa(len(checkers)+1) + "_of_" + w.functions[w.f]
		checkers = append(checkers, checkerView{name, strings.Join(args, ": Any, ") + ": Any", append(w.expectations(now), w.spellChecks(some)...)})
		statements = append(statements, call(name, args...))
	}
	return statements, checkers
}

func (w *functionWriter) spellChecks(checks []plan.Check) []string {
	statements := make([]string, len(checks))
	for i, check := range checks {
		value, t := w.expression(check.Column, check.Value), check.Value.Type(check.Column)
		args := []string{w.passes(check, t, value), quote(check.Message)}
		if t.List {
			item := w.local("item")
			args[0] = "all(" + w.passes(check, t, item) + " for " + item + " in " + value + ")"
		}
		if t.Nullable && check.Rule != plan.NotNull {
			args[0] = value + " is None or " + args[0]
		}
		if w.f.Kind == plan.CreateMany {
			args = append(args, w.local("index"))
		}
		statements[i] = call("_check", args...)
	}
	return statements
}

func (w *functionWriter) passes(check plan.Check, t plan.Type, value string) string {
	switch check.Rule {
	case plan.NotNull:
		return value + " is not None"
	case plan.NotEmpty:
		if t.Name == plan.String || t.Name == plan.Enum || t.Name == plan.Bytes {
			return call("_length", value) + " > 0"
		}
		return value + " is not None"
	case plan.MinLength:
		return call("_length", value) + " >= " + check.Limit
	case plan.MaxLength:
		return call("_length", value) + " <= " + check.Limit
	case plan.OneOf:
		return w.isAllowed(check.Column, value)
	case plan.IsNumber, plan.FitsDigits:
		whole, fraction := check.Digits()
		return call("_decimal_fits", value, strconv.Itoa(whole), strconv.Itoa(fraction))
	case plan.ValidUUID:
		return call("_db_uuid", value) + " is not None"
	case plan.Finite:
		return call("_is_finite", value)
	case plan.ValidJSON:
		return call("_is_json", value)
	}
	operator := [...]string{plan.AtLeast: " >= ", plan.Above: " > ", plan.AtMost: " <= ", plan.Below: " < "}[check.Rule]
	if t.Name == plan.Decimal {
		return call("_as_decimal", value) + operator + plainLiteral(plan.Decimal, check.Limit)
	}
	return value + operator + check.Limit
}

func (w *functionWriter) isAllowed(c *plan.Column, value string) string {
	if enum := w.enums[c].name; enum != "" {
		return call("_is_member", value, enum)
	}
	allowed := make([]string, len(c.Values))
	for i, text := range c.Values {
		allowed[i] = w.expression(c, plan.Value{From: plan.Literal, Text: text})
	}
	return value + " in " + list(allowed)
}
