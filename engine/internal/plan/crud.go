package plan

import (
	"slices"
	"strings"

	"coding-agent/internal/words"
	"coding-agent/protocol"
	"coding-agent/spec"
)

// addStandardFunctions gives each table its everyday functions, except where a signature has the name.
func (p *planner) addStandardFunctions() {
	for _, t := range p.Tables {
		for _, kind := range []Kind{Create, Get, ListRows, Update, Delete} {
			p.standard(t, kind)
		}
		for _, set := range t.UniqueSets()[1:] {
			p.lookup(t, set)
		}
		for _, c := range t.links() {
			if c.Type != JSON && !sameSet(t.Key, []*Column{c}) {
				p.lookup(t, []*Column{c})
			}
		}
		if links := t.links(); t.joins && len(links) == 2 && links[0].Link.Table != links[1].Link.Table {
			p.across(links[0], links[1])
			p.across(links[1], links[0])
		}
	}
	if len(p.Tables) > 0 {
		p.Note(protocol.Decision, "standard functions", p.Tables[0].Pos, "Each entity gets create, get, list, update and delete, and a look-up for each unique or foreign key.",
			"Pass --no-crud and write a signature for each function that you want.")
	}
}

// define adds a function that no signature states, and returns it or the one that has its name already.
func (p *planner) define(t *Table, kind Kind, name string, fill func(f *Function)) *Function {
	name = words.Snake(name)
	if f := p.functionByName[words.Flat(name)]; f != nil && (f.Table == t || len(f.Signature) > 0) {
		return f
	}
	f := &Function{Name: name, Kind: kind, Table: t, UsesStore: true}
	if fill(f); kind == Update && len(f.Set) == 0 {
		return nil
	}
	if !f.Inserts() {
		f.Where = t.skipDeleted(f.Where)
	}
	p.addFunction(f)
	return f
}

func (f *Function) addParam(c *Column) Value {
	param := &Param{Name: c.Name, Type: Type{Name: c.Type, Column: c}, source: &spec.Param{}}
	f.Params = append(f.Params, param)
	return fromParam(param)
}

func (f *Function) matchOn(columns []*Column) {
	for _, c := range columns {
		f.Where = append(f.Where, Condition{Op: Equal, Column: c, Value: f.addParam(c)})
	}
}

func (f *Function) listInKeyOrder() {
	f.Result = Type{Name: Row, Table: f.Table, List: true}
	f.Order = mapSlice(f.Table.Key, func(c *Column) Order { return Order{Column: c} })
	size := func(name string) *Param {
		return &Param{Name: name, Type: Type{Name: Size}, source: &spec.Param{Optional: true}}
	}
	f.Limit, f.Offset = size("limit"), size("offset")
	f.Params = append(f.Params, f.Limit, f.Offset)
}

// standard returns a table's function of the kind. It is nil for an update with nothing to set.
func (p *planner) standard(t *Table, kind Kind) *Function {
	name := t.Singular()
	if kind == ListRows || kind == Count {
		name = t.Plural()
	}
	return p.define(t, kind, string(kind)+" "+name, func(f *Function) {
		if f.ByKey = kind == Get || kind == Update || kind == Delete; f.ByKey {
			f.matchOn(t.Key)
		}
		switch kind {
		case Create, Update:
			for _, c := range t.Writable() {
				if kind == Create || !c.IsKey() {
					f.Set = append(f.Set, Assignment{Column: c, Value: f.addParam(c)})
				}
			}
			if kind == Create {
				f.Result = keyType(t)
			}
		case Get:
			f.Result = Type{Name: Row, Table: t}
		case ListRows:
			f.listInKeyOrder()
		case Count:
			f.Result = Type{Name: Int}
		case Delete:
			if t.Deleted != nil {
				f.Set = []Assignment{{Column: t.Deleted, Value: t.deletionValue(true)}}
			}
		}
	})
}

// lookup returns the function that gets the row, or lists the rows, with given values in the columns.
func (p *planner) lookup(t *Table, columns []*Column) *Function {
	by := " by " + strings.Join(columnNames(columns), " and ")
	if t.identifiedBy(columns) {
		return p.define(t, Get, "get "+t.Singular()+by, func(f *Function) {
			f.matchOn(columns)
			f.Result = Type{Name: Row, Table: t}
		})
	}
	return p.define(t, ListRows, "list "+t.Plural()+by, func(f *Function) {
		f.matchOn(columns)
		f.listInKeyOrder()
	})
}

// across lists the rows on the near side of a join table that are paired with one on the far side.
func (p *planner) across(near, far *Column) *Function {
	t := near.Link.Table
	return p.define(t, ListRows, "list "+t.Plural()+" by "+far.Name, func(f *Function) {
		paired := target{path: []hop{{near.Link, near}}}
		f.Where = []Condition{paired.reach(Condition{Op: Equal, Column: far, Value: f.addParam(far)})}
		f.listInKeyOrder()
	})
}

// children returns the function that lists a table's rows for one row of another, or nil.
func (p *planner) children(t *Table, parent []string) *Function {
	path := p.pathTo(t, parent)
	switch {
	case len(path) == 2:
		return p.across(path[0].inner, path[1].outer)
	case len(path) == 1 && slices.Contains(t.links(), path[0].outer):
		return p.lookup(t, []*Column{path[0].outer})
	}
	return nil
}
