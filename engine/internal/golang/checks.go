package golang

import (
	"fmt"
	"strconv"
	"strings"

	"coding-agent/engine/internal/plan"
)

// checks spells each of the function's checks as a call that returns an error.
func (w *functionWriter) checks() []string {
	calls := make([]string, len(w.f.Checks))
	for i, check := range w.f.Checks {
		value, t := w.expression(check.Column, check.Value), check.Value.Type(check.Column)
		var test string
		switch {
		case check.Rule == plan.NotNull:
			test = value + " != nil"
		case t.List:
			test = "allPass(" + value + ", func(v " + w.goType(element(t)) + ") bool { return " + w.passes(check, t, "v") + " })"
		case isPointer(t):
			test = value + " == nil || " + w.passes(check, t, "*"+value)
		case t.Nullable:
			test = value + " == nil || " + w.passes(check, t, value)
		default:
			test = w.passes(check, t, value)
		}
		calls[i] = "checkRule(" + test + ", " + strconv.Quote(check.Message) + ")"
	}
	return calls
}

func (w *functionWriter) passes(check plan.Check, t plan.Type, value string) string {
	switch check.Rule {
	case plan.NotEmpty:
		return notEmpty(t, value)
	case plan.MinLength:
		return "utf8.RuneCountInString(" + value + ") >= " + check.Limit
	case plan.MaxLength:
		return "utf8.RuneCountInString(" + value + ") <= " + check.Limit
	case plan.OneOf:
		return "isOneOf(" + value + ", " + strings.Join(w.enums[check.Column].values, ", ") + ")"
	case plan.IsNumber, plan.FitsDigits:
		whole, fraction := check.Digits()
		return fmt.Sprintf("decimalFits(%s, %d, %d)", value, whole, fraction)
	case plan.ValidUUID:
		return "uuidSyntax.MatchString(" + value + ")"
	case plan.Finite:
		return "isFinite(" + value + ")"
	case plan.ValidJSON:
		return "json.Valid(" + value + ")"
	}
	operator := [...]string{plan.AtLeast: " >= ", plan.Above: " > ", plan.AtMost: " <= ", plan.Below: " < "}[check.Rule]
	if t.Name == plan.Decimal {
		return "compareDecimals(" + value + ", " + strconv.Quote(check.Limit) + ")" + operator + "0"
	}
	return value + operator + check.Limit
}

func notEmpty(t plan.Type, value string) string {
	switch t.Name {
	case plan.Time, plan.Date:
		return "!" + strings.TrimPrefix(value, "*") + ".IsZero()"
	case plan.Bytes:
		return "len(" + value + ") > 0"
	}
	return value + ` != ""`
}
