package plan

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"coding-agent/engine/internal/about"
	"coding-agent/protocol"
	"coding-agent/spec"
)

// The layouts of a time and a date in literals. Times are in UTC, and of one width so that they sort as text.
const (
	TimeLayout = "2006-01-02 15:04:05.000000"
	DateLayout = "2006-01-02"
)

// applyRules copies a field's rules to its column, and asks about those that do not fit its type.
func (p *planner) applyRules(c *Column) {
	f := c.source
	if c.Type == Decimal && f.Precision > 0 {
		const mostDigits = WholeDigits + FractionDigits
		if c.Precision, c.Scale = f.Precision, f.Scale; c.Scale > min(c.Precision, FractionDigits) || c.Precision > mostDigits || c.Scale < 0 {
			c.Precision, c.Scale = 0, 0
			p.dropRule(c, "precision", fmt.Sprintf("at most %d digits are supported, %d of them after the point", mostDigits, FractionDigits))
		}
	}
	p.applyEnum(c)
	if c.Type == String {
		if c.MinLength, c.MaxLength = f.MinLength, f.MaxLength; c.MaxLength > 0 && c.MinLength > c.MaxLength {
			c.MinLength, c.MaxLength = 0, 0
			p.dropRule(c, "length", "its minimum is above its maximum")
		} else if c.MinLength > math.MaxUint16 {
			c.MinLength = 0
			p.dropRule(c, "minimum length", "it is too large to be meant")
		}
	} else if c.is(Bytes, JSON) && f.MaxLength > 0 {
		p.dropRule(c, "length", "only the length of text is checked")
	}
	p.applyBounds(c)
	p.applyDefault(c)
	allowsEmpty := c.Default != nil && *c.Default == ""
	c.Required = (f.Required || f.PrimaryKey) && !c.Nullable && !allowsEmpty && c.is(String, Bytes, Time, Date)
}

func (p *planner) dropRule(c *Column, rule, reason string) {
	p.Note(protocol.Question, c.subject()+" "+rule, c.Pos, fmt.Sprintf("The %s of %s is left out: %s.", rule, c.subject(), reason), "Correct the rule or the field's type.")
}

func (p *planner) applyEnum(c *Column) {
	stated := c.source.Enum
	if len(stated) == 0 {
		if c.Type == Enum {
			c.Type = String
			if c.Link == nil {
				p.Note(protocol.Question, about.Values.Of(c.subject()), c.Pos, fmt.Sprintf("%s is an enum with no values, so any text is accepted.", c.subject()), "List them, as in `enum(free, out)`.")
			}
		}
		return
	}
	coded := !slices.ContainsFunc(stated, func(v spec.EnumValue) bool {
		_, err := strconv.ParseInt(v.Value, 10, 64)
		return err != nil
	})
	switch {
	case coded && c.is(Int, Enum):
		c.Type = Int
	case c.is(String, Enum):
		c.Type = Enum
	case c.Type == Bool:
		return
	default:
		p.dropRule(c, "list of values", "they are not of its type, "+c.Type)
		return
	}
	for _, v := range stated {
		value := v.Value
		if c.Type == Int {
			value, _ = Canonical(TypeOf(c), value)
		}
		if !slices.Contains(c.Values, value) {
			c.Values, c.Labels = append(c.Values, value), append(c.Labels, cmp.Or(v.Label, value))
		}
	}
}

func (p *planner) applyBounds(c *Column) {
	f := c.source
	if f.Min == nil && f.Max == nil || len(c.Values) > 0 {
		return
	}
	if !c.numeric() {
		p.dropRule(c, "range", "it is no number")
		return
	}
	c.Min, c.Max = bound(c, f.Min, 1), bound(c, f.Max, -1)
	if c.Min == nil || c.Max == nil {
		return
	}
	if order := Number(c.Min.Value).Cmp(Number(c.Max.Value)); order > 0 || order == 0 && (c.Min.Exclusive || c.Max.Exclusive) {
		c.Min, c.Max = nil, nil
		p.dropRule(c, "range", "no value lies in it")
	}
}

// bound turns an int's bound into the nearest whole number inside the range, which lies in direction inward.
func bound(c *Column, stated *spec.Bound, inward int64) *protocol.Bound {
	if stated == nil || Number(stated.Value) == nil {
		return nil
	}
	value := Number(stated.Value)
	if c.Type != Int {
		return &protocol.Bound{Value: FormatNumber(value, 0), Exclusive: stated.Exclusive}
	}
	whole := new(big.Int).Div(value.Num(), value.Denom()) // rounds down
	if value.IsInt() && stated.Exclusive || !value.IsInt() && inward > 0 {
		whole.Add(whole, big.NewInt(inward))
	}
	if !whole.IsInt64() {
		return nil // every int64 is within it
	}
	return &protocol.Bound{Value: whole.String()}
}

