package spec

import (
	"slices"
	"strconv"
	"strings"

	"coding-agent/spec/internal/lex"
)

// field is a Field while it is being read.
type field struct {
	Field
	typeName    string // the element of its type, which may name an enum or an entity
	list        bool
	number      bool // its type is a number of an unstated kind
	knownType   bool
	indexed     bool
	nullDefault bool
	uniquePer   string   // the scope in "unique per dock"
	rules       []string // what was stated of it and not understood
}

func newField(name string, pos Pos) *field { return &field{Field: Field{Name: name, Pos: pos}} }

func (f *field) setType(raw string) {
	t := parseType(raw)
	f.RawType, f.Type, f.typeName = raw, t.Type, t.Name
	f.list, f.number, f.knownType = t.List, t.number, t.known
	f.Nullable = f.Nullable || t.Nullable
	if t.List {
		f.Type = JSON
	}
	if f.Type == JSON && t.values != nil {
		f.addRule("each element is one of the values in " + raw)
	}
	if f.Type != JSON {
		f.Generated = f.Generated || t.serial
		f.setEnum(t.values)
		f.setSize(t.size, t.scale)
		if t.unsigned {
			f.setMin(Bound{Value: "0"})
		}
	}
	f.readTraits(t.remark, asDescription)
}

func (f *field) setSize(size, scale int) {
	switch {
	case size <= 0:
	case f.Type == String:
		f.setMaxLength(size)
	case f.Type == Decimal:
		f.Precision, f.Scale = size, scale
	case f.number && scale > 0:
		f.Type, f.Precision, f.Scale = Decimal, size, scale
	case size == 1 && strings.EqualFold(f.typeName, "bit"):
		f.Type = Bool
	}
}

// mostValues bounds an enum, which is copied to every field of its type.
const mostValues = 512

func (f *field) setEnum(values []EnumValue) {
	if values == nil {
		return
	}
	if len(values) > mostValues {
		f.addRule("it is one of " + strconv.Itoa(len(values)) + " listed values")
		return
	}
	if f.Type == "" && !f.number && describeValues(values[:min(len(values), 3)]) == "false/true" {
		f.Type = Bool
		return
	}
	f.Enum = values
	if f.Type == "" || f.Type == String {
		f.Type = enumType(values)
		if f.knownType && !f.number {
			f.Type = Enum
		}
	}
}

func (f *field) setMaxLength(n int) {
	if f.MaxLength == 0 || n < f.MaxLength {
		f.MaxLength = n
	}
}

// setMin and setMax keep the tighter bound, since both stated bounds must hold.
func (f *field) setMin(b Bound) {
	if f.Min == nil || b.number() > f.Min.number() || b.number() == f.Min.number() && b.Exclusive {
		f.Min = &b
	}
}

func (f *field) setMax(b Bound) {
	if f.Max == nil || b.number() < f.Max.number() || b.number() == f.Max.number() && b.Exclusive {
		f.Max = &b
	}
}

func (b Bound) number() float64 {
	n, _ := strconv.ParseFloat(b.Value, 64)
	return n
}

func (f *field) numeric() bool {
	return f.Type == Int || f.Type == Float || f.Type == Decimal || f.number && f.Type == ""
}

func (f *field) textual() bool { return f.Type == String || f.Type == "" && !f.number }

// reference returns a copy to change, since drafts of one field share the old one.
func (f *field) reference() *Reference {
	var changed Reference
	if f.References != nil {
		changed = *f.References
	}
	f.References = &changed
	return f.References
}

func (f *field) addRule(text string) {
	if text = lex.Trim(text); text != "" {
		f.rules = append(f.rules, text)
	}
}

func (f *field) describe(text string) {
	if text = lex.Plain(text); f.Description == "" && !isBlankCell(text) {
		f.Description = text
	}
}

func (f *field) hasValue(value string) bool {
	return slices.ContainsFunc(f.Enum, func(v EnumValue) bool { return v.Value == value })
}

func isBlankCell(s string) bool {
	if len(s) > 3 && lex.IsWordByte(s[0]) {
		return false
	}
	return strings.Trim(s, "-—–/ ") == "" || strings.EqualFold(s, "n/a") || s == "无" || s == "無"
}

func copies(fields []*field) []*field {
	copied := make([]*field, len(fields))
	for i, f := range fields {
		one := *f
		one.rules = slices.Clone(f.rules)
		copied[i] = &one
	}
	return copied
}
