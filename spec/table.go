package spec

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"coding-agent/spec/internal/lex"
	"coding-agent/spec/internal/md"
)

// A column is what a table's column holds, going by its header.
type column int

const (
	columnOther column = iota
	columnName
	columnLooseName // "Name", which heads many tables that are not about fields
	columnDBName
	columnType
	columnLength
	columnRequired
	columnNullable
	columnDefault
	columnConstraints
	columnKey
	columnKeyKind
	columnForeign
	columnUnique
	columnIndexed
	columnGenerated
	columnValues
	columnDescription
	columnParameter
	columnEntity
	columnFields
	columnID
	columnText
	columnSignature
	columnMethod
	columnPath
	columnFrom
	columnTo
	columnCardinality
	columnIndexName
	columnValue
	columnKinds
)

var headerWords = lex.NewTable(func() map[column]string {
	return map[column]string{
		columnName: "field|field name|fieldname|column|column name|column_name|col|property|property name|attribute|attribute name|" +
			"字段|字段名|字段名称|列名|列|列名称|栏位|栏位名|栏位名称|属性|属性名|属性名称|字段英文名|英文名|英文名称|字段编码|字段代码|" +
			"カラム名|カラム|フィールド|フィールド名|物理名|campo|coluna|columna",
		columnLooseName: "name|名称|名",
		columnDBName:    "db column|database column|db field|数据库字段|数据库列",
		columnType: "type|data type|datatype|data_type|field type|column type|sql type|db type|类型|数据类型|字段类型|型别|型态|" +
			"资料型别|资料类型|资料型态|型|データ型|tipo",
		columnLength:      "length|size|max length|长度|字段长度|大小",
		columnRequired:    "required|mandatory|not null|req|必填|是否必填|必备性|必须|是否必须|必需|是否必需|必要|非空|是否非空|不为空|必选",
		columnNullable:    "nullable|null|nulls|allow null|optional|允许空|允许空值|允许null|允许为空|是否为空|是否为null|是否允许null|可否为空|能否为空|是否允许空|可为null|null allowed|allows null|是否可空|是否可为空|是否允许为空|可空|可为空|为空|空|空值|可选",
		columnDefault:     "default|default value|默认|默认值|预设|预设值|缺省值|デフォルト",
		columnConstraints: "constraints|constraint|validation|validations|validation rules|rules|rule|modifiers|options|extra|约束|约束条件|限制|验证|验证规则|校验规则|规则|制約",
		columnKey:         "pk|primary key|primary|主键|是否主键",
		columnKeyKind:     "key|keys|键",
		columnForeign:     "fk|foreign key|references|外键|是否外键",
		columnUnique:      "unique|唯一|是否唯一",
		columnIndexed:     "index|indexed|索引|是否索引",
		columnGenerated:   "auto increment|自增|是否自增",
		columnValues:      "values|allowed values|取值|取值范围|可选值|枚举值",
		columnDescription: "description|desc|notes|note|meaning|comment|comments|purpose|remarks|details|label|说明|备注|描述|含义|注释|" +
			"用途|字段说明|字段描述|中文|中文名|中文名称|説明|論理名|descrição|descripción",
		columnParameter:   "parameter|param|parameter name|argument|prop|variable|header|option|setting|参数|参数名|参数名称|变量|配置项",
		columnEntity:      "table|table name|entity|model|collection|表|表名|表名称|实体|数据表|资料表|数据表名|数据表名称|资料表名称|实体名|实体名称|entity name|collection name",
		columnFields:      "fields|columns|attributes|properties|key fields|key columns|key attributes|main fields|主要字段|核心字段|关键字段|包含字段|字段列表",
		columnID:          "id|req id|requirement id|编号|需求编号|需求id|功能编号|功能id",
		columnText:        "requirement|requirements|feature|story|user story|title|summary|action|operation|需求|需求描述|功能|功能描述|功能名称|功能点|需求名称|内容|接口名称|操作",
		columnSignature:   "function|signature|函数|签名",
		columnMethod:      "method|http method|verb|方法|请求方法|请求方式",
		columnPath:        "path|route|endpoint|url|uri|api|路径|端点|接口|接口路径|接口地址|地址|路由",
		columnFrom:        "from|parent|source|from entity|parent table|主表|父表",
		columnTo:          "to|child|target|to entity|child table|从表|子表",
		columnCardinality: "cardinality|relationship|relation|关系|关系类型",
		columnIndexName:   "index name|索引名|索引名称",
		columnValue:       "value|code|值|类型值|状态值|代码",
	}
})

