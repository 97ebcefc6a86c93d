package golang

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"coding-agent/engine/internal/plan"
)

// scalarType is the type table.
func scalarType(name string) (goType, zero string) {
	switch name {
	case plan.Int:
		return "int64", "0"
	case plan.Size:
		return "int", "0"
	case plan.Float:
		return "float64", "0"
	case plan.Decimal:
		return "Decimal", `""`
	case plan.Bool:
		return "bool", "false"
	case plan.Time, plan.Date:
		return "time.Time", "time.Time{}"
	case plan.JSON:
		return "json.RawMessage", "nil"
	case plan.Bytes:
		return "[]byte", "nil"
	case plan.Config:
		return "Config", "Config{}"
	case plan.Any:
		return "any", "nil"
	}
	return "string", `""`
}

// isPointer is false for a nullable slice, whose nil is null already.
func isPointer(t plan.Type) bool {
	return t.Nullable && !t.List && t.Name != plan.JSON && t.Name != plan.Bytes && t.Name != plan.Any
}

func element(t plan.Type) plan.Type {
	t.List, t.Nullable = false, false
	return t
}

// paramType differs from goType for a list: an optional one is nil, while a list of a nullable column holds pointers.
func (n *names) paramType(t plan.Type) string {
	t.Nullable = t.Nullable && !t.List
	return n.goType(t)
}

func (n *names) goType(t plan.Type) string {
	name, _ := scalarType(t.Name)
	switch {
	case t.Name == plan.Row:
		name = n.tables[t.Table].row
	case t.Name == plan.Key:
		name = n.tables[t.Table].key
	case t.Column != nil && len(t.Column.Values) > 0:
		name = n.enums[t.Column].name
	}
	if item := (plan.Type{Name: t.Name, Nullable: t.Nullable}); isPointer(item) {
		name = "*" + name
	}
	if t.List {
		name = "[]" + name
	}
	return name
}

func (n *names) zero(t plan.Type) string {
	switch {
	case t.List || t.Nullable:
		return "nil"
	case t.Name == plan.Row || t.Name == plan.Key:
		return n.goType(t) + "{}"
	}
	_, zero := scalarType(t.Name)
	return zero
}

// literal spells a scalar as a Go expression.
func literal(typeName, text string) string {
	switch typeName {
	case plan.Int, plan.Size, plan.Float, plan.Bool:
		return text
	case plan.Time, plan.Date:
		layout := plan.TimeLayout[:len(text)]
		t, _ := time.Parse(layout, text) // the plan made it canonical
		return fmt.Sprintf("time.Date(%d, %d, %d, %d, %d, %d, %d, time.UTC)", t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond())
	case plan.JSON:
		return "json.RawMessage(" + stringLiteral(text) + ")"
	case plan.Bytes:
		return "[]byte(" + stringLiteral(text) + ")"
	case plan.Any:
		if _, err := strconv.ParseInt(text, 10, 64); err == nil {
			return "int64(" + text + ")"
		}
		return "decodeJSON(" + stringLiteral(text) + ")"
	}
	return stringLiteral(text)
}

// stringLiteral uses backquotes where they save escapes.
func stringLiteral(text string) string {
	if strings.ContainsAny(text, `"\`) && isRaw(text, "") {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
}

// isRaw reports whether the text can stand in backquotes and be read as it is.
func isRaw(text, alsoAllowed string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return r == '`' || (r < ' ' || r > '~') && !strconv.IsPrint(r) && !strings.ContainsRune(alsoAllowed, r)
	})
}
