package plan

import "slices"

// criterion is one test in a name, such as "age_greater_than", without its operands.
type criterion struct {
	target
	op              Op
	not, ignoreCase bool
	between         bool
	// fixed is the operand where the name gives it, as "active_true" does.
	fixed *Value
	// explicit reports that the name gave an operator.
	explicit bool
	// keyword stands for a search of all the text columns.
	keyword bool
}

func (c criterion) namesChildren() bool { return c.byRelation && len(c.path) > 0 && c.plural }

// operators is in the order of trying: the longer of two phrases comes first.
var operators = []struct {
	phrases []string
	criterion
}{
	{[]string{"less than or equal to", "less than or equal", "less than equal", "at most", "on or before", "lte", "le"}, criterion{op: LessOrEqual}},
	{[]string{"greater than or equal to", "greater than or equal", "greater than equal", "at least", "on or after", "since", "gte", "ge"}, criterion{op: GreaterOrEqual}},
	{[]string{"less than", "before", "below", "under", "lt"}, criterion{op: Less}},
	{[]string{"greater than", "more than", "after", "above", "over", "gt"}, criterion{op: Greater}},
	{[]string{"between", "in range", "range"}, criterion{between: true}},
	{[]string{"in"}, criterion{op: In}},
	{[]string{"null"}, criterion{op: IsNull}},
	{[]string{"true"}, criterion{fixed: &Value{From: Literal, Text: "true"}}},
	{[]string{"false"}, criterion{fixed: &Value{From: Literal, Text: "false"}}},
	{[]string{"containing", "contains"}, criterion{op: Contains}},
	{[]string{"starting with", "starts with", "prefix"}, criterion{op: StartsWith}},
	{[]string{"ending with", "ends with", "suffix"}, criterion{op: EndsWith}},
	{[]string{"equal to", "equals", "equal", "eq"}, criterion{op: Equal}},
}

const keywordNames vocabulary = " keyword keywords kw query q search term text "

func isKeywordName(terms []string) bool {
	return len(terms) > 0 && len(keywordNames.without(terms)) == 0
}

// criteria reads tests joined by "and" and "or", where "and" binds tighter, to the end of the name.
func (r *nameReader) criteria(ph *phrase, terms []string, alternative bool) bool {
	for size := len(terms); size > 0; size-- {
		for _, c := range r.subjects(ph, terms[:size]) {
			for _, tested := range c.withOperators(terms[size:]) {
				if tested.suitsType() && r.attempt(ph, func(ph *phrase) bool {
					ph.addCriterion(tested.criterion, alternative)
					return r.moreCriteria(ph, tested.rest)
				}) {
					return true
				}
			}
		}
	}
	return r.fail(terms)
}

// subjects returns what the terms can be the subject of a test of.
func (r *nameReader) subjects(ph *phrase, terms []string) []criterion {
	if found, ok := r.resolve(ph.table, terms); ok {
		// Whether "delete_tags_by_book" means the tags or only their links is anyone's guess.
		if !ph.verb.reads() && (found.toMany() || len(found.path) > 0 && found.path[0].inner.Table == ph.table) {
			return nil
		}
		return []criterion{{target: found}}
	}
	if isKeywordName(terms) && ph.verb.reads() {
		return []criterion{{keyword: true}}
	}
	return nil
}

func (ph *phrase) addCriterion(c criterion, alternative bool) {
	ph.criteria = slices.Clone(ph.criteria)
	if alternative {
		ph.criteria = append(ph.criteria, nil)
	}
	group := &ph.criteria[len(ph.criteria)-1]
	*group = append(slices.Clip(*group), c)
}

func (r *nameReader) moreCriteria(ph *phrase, terms []string) bool {
	if len(terms) == 0 {
		return true
	}
	if rest, ok := cutOrderBy(terms); ok {
		return r.order(ph, rest)
	}
	if rest, ok := cut(terms, "all ignore case", "all ignoring case"); ok {
		ph.criteria = mapSlice(ph.criteria, func(group []criterion) []criterion {
			return mapSlice(group, func(c criterion) criterion {
				c.ignoreCase = c.ignoreCase || c.canIgnoreCase()
				return c
			})
		})
		return !slices.ContainsFunc(slices.Concat(ph.criteria...), func(c criterion) bool { return !c.keyword && c.column.Type == String && !c.ignoreCase }) && r.moreCriteria(ph, rest)
	}
	if terms[0] == "and" || terms[0] == "or" {
		return r.criteria(ph, terms[1:], terms[0] == "or")
	}
	rest, ok := ph.takeModifier(terms)
	return ok && ph.top == 0 && r.moreCriteria(ph, rest) || r.fail(terms)
}

// testedCriterion is a criterion and the terms that follow it.
type testedCriterion struct {
	criterion
	rest []string
}

// withOperators returns each way to read an operator at the start of the terms, and last the way with none.
func (c criterion) withOperators(terms []string) []testedCriterion {
	if c.keyword {
		return []testedCriterion{{c, terms}}
	}
	var ways []testedCriterion
	add := func(way criterion, rest []string) {
		if after, ok := cut(rest, "ignore case", "ignoring case", "case insensitive"); ok {
			way.ignoreCase, rest = true, after
		}
		ways = append(ways, testedCriterion{way, rest})
	}
	rest, is := cut(terms, "is")
	rest, not := cut(rest, "not")
	for _, operator := range operators {
		if after, ok := cut(rest, operator.phrases...); ok {
			way := operator.criterion
			way.target, way.not, way.explicit = c.target, not, true
			add(way, after)
		}
	}
	for size := len(rest); size > 0 && len(c.column.Values) > 0; size-- {
		if value, ok := c.column.valueNamed(rest[:size]); ok {
			add(criterion{target: c.target, not: not, fixed: &value, explicit: true}, rest[size:])
		}
	}
	if is || not {
		add(criterion{target: c.target, not: not, explicit: true}, rest)
	}
	add(c, terms)
	return ways
}

func (c criterion) canIgnoreCase() bool {
	return !c.keyword && c.column.Type == String && !c.between && (c.op == Equal || c.op.Matches())
}

func (c criterion) suitsType() bool {
	switch {
	case c.keyword:
		return true
	case c.ignoreCase && !c.canIgnoreCase(), c.not && c.toMany(), c.not && c.between:
		return false
	case c.op == IsNull:
		// A column that is never null makes this a test that cannot fail or cannot pass.
		return c.column.Nullable || c.column.mayBecomeNullable()
	case c.fixed != nil:
		return c.column.Type == Bool || slices.Contains(c.column.Values, c.fixed.Text)
	case c.op.Matches():
		return c.column.Type == String
	case c.op.Orders() || c.between:
		return c.column.is(Int, Float, Decimal, Time, Date, String)
	case c.op == In:
		return !c.column.is(JSON, Bytes, Bool)
	}
	return c.column.Type != JSON
}