// columns is a table's header.
type columns struct {
	kinds []column
	first [columnKinds]int // one more than the index of each kind's first column
}

func columnsOf(header []string) *columns {
	c := &columns{kinds: make([]column, len(header))}
	heads := make([]string, len(header))
	for i, cell := range header {
		word := strings.TrimRight(lex.Fold(lex.Narrow(lex.Plain(cell))), "?:")
		kind := headerWords.Get(word)
		if kind == columnOther {
			heads[i] = headerHead(word)
			kind = headerWords.Get(heads[i])
		}
		if kind == columnName && c.has(columnName) && strings.HasPrefix(word, "属性") {
			kind = columnConstraints
		}
		if kind == columnName && c.has(columnName) && strings.HasPrefix(word, "column") && !lex.HasWide(header[c.first[columnName]-1]) {
			kind = columnDBName
		}
		if c.kinds[i] = kind; !c.has(kind) {
			c.first[kind] = i + 1
		}
	}
	c.guessByEnding(heads)
	if !c.has(columnName) && c.has(columnLooseName) && !c.has(columnFields) {
		c.first[columnName] = c.first[columnLooseName]
	}
	return c
}

func (c *columns) has(kind column) bool { return c.first[kind] > 0 }

func (c *columns) cell(row md.Row, kind column) string {
	if i := c.first[kind] - 1; i >= 0 && i < len(row.Cells) {
		return row.Cells[i]
	}
	return ""
}

// preferIdentifiers takes the names from the column that spells them for code, where another spells them in Chinese.
func (c *columns) preferIdentifiers(row md.Row) {
	if !lex.HasWide(c.cell(row, columnName)) {
		return
	}
	for i, cell := range row.Cells[:min(len(row.Cells), len(c.kinds))] {
		if kind := c.kinds[i]; (kind == columnName || kind == columnLooseName || kind == columnValue) && lex.IsWord(lex.Plain(cell)) {
			c.kinds[c.first[columnName]-1], c.first[columnName] = columnDescription, i+1
			return
		}
	}
}

// startsRow is true of a table whose first field is a key.
func (c *columns) startsRow(rows []md.Row) bool {
	return len(rows) > 1 && !c.has(columnValue) && !c.has(columnLooseName) && isID(lex.Plain(c.cell(rows[0], columnName)))
}

// typed reports whether at least half of the rows have a known type.
func (c *columns) typed(rows []md.Row) bool {
	known := 0
	for _, row := range rows {
		if parseType(lex.Narrow(lex.Plain(c.cell(row, columnType)))).known {
			if known++; 2*known >= len(rows) {
				return true
			}
		}
	}
	return false
}

