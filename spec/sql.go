package spec

import (
	"fmt"
	"strings"

	"coding-agent/spec/internal/lex"
	"coding-agent/spec/internal/md"
)

var statementLeads = lex.NewSet("create|alter|comment on|drop|insert")

func startsDDL(line md.Line) bool {
	return strings.HasPrefix(strings.TrimSpace(line.Text), "CREATE TABLE ")
}

// readSQL reads DDL in the dialects of PostgreSQL, MySQL and SQLite.
func (r *reader) readSQL(lines []md.Line) {
	c := stripComments(lines, "--", "# ", "//")
	for _, statement := range c.statements() {
		at := newCursor(statement.text)
		switch {
		case at.take("create"):
			r.readCreate(c, statement, at)
		case at.take("alter"):
			r.readAlter(c, statement, at)
		case at.take("comment on column"):
			r.readColumnComment(statement, at)
		}
	}
}

// statements cuts at semicolons, and before a line that starts a statement, since semicolons get forgotten.
func (c *code) statements() []piece {
	var statements []piece
	start := 0
	for _, offset := range c.starts {
		head := lex.Fold(strings.TrimLeft(c.text[offset:min(len(c.text), offset+24)], " \t"))
		if offset > start && statementLeads.Starts(head) && !strings.HasPrefix(head, "alter column") && !strings.HasPrefix(head, "drop c") {
			statements, start = append(statements, c.pieces(start, offset, ";")...), offset
		}
	}
	return append(statements, c.pieces(start, len(c.text), ";")...)
}

func (r *reader) readCreate(c *code, statement piece, at cursor) {
	at.take("or replace")
	switch rest := at; {
	case at.take("table", "unlogged table"):
		r.readCreateTable(c, statement, at)
	case at.take("type"):
		name := lastOf(at.path())
		if at.take("as enum") {
			list, _ := at.group()
			r.declareEnum(name, literalValues(lex.Split(list, ",")))
		}
	case at.take("index", "unique"):
		table, _, _ := parseIndex(rest)
		r.noteOnTable(table, statement, roleRules)
	case at.take("trigger", "policy"):
		_, after, _ := strings.Cut(strings.Join(strings.Fields(at.folded), " "), " on ")
		target := newCursor(after)
		r.noteOnTable(lastOf(target.path()), statement, roleStates)
	case at.take("view", "materialized view", "virtual table", "temporary table", "temp table"):
		at.take("if not exists")
		r.skip(r.at(statement.line), lastOf(at.path()), "it is a view, or a virtual or temporary table")
	}
}

func (r *reader) noteOnTable(table string, statement piece, kind role) {
	d := &declaration{naming: named(table), pos: r.at(statement.line), adds: true}
	r.declare(d, nil)
	r.noteOn(d, lex.Shorten(lex.Squash(statement.text), 400), statement.line, kind)
}

func (r *reader) noteOn(d *declaration, text string, line int, kind role) {
	if r.scope().unread == "" {
		r.notes = append(r.notes, note{Statement: Statement{text, r.at(line)}, role: kind, about: d})
	}
}

func (r *reader) readCreateTable(c *code, statement piece, at cursor) {
	at.take("if not exists")
	name := lastOf(at.path())
	_, start, end, ok := statement.body('(')
	if !ok || name == "" || !strings.HasPrefix(at.text, "(") {
		r.skip(r.at(statement.line), name, "its CREATE TABLE lists no columns")
		return
	}
	d := &declaration{naming: naming{name: name, table: name}, form: formSQL, pos: r.at(statement.line)}
	if end == statement.offset+len(statement.text) {
		r.warn(d.pos, fmt.Sprintf("the columns of %q are never closed", brief(name)), `end them with ");"`)
	} else if options := newCursor(c.text[end : statement.offset+len(statement.text)]); strings.Contains(options.folded, "comment") {
		options.advance(strings.Index(options.folded, "comment") + len("comment"))
		options.skip(" =")
		d.description, _ = lex.Quoted(options.text)
	}
	if other := nameIn(d.description); lex.HasWide(other.name) && other.marked {
		d.aliases = append(d.aliases, other.name)
	}
	separators := ","
	if body := strings.TrimSpace(c.text[start:end]); lex.Index(body, ",") < 0 {
		separators = "\n"
	}
	for _, item := range c.pieces(start, end, separators) {
		for _, column := range r.atMissingCommas(c, item) {
			r.readColumn(d, column)
		}
	}
	r.declare(d, r.scope().subject)
}

