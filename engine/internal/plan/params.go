package plan

import (
	"fmt"
	"slices"
	"strings"

	"coding-agent/spec"
)

const databaseHandles vocabulary = " cursor cur conn connection db database tx transaction session "

// takeParams returns the parameters that are not handles, and whether one was a handle on the database.
// A handle's name is an ordinary parameter where the table has a use for it.
func (p *planner) takeParams(r *spec.Requirement, t *Table, stores bool) (params []*Param, handle bool) {
	const others vocabulary = " ctx context self cls this "
	leading := true
	params = make([]*Param, 0, len(r.Params))
	for i := range r.Params {
		stated := &r.Params[i]
		param := &Param{Name: stated.Name, source: stated, terms: p.meantParam(r, stated.Name), Optional: stated.Optional || stated.Type.Nullable}
		name := strings.ToLower(stated.Name)
		isDatabase := databaseHandles.has(name) && !handle
		isHandle := (isDatabase || others.has(name)) && stated.Type.Type == ""
		if isHandle && t != nil {
			repeated := slices.ContainsFunc(r.Params[i+1:], func(later spec.Param) bool { return later.Name == stated.Name })
			onlyOperand := i == len(r.Params)-1 && len(params) == 0
			_, isColumn := p.resolve(t, param.terms)
			pages := name == "cursor" && !leading && slices.ContainsFunc(r.Params, func(other spec.Param) bool { return isLimitName(termsOf(other.Name)) })
			isField := isColumn && (stores || !leading || onlyOperand || slices.Contains(termsOf(r.Function), name))
			isRow := onlyOperand && p.tableNamed(param.terms) == t
			isHandle = repeated || !pages && !isField && !isRow
		}
		if isHandle {
			handle = handle || isDatabase
			continue
		}
		leading = false
		params = append(params, param)
	}
	return params, handle
}

func isLimitName(terms []string) bool {
	const (
		limits    vocabulary = " limit pagesize perpage maxresults maxrows maxcount maxitems rowlimit resultlimit pagelimit "
		notAmount vocabulary = " date time at day to by id type "
	)
	return limits.has(strings.Join(terms, "")) || len(terms) > 1 && terms[0] == "limit" && !notAmount.hasAny(terms) && typeFromName(terms[1:]) != Decimal
}

// side says which of a column's two operands a parameter is for.
type side int

const (
	eitherSide side = iota
	lowSide
	highSide
	oldSide
	newSide
)

func sideNamed(term string) side {
	const (
		low  vocabulary = " min minimum from start begin low lo lower since after earliest "
		high vocabulary = " max maximum to end high hi upper until before latest "
	)
	switch {
	case low.has(term):
		return lowSide
	case high.has(term):
		return highSide
	case term == "old" || term == "current":
		return oldSide
	case term == "new":
		return newSide
	}
	return eitherSide
}

// operand is what a parameter's name says of it.
type operand struct {
	target
	// named reports that the name gives a target.
	named bool
	side  side
	// sideWord is the word that gave the side.
	sideWord string
}

func (p *planner) readOperand(t *Table, param *Param) operand {
	if i := slices.IndexFunc(t.Columns, func(c *Column) bool { return c.Field == param.Name && slices.Equal(c.terms, param.terms) }); i >= 0 {
		return operand{target: target{column: t.Columns[i]}, named: true}
	}
	terms := param.terms
	if found, ok := p.resolve(t, terms); ok || len(terms) == 0 {
		return operand{target: found, named: ok}
	}
	if last(terms) == "list" {
		found, ok := p.resolve(t, terms[:len(terms)-1])
		found.plural = true
		return operand{target: found, named: ok}
	}
	word, rest := terms[0], terms[1:]
	if sideNamed(word) == eitherSide {
		word, rest = last(terms), terms[:len(terms)-1]
	}
	if sideNamed(word) == eitherSide {
		return operand{}
	}
	found, ok := p.resolve(t, rest)
	return operand{target: found, named: ok, side: sideNamed(word), sideWord: word}
}

// bindTo gives the parameter the column's type, unless the signature states one that does not fit.
func (param *Param) bindTo(c *Column, list bool) error {
	stated, texts := param.source.Type, []string{String, UUID, Enum}
	fits := stated.Type == "" || c.is(string(stated.Type)) ||
		slices.Contains(texts, string(stated.Type)) && c.is(texts...) ||
		c.Type == Decimal && stated.Type != spec.Bool && stated.Type != spec.Time || c.Type == Float && stated.Type == spec.Int ||
		c.Type == Date && stated.Type == spec.Time || c.Type == JSON && !list
	if !fits || stated.Raw != "" && stated.List != list && c.Type != JSON && c.Type != Bytes {
		return fmt.Errorf("its parameter %s is stated as %s, but %s is of type %s", param.Name, stated.Raw, c.subject(), c.Type)
	}
	if param.bound && (param.Type.Name != c.Type || c.Type == Enum && param.Type.Column != c) {
		return fmt.Errorf("its parameter %s would be of two types", param.Name)
	}
	param.Type, param.bound = Type{Name: c.Type, Column: c, List: list, Nullable: param.Optional}, true
	return nil
}

func (param *Param) bindSize() error {
	if stated := param.source.Type; stated.Type != "" && stated.Type != spec.Int || stated.List {
		return fmt.Errorf("its parameter %s is stated as %s, not as a whole number", param.Name, stated.Raw)
	}
	// Zero stands for "not given", so there is no need of null.
	param.Type, param.Optional, param.bound = Type{Name: Size}, false, true
	return nil
}

// namesRow reports whether the parameter is a whole row of the table, or a list of them.
func (p *planner) namesRow(t *Table, param *Param) (row, list bool) {
	const rows vocabulary = " row rows record records item items entity entities data batch "
	stated := param.source.Type
	if _, isColumn := p.resolve(t, param.terms); isColumn || stated.Type != "" {
		return false, false
	}
	if stated.Name != "" && p.tableNamed(termsOf(stated.Name)) == t {
		return true, stated.List
	}
	terms, _ := cut(param.terms, "new")
	if last(terms) == "list" {
		return p.tableNamed(terms[:len(terms)-1]) == t, true
	}
	return p.tableNamed(terms) == t || rows.has(only(terms)), stated.List || isPlural(last(terms)) || only(terms) == "batch"
}