func (r *reader) table(b *md.Block) {
	c, rows, s := columnsOf(b.Rows[0].Cells), b.Rows[1:], r.scope()
	if s.mayHoldFields() && c.guessByContent(rows) {
		header := b.Rows[0]
		r.warn(r.at(b.Line), fmt.Sprintf("this header is not understood, so %q is read as the names and %q as the types", brief(c.cell(header, columnName)), brief(c.cell(header, columnType))),
			suggestHeader(header.Cells)+`head the columns "Field" and "Type"`)
	}
	isFields := c.has(columnName) && !c.has(columnIndexName) && !c.has(columnParameter)
	switch {
	case len(rows) == 0:
	case isFields && (s.role == roleRules || s.role == roleRelations) && s.subject != nil && len(s.subject.declarations) > 0 && s.unread == "" && !c.has(columnLooseName):
		r.ruleTable(c, rows)
	case isFields && (s.role == roleRelations || s.role == roleIndexes) && c.has(columnLooseName) && s.subject != nil && len(s.subject.declarations) > 0:
		r.modelTable(c, b)
	case isFields && c.has(columnType) && c.typed(rows) && !c.has(columnMethod):
		r.fieldTable(c, b)
	case s.unread != "":
		return
	case c.has(columnParameter):
		r.skip(r.at(b.Line), "the table under "+strconv.Quote(s.title), "it lists parameters, not stored fields")
	case r.requirementTable(c, rows), r.modelTable(c, b):
	case isFields && c.has(columnEntity) && c.first[columnEntity] < c.first[columnName] && !c.has(columnLooseName) && s.role == roleEntity && len(s.subject.declarations) == 0 && !s.used && !fieldNoun.In(lex.Fold(s.title)):
		r.tableOfSeveral(c, rows)
	case isFields && !c.has(columnLooseName) && !c.has(columnValue) && s.subject != nil && len(s.subject.declarations) == 0 &&
		(s.role == roleFields || s.role == roleEntity && (s.subject.direct || s.subject.marked)):
		r.fieldTable(c, b)
	case isFields && s.mayHoldFields() && c.startsRow(rows):
		r.fieldTable(c, b)
	case isFields && !c.has(columnLooseName) && !c.has(columnValue) && (s.inModel || s.role == roleRules):
		r.ruleTable(c, rows)
	case s.mayHoldFields() && (s.role == roleFields || s.subject.marked || s.role == roleEntity && anyColumnTyped(len(c.kinds), rows)):
		s.subject.hasTable = true
		r.warn(r.at(b.Line), "this looks like a table of fields, but its header is not understood",
			suggestHeader(b.Rows[0].Cells)+`head its columns "Field" and "Type"`)
	}
	for _, row := range rows {
		for _, cell := range row.Cells {
			r.markers(cell, row.Line)
		}
	}
}

func anyColumnTyped(width int, rows []md.Row) bool {
	var c columns
	for at := 2; at <= min(width, 4); at++ {
		if c.first[columnType] = at; c.typed(rows) {
			return true
		}
	}
	return false
}

func (r *reader) fieldTable(c *columns, b *md.Block) {
	s := r.scope()
	if c.has(columnEntity) && c.first[columnEntity] < c.first[columnName] {
		r.tableOfSeveral(c, b.Rows[1:])
		return
	}
	c.preferIdentifiers(b.Rows[1])
	fields := r.fieldRows(c, b.Rows[1:])
	owner := s.subject
	if (owner == nil || owner.name == "") && isPlainRow(fields) {
		owner = r.ownerInRequirement(b.Line)
	}
	switch {
	case len(fields) == 0:
	case owner != nil && len(r.declarations) > 0 && mapsFields(owner) && !hasKey(owner.name, fields):
		r.skip(r.at(b.Line), "the table under "+strconv.Quote(s.title), "it maps fields that are declared elsewhere")
	case s.role == roleParameters || (s.role == roleAPI || s.role == roleDesign) && (owner == nil || owner.name == ""):
		r.skip(r.at(b.Line), "the table under "+strconv.Quote(s.title), "it describes an interface, not stored fields")
	case owner != nil && len(owner.declarations) > 0 && owner.pos.Line != s.line && describesInside(s.title, owner):
		r.addNote(roleStates, s.title+": "+strings.Join(namesOf(fields), ", "), s.line)
	case s.sharedBy != nil && (s.inModel || s.role == roleFields):
		for _, name := range s.sharedBy {
			r.declare(&declaration{naming: named(name), form: formTable, pos: r.at(s.line), fields: foldNested(name, copies(fields))}, nil)
		}
		s.groupsEntities()
	case owner == nil || owner.name == "":
		if s.unread == "" && (s.inModel || hasKey("", fields)) {
			r.warnOfNoOwner(b.Line)
		}
	default:
		r.declareAs(owner, formTable, foldNested(owner.name, fields))
	}
}