// atMissingCommas cuts before each line that starts another column.
func (r *reader) atMissingCommas(c *code, item piece) []piece {
	if !strings.Contains(item.text, "\n") {
		return []piece{item}
	}
	var columns []piece
	start, end := item.offset, item.offset+len(item.text)
	for _, line := range c.pieces(start, end, "\n")[1:] {
		at := newCursor(line.text)
		name := at.name()
		if raw, _ := cutType(strings.TrimSpace(at.text)); name != "" && parseType(raw).known && sqlTypeWord.Starts(lex.Fold(raw)) && !traitWords.Starts(lex.Fold(line.text)) && !sqlWords.Get(lex.Fold(name)) {
			r.warn(r.at(line.line), fmt.Sprintf("a comma is missing before the column %q", brief(name)), "add it")
			columns, start = append(columns, c.piece(start, strings.TrimSpace(c.text[start:line.offset]))), line.offset
		}
	}
	return append(columns, c.piece(start, c.text[start:end]))
}

var sqlTypeWord = lex.NewSet("int|integer|bigint|smallint|tinyint|text|varchar|char|boolean|real|decimal|numeric|date|datetime|timestamp|timestamptz|uuid|json|jsonb")

func (r *reader) readColumn(d *declaration, item piece) {
	text := lex.Squash(strings.TrimLeft(item.text, ".… \n\t"))
	if text == "" {
		return
	}
	if isTableConstraint(text) {
		r.noteOn(d, text, item.line, roleRules)
		return
	}
	at := newCursor(text)
	f := newField(at.name(), r.at(item.line))
	if words := lex.Fold(f.Name); f.Name == "" || words == "like" && !typeNames.Starts(strings.TrimSpace(at.folded)) {
		r.warn(f.Pos, fmt.Sprintf("%q is not understood as a column", brief(text)), "write its name, then its type")
		return
	}
	pseudo := strings.HasPrefix(at.text, ":")
	at.skip(" :")
	raw, rest := cutType(at.text)
	if inner, after, ok := lex.Group(rest); ok && raw != "" {
		raw, rest = raw+"("+inner+")", after
	}
	if lex.Word(raw) == "time" && !pseudo { // SQL's time of day, in whatever case
		raw = strings.ToUpper(raw)
	}
	if raw != "" && (parseType(raw).known || !traitWords.Starts(at.folded)) {
		f.setType(lex.Unquote(raw))
		r.checkType(f)
	} else {
		rest = at.text
	}
	f.understand(rest, asSQL)
	f.Nullable = f.Nullable || !f.Required && !f.PrimaryKey && !pseudo && (!f.Generated || f.Type != Int)
	f.comment(item)
	d.fields = append(d.fields, f)
}

func (r *reader) readAlter(c *code, statement piece, at cursor) {
	if !at.take("table") {
		return
	}
	at.take("if exists")
	at.take("only")
	name := lastOf(at.path())
	d := &declaration{naming: naming{name: name, table: name}, form: formSQL, pos: r.at(statement.line), adds: true}
	end := statement.offset + len(statement.text)
	for _, action := range c.pieces(end-len(at.text), end, ",") {
		step := newCursor(action.text)
		if !step.take("add") {
			r.noteOn(d, "ALTER TABLE "+name+" "+lex.Squash(action.text), action.line, roleStates)
			continue
		}
		step.take("column")
		step.take("if not exists")
		action.text, _, _ = strings.Cut(step.text, " AFTER ")
		r.readColumn(d, action)
	}
	r.declare(d, nil)
}

func (r *reader) readColumnComment(statement piece, at cursor) {
	path := at.path()
	if len(path) < 2 || !at.take("is") {
		return
	}
	f := newField(lastOf(path), r.at(statement.line))
	f.Description, _ = lex.Quoted(at.text)
	r.declare(&declaration{naming: named(path[len(path)-2]), pos: f.Pos, adds: true, fields: []*field{f}, doubt: "it is a comment"}, nil)
}