func (p *planner) applyDefault(c *Column) {
	stated := c.source.Default
	if stated == nil {
		return
	}
	switch {
	case stated.Kind == spec.DefaultNow && c.holdsTime():
		c.DefaultNow = c.is(Time, Date)
	case stated.Kind == spec.DefaultUUID && c.holdsUUID():
	case stated.Kind == spec.DefaultLiteral && c.Type != Bytes:
		if value, ok := Canonical(TypeOf(c), stated.Value); ok && c.Allows(value) {
			c.Default = &value
			return
		}
		p.dropRule(c, "default", quote(stated.Value)+" is not a value that it allows")
	default:
		p.dropRule(c, "default", quote(cmp.Or(stated.Value, string(stated.Kind)))+" is not understood")
	}
}

func (c *Column) holdsTime() bool {
	return c.is(Time, Date) || c.Type == Int && len(c.Values) == 0 && c.Max == nil || c.Type == String && c.fits(len(time.RFC3339))
}

func (c *Column) holdsUUID() bool {
	const uuidLength = 36
	return c.Type == UUID || c.Type == String && c.fits(uuidLength)
}

func (c *Column) fits(length int) bool {
	return length >= c.MinLength && (c.MaxLength == 0 || length <= c.MaxLength)
}

// Allows reports whether a canonical value keeps the column's rules.
func (c *Column) Allows(value string) bool {
	switch {
	case len(c.Values) > 0:
		return slices.Contains(c.Values, value)
	case c.Type == String:
		return c.fits(utf8.RuneCountInString(value))
	case !c.numeric():
		return true
	case c.Type == Decimal:
		wholeDigits, fractionDigits := c.Digits()
		whole, fraction, _ := strings.Cut(strings.TrimLeft(value, "-0"), ".")
		if len(whole) > wholeDigits || len(fraction) > fractionDigits {
			return false
		}
	}
	within := func(b *protocol.Bound, side int) bool {
		if b == nil {
			return true
		}
		order := Number(value).Cmp(Number(b.Value))
		return order == side || order == 0 && !b.Exclusive
	}
	return within(c.Min, 1) && within(c.Max, -1)
}

// Canonical returns the one spelling that literals of a type have, and whether the text is such a value.
func Canonical(t Type, text string) (string, bool) {
	switch t.Name {
	case Int, Size, Float, Decimal:
		number, places := Number(text), 0
		if number == nil || (t.Name == Int || t.Name == Size) && (!number.IsInt() || !number.Num().IsInt64()) {
			return "", false
		}
		if t.Column != nil {
			places = t.Column.Scale
		}
		return FormatNumber(number, places), true
	case Bool:
		value, err := strconv.ParseBool(text)
		return strconv.FormatBool(value), err == nil
	case Time, Date:
		for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02T15:04:05", time.DateOnly} {
			if moment, err := time.Parse(layout, text); err == nil && t.Name == Date {
				return moment.Format(DateLayout), true
			} else if err == nil {
				return moment.UTC().Format(TimeLayout), true
			}
		}
		return "", false
	case UUID:
		lengths := mapSlice(strings.Split(text, "-"), func(group string) int { return len(group) })
		return strings.ToLower(text), slices.Equal(lengths, []int{8, 4, 4, 4, 12}) && strings.Trim(text, "0123456789abcdefABCDEF-") == ""
	case JSON:
		return text, json.Valid([]byte(text))
	}
	return text, true
}

// Number reads a plain decimal number, and returns nil for anything else.
func Number(text string) *big.Rat {
	const longest = 100
	if len(text) > longest || strings.Trim(text, "+-.0123456789") != "" {
		return nil
	}
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
		return new(big.Rat).SetInt64(whole)
	}
	number, _ := new(big.Rat).SetString(text)
	return number
}

// FormatNumber prints a finite decimal exactly, with at least the given places.
func FormatNumber(number *big.Rat, places int) string {
	if places == 0 && number.IsInt() && number.Num().IsInt64() {
		return strconv.FormatInt(number.Num().Int64(), 10)
	}
	needed, _ := number.FloatPrec()
	return number.FloatString(max(needed, places))
}
