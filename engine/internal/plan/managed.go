package plan

import (
	"fmt"
	"slices"
	"strings"

	"coding-agent/protocol"
	"coding-agent/spec"
)

// findManagedColumns finds the columns whose values the store makes: keys, timestamps and the mark of deletion.
func (p *planner) findManagedColumns(t *Table) {
	const (
		created vocabulary = " createdat createdon created createtime createdtime creationtime creationtimestamp createddate creationdate datecreated gmtcreate insertedat "
		updated vocabulary = " updatedat updatedon updated updatetime updatedtime modifiedat modified lastmodified lastmodifiedat lastmodifiedtimestamp lastupdated lastupdatedat updateddate gmtmodified "
	)
	var inferred []string
	for _, c := range t.Columns {
		f, name := c.source, strings.Join(c.terms, "")
		defaults := func(kind spec.DefaultKind) bool { return f.Default != nil && f.Default.Kind == kind }
		ownKey := len(t.Key) == 1 && c.IsKey() && c.Link == nil && (f.Generated || c.namedAsID())
		timed := c.holdsTime() && !c.IsKey() && c.Link == nil
		switch {
		case f.Supplied:
		case ownKey && c.Type == Int && len(c.Values) == 0:
			c.Serial, c.Default = true, nil
		case c.holdsUUID() && c.Link == nil && (ownKey || defaults(spec.DefaultUUID) || f.Generated && c.Type == UUID):
			c.Auto = RandomID
			if !f.Generated && !defaults(spec.DefaultUUID) {
				inferred = append(inferred, c.Field+" is a new UUID unless it is passed")
			}
		case timed && (f.AutoUpdate || updated.has(name)):
			c.Auto = OnChange
			inferred = append(inferred, c.Field+" is set"+c.timeUnit()+" on every change")
		case timed && (created.has(name) || defaults(spec.DefaultNow) || f.Generated && c.is(Time, Date)):
			c.Auto = OnCreate
			inferred = append(inferred, c.Field+" is set"+c.timeUnit()+" on creation")
		case f.Generated || f.AutoUpdate:
			p.Note(protocol.Limitation, c.subject()+" generated", c.Pos, fmt.Sprintf("%s is said to be generated, but only keys, UUIDs and times are: the caller passes it.", c.subject()), "Compute it before the call, or give it a default.")
		}
		if t.Deleted == nil && c.marksDeletion(name) {
			t.Deleted = c
			inferred = append(inferred, "deleting sets "+c.Field+" and keeps the row, which reads then skip and whose unique values stay taken")
		}
	}
	if len(inferred) > 0 {
		p.Note(protocol.Decision, t.Entity+" managed fields", t.Pos, fmt.Sprintf("In %s, %s.", t.Entity, strings.Join(inferred, "; ")), "Rename a field, or mark it `not generated`, to set it yourself.")
	}
}

func (c *Column) namedAsID() bool {
	const ids vocabulary = " id identifier uuid guid "
	return ids.has(last(c.terms))
}

// timeUnit settles how a time is held in a column that is not of a time type, and says how.
func (c *Column) timeUnit() string {
	const milliseconds vocabulary = " ms millis millisecond milliseconds "
	switch c.Type {
	case String:
		return " (RFC 3339 text, UTC)"
	case Int:
		if c.Milliseconds = milliseconds.hasAny(termsOf(c.Description + " " + c.source.RawType)); c.Milliseconds {
			return " (Unix milliseconds)"
		}
		return " (Unix seconds)"
	}
	return ""
}

// marksDeletion reports whether the column is a flag or a time of soft deletion, and readies it for that.
func (c *Column) marksDeletion(name string) bool {
	const (
		times vocabulary = " deletedat deletedon deletetime deletedtime "
		flags vocabulary = " deleted isdeleted isdelete isdel delflag deleteflag deletedflag "
	)
	if c.IsKey() || c.Link != nil || c.source.Supplied {
		return false
	}
	unset := "false"
	switch {
	case (times.has(name) || flags.has(name) && c.Type == Time) && c.holdsTime() && !c.source.Required && c.Default == nil:
		c.timeUnit()
		c.Nullable, c.Auto, c.DefaultNow = true, Given, false
		return true
	case !flags.has(name):
		return false
	case c.Type == Int && (len(c.Values) == 0 || sameSet(c.Values, []string{"0", "1"})) && c.Allows("0") && c.Allows("1"):
		unset = "0"
	case c.Type != Bool:
		return false
	}
	if c.Default != nil && *c.Default != unset {
		return false // the flag means something else
	}
	c.Nullable, c.Default = false, &unset
	return true
}

// deletionValue is what the table's Deleted column holds for a deleted or a live row.
func (t *Table) deletionValue(deleted bool) Value {
	switch c := t.Deleted; {
	case c.Nullable && deleted:
		return Value{From: Now}
	case c.Nullable:
		return Value{From: Null}
	case !deleted:
		return literal(*c.Default)
	case c.Type == Int:
		return literal("1")
	}
	return literal("true")
}

// deletionTest picks the deleted or the live rows.
func (t *Table) deletionTest(deleted bool) Condition {
	if t.Deleted.Nullable {
		return Condition{Op: IsNull, Not: deleted, Column: t.Deleted}
	}
	return Condition{Op: Equal, Not: deleted, Column: t.Deleted, Value: t.deletionValue(false)}
}

// SkipsDeleted reports whether the condition is the one that picks a table's live rows.
func (c Condition) SkipsDeleted() bool {
	if c.Column == nil || c.Column != c.Column.Table.Deleted {
		return false
	}
	live := c.Column.Table.deletionTest(false)
	return c.Op == live.Op && c.Value == live.Value && !c.Not
}

// skipDeleted adds the test for live rows, unless the conditions speak of deletion themselves.
func (t *Table) skipDeleted(where []Condition) []Condition {
	if t.Deleted == nil || slices.ContainsFunc(appendTests(nil, where), func(c Condition) bool { return c.Column == t.Deleted }) {
		return where
	}
	return append(where, t.deletionTest(false))
}