var insideWords = lex.NewSet("json|jsonb|字段结构|字段格式")

// describesInside is true of a heading over the keys of one JSON field.
func describesInside(title string, owner *subject) bool {
	return insideWords.In(lex.Fold(title)) || owner.declarations[0].hasField(lex.Word(strings.TrimPrefix(title, "`"))) && lex.Word(strings.TrimPrefix(title, "`")) != ""
}

func namesOf(fields []*field) []string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.Name
	}
	return names
}

// tableOfSeveral reads a table whose first column says which entity each field belongs to.
func (r *reader) tableOfSeveral(c *columns, rows []md.Row) {
	r.scope().groupsEntities()
	for len(rows) > 0 {
		name, n := c.cell(rows[0], columnEntity), 1
		for n < len(rows) && (c.cell(rows[n], columnEntity) == name || isBlankCell(c.cell(rows[n], columnEntity))) {
			n++
		}
		if owner := r.newSubject(tidyHeading(name), &scope{line: rows[0].Line}); owner.name != "" {
			r.declareAs(owner, formTable, foldNested(owner.name, r.fieldRows(c, rows[:n]))).setting = nil
		}
		rows = rows[n:]
	}
}

var constraintRows = lex.NewSet("pk|fk|uk|primary key|foreign key|index|indexes|unique|unique key|unique index|constraint|索引|唯一索引|普通索引|联合索引|联合主键|唯一约束")

func standsAlone(row md.Row) bool {
	return len(row.Cells) > 0 && !slices.ContainsFunc(row.Cells[1:], func(s string) bool { return s != "" })
}

var rowGroups = lex.NewSet("info|information|details|metadata|信息|相关")

// headsRows tells a heading inside a table from a field of which nothing is said. inWords is set where other fields have Chinese names.
func (r *reader) headsRows(row md.Row, inWords bool) bool {
	if !standsAlone(row) || lex.IsWord(row.Cells[0]) || strings.HasPrefix(row.Cells[0], "`") {
		return false
	}
	cell := row.Cells[0]
	switch folded := lex.Fold(cell); {
	case lex.Ident(cell) == "" || lex.Trim(cell) != cell || fieldGroups.In(folded) || rowGroups.In(folded) && !inWords:
	case inWords && lex.IsIdent(cell):
		return false
	default:
		r.warn(r.at(row.Line), fmt.Sprintf("%q is alone in its row, so it is read as a heading and not as a field", brief(cell)),
			"give the field a type or a description, or put the heading in bold")
	}
	return true
}

func (r *reader) fieldRows(c *columns, rows []md.Row) []*field {
	fields := make([]*field, 0, len(rows))
	inWords := slices.ContainsFunc(rows, func(row md.Row) bool { return lex.HasWide(c.cell(row, columnName)) && !standsAlone(row) })
	for _, row := range rows {
		row = c.rejoinUnion(row)
		cell := lex.Narrow(lex.Plain(c.cell(row, columnName)))
		if isBlankCell(cell) || strings.Trim(cell, ".…") == "" || strings.HasPrefix(c.cell(row, columnName), "~~") {
			continue
		}
		if isTableConstraint(cell) || constraintRows.Get(lex.Fold(cell)) && c.has(columnType) && !parseType(lex.Plain(c.cell(row, columnType))).known {
			r.addNote(roleRules, lex.Squash(lex.Plain(strings.Join(row.Cells, " "))), row.Line)
			continue
		}
		if len(c.kinds) > 1 && r.headsRows(row, inWords) {
			continue
		}
		for _, name := range namesInCell(cell) {
			if f := r.fieldRow(c, row, name); f != nil {
				fields = append(fields, f)
			}
		}
	}
	return fields
}
