package python

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"coding-agent/engine/internal/plan"
)

// scalar is a row of the type table: the annotation, and the helpers that read a value from the database and spell one for it.
type scalar struct{ annotation, read, write string }

func scalarOf(name string) scalar {
	switch name {
	case plan.Int, plan.Size:
		return scalar{"int", "_as_int", ""}
	case plan.Float:
		return scalar{"float", "_as_float", ""}
	case plan.Decimal:
		return scalar{"Decimal", "_as_decimal", "_db_decimal"}
	case plan.Bool:
		return scalar{"bool", "_as_bool", ""}
	case plan.Time:
		return scalar{"dt.datetime", "_as_time", "_db_time"}
	case plan.Date:
		return scalar{"dt.date", "_as_date", "_db_date"}
	case plan.UUID:
		return scalar{"UUID", "_as_uuid", "_db_uuid"}
	case plan.JSON, plan.Any:
		return scalar{"Any", "_as_json", "_db_json"}
	case plan.Bytes:
		return scalar{"bytes", "_as_bytes", ""}
	case plan.Config:
		return scalar{"Config", "", ""}
	}
	return scalar{"str", "_as_text", ""}
}

// scalarType spells a type with no list or None.
func (n *names) scalarType(t plan.Type) string {
	switch {
	case t.Name == plan.Row:
		return n.tables[t.Table].row
	case t.Name == plan.Key:
		return n.tables[t.Table].key
	case n.enums[t.Column].name != "":
		return n.enums[t.Column].name
	}
	return scalarOf(t.Name).annotation
}

func orNone(annotation string, nullable bool) string {
	if nullable && annotation != "Any" {
		return annotation + " | None"
	}
	return annotation
}

// reader names what turns a value or a row from the database into the type.
func (n *names) reader(t plan.Type) string {
	switch {
	case t.Name == plan.Row:
		return n.tables[t.Table].reader
	case t.Name == plan.Key:
		return n.tables[t.Table].keyReader
	case n.enums[t.Column].name != "":
		return n.enums[t.Column].name
	}
	return scalarOf(t.Name).read
}

// needsReading is false where every driver returns the right type already.
func (n *names) needsReading(c *plan.Column) bool {
	return n.enums[c].name != "" || !slices.Contains([]string{plan.String, plan.Enum, plan.Int, plan.Float}, c.Type)
}

// converter returns the helper that makes every driver store the column's values the same way, and its further arguments.
func (n *names) converter(c *plan.Column, nullable bool) []string {
	write := scalarOf(c.Type).write
	switch {
	case n.enums[c].name != "" || c.Type == plan.Enum:
		return []string{"_db_enum"}
	case c.Type == plan.Decimal:
		return []string{write, strconv.Itoa(c.Scale)}
	case c.Type == plan.JSON:
		return []string{write, boolean(nullable)}
	case write == "":
		return nil
	}
	return []string{write}
}

func boolean(value bool) string {
	if value {
		return "True"
	}
	return "False"
}

// literal spells a scalar. The prefix goes before the module's own names.
func (n *names) literal(t plan.Type, text, prefix string) string {
	if enum := n.enums[t.Column]; enum.name != "" {
		if i := slices.Index(t.Column.Values, text); i >= 0 {
			return prefix + enum.name + "." + enum.members[i]
		}
	}
	return plainLiteral(t.Name, text)
}

func plainLiteral(typeName, text string) string {
	switch typeName {
	case plan.Int, plan.Size:
		return text
	case plan.Float:
		if !strings.Contains(text, ".") {
			text += ".0"
		}
		return text
	case plan.Bool:
		return boolean(text == "true")
	case plan.Decimal:
		if _, err := strconv.ParseInt(text, 10, 64); err == nil {
			return call("Decimal", text)
		}
		return call("Decimal", quote(text))
	case plan.UUID:
		return call("UUID", quote(text))
	case plan.Date:
		t, _ := time.Parse(plan.DateLayout, text) // the plan made it canonical
		return fmt.Sprintf("dt.date(%d, %d, %d)", t.Year(), t.Month(), t.Day())
	case plan.Time:
		t, _ := time.Parse(plan.TimeLayout[:len(text)], text)
		return fmt.Sprintf("dt.datetime(%d, %d, %d, %d, %d, %d, %d, _UTC)", t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond()/1000)
	case plan.JSON, plan.Any:
		return jsonLiteral(text)
	case plan.Bytes:
		return quoteBytes(text)
	}
	return quote(text)
}

// jsonLiteral spells a scalar as itself, so that it can be a parameter's default.
func jsonLiteral(text string) string {
	var value any
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // the plan has checked it
	switch value := value.(type) {
	case nil:
		return "None"
	case bool:
		return boolean(value)
	case string:
		return quote(value)
	case json.Number:
		return strings.Replace(strings.ToLower(string(value)), "e+", "e", 1)
	}
	return call("json.loads", quote(text))
}
