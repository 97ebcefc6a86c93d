package spec

import (
	"strings"

	"coding-agent/spec/internal/lex"
)

var (
	captionNouns = lex.NewSet("field|fields|column|columns|attribute|attributes|property|properties|字段|栏位|属性")
	// captionLeads and captionTails say something of the fields, and name nothing.
	captionLeads = lex.NewSet("core|key|main|primary|principal|important|essential|detailed|full|complete|all|table|entity|model|data|database|stored|the|list of|" +
		"核心|关键|主要|重要|详细|完整|全部|所有|具体|包含|实体|模型|数据库|数据表|数据|表")
	captionTails = lex.NewSet("details|definitions|descriptions|specifications|specs|reference|overview|summary|breakdown|dictionary|list|and|&|types|" +
		"结构|详情|详解|详细|明细|说明|描述|定义|列表|清单|一览|概览|设计|信息|含义|解释|规格|与|及|和")
	aboutWords   = lex.NewSet("about|general|table info|table information|basic information|基本信息|表信息")
	mappingWords = lex.NewSet("mapping|mappings|映射|对照|对应")
)

// introducesFields is true of a folded heading such as "column reference" or "核心属性", which has no name in it.
func introducesFields(title string) bool {
	noun, start, end := captionNouns.Find(title)
	if !noun || !madeOf(title[:start], captionLeads) || !madeOf(title[end:], captionTails) {
		return false
	}
	// "Data Field" and "Property Types" may well be entities.
	return fieldNoun.Get(title[start:end]) || end < len(title) && !strings.HasPrefix(title[start:], "property") && !strings.HasSuffix(title, " types")
}

// madeOf is true of folded text that has no word from outside the vocabulary.
func madeOf(text string, vocabulary *lex.Table[bool]) bool {
	for {
		text = strings.TrimLeft(text, " ")
		_, size := vocabulary.Prefix(text)
		if size == 0 {
			return text == ""
		}
		text = text[size:]
	}
}

// mapsFields is true of the heading "Field mappings", unless it calls that a table.
func mapsFields(owner *subject) bool {
	title := lex.Fold(brief(owner.title))
	_, start, end := captionNouns.Find(title)
	return start == 0 && !owner.marked && owner.table == "" && mappingWords.Starts(strings.TrimSpace(title[end:]))
}

// tableAbove returns the table that the section before this one names and gives no fields, as "Table information" does.
func (r *reader) tableAbove(s *scope) *subject {
	if len(r.subjects) == 0 {
		return nil
	}
	if above := lastOf(r.subjects); above.pos.File == r.file && above.level == s.level && above.marked && above.table != "" && len(above.declarations) == 0 {
		if aboutWords.In(lex.Fold(brief(above.title))) {
			above.naming = naming{name: above.table, table: above.table, marked: true}
		}
		return above
	}
	return nil
}
