package spec

import (
	"strings"

	"coding-agent/spec/internal/lex"
)

var tableCalls = lex.NewSet("pgTable|mysqlTable|sqliteTable")

// readTableCall reads Drizzle's "pgTable('boats', { id: serial('id').primaryKey() })".
func (r *reader) readTableCall(c *code, p piece) {
	header, start, end, _ := p.body('(')
	arguments := c.pieces(start, end, ",")
	if !tableCalls.Get(lastOf(strings.Fields(header))) || len(arguments) < 2 {
		return
	}
	name := lex.Unquote(arguments[0].text)
	d := &declaration{naming: naming{name: name, table: name}, form: formSchema, pos: r.at(p.line)}
	_, start, end, _ = arguments[1].body('{')
	for _, member := range c.pieces(start, end, ",") {
		if key, chain, _ := strings.Cut(member.text, ":"); lex.IsWord(key) {
			f := newField(key, r.at(member.line))
			f.readChain(lex.Split(lex.Squash(chain), "."))
			f.comment(member)
			d.fields = append(d.fields, f)
		}
	}
	for _, extra := range arguments[2:] {
		d.addRule(extra.text, r.at(extra.line))
	}
	r.declare(d, r.scope().subject)
}

// readChain reads a column's type, and then each call that is chained to it.
func (f *field) readChain(calls []string) {
	for i, call := range calls {
		name := lex.Word(call)
		arguments, _, _ := lex.Group(call[len(name):])
		switch {
		case i == 0:
			f.setType(name)
			f.readColumnOptions(lex.Split(arguments, ","))
		case name == "primaryKey" || name == "notNull" || name == "unique" || name == "autoincrement":
			f.applyOption(name, "")
			f.Generated = f.Generated || strings.Contains(arguments, "autoIncrement: true")
		case name == "default":
			f.setCodeDefault(arguments)
		case name == "defaultNow":
			f.Default = &Default{Kind: DefaultNow}
		case name == "defaultRandom":
			f.Default = &Default{Kind: DefaultUUID}
		case name == "references":
			_, target, _ := strings.Cut(arguments, "=>")
			target, options, _ := strings.Cut(target, ",")
			f.applyOption("references", strings.TrimSpace(target))
			f.reference().OnDelete = actionIn(lex.Fold(options))
		case name == "array":
			f.Type, f.list = JSON, true
		default:
			f.addRule(call)
		}
	}
	f.Nullable = !f.Required && !f.PrimaryKey
}

func (f *field) readColumnOptions(arguments []string) {
	for _, argument := range arguments {
		options, _, isObject := lex.Group(argument)
		if !isObject {
			f.Column = lex.Unquote(argument)
		}
		for _, option := range lex.Split(options, ",") {
			key, value, _ := strings.Cut(option, ":")
			if value = strings.TrimSpace(value); key == "mode" && parseType(lex.Unquote(value)).Type != "" && f.Type == Int {
				f.setType(lex.Unquote(value))
			} else {
				f.applyOption(key, value)
			}
		}
	}
}
