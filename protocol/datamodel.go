package protocol

// Table is one table of the generated schema, with every inference made. It holds
// all that the schema is printed from, so that a later run can migrate from it.
type Table struct {
	Entity     string   `json:"entity"`
	Name       string   `json:"name"`
	Columns    []Column `json:"columns"`
	PrimaryKey []string `json:"primary_key"`
	Indexes    []Index  `json:"indexes,omitempty"`
}

// Baseline is an earlier data model, which a database may still have.
type Baseline struct {
	Dialect   string  `json:"dialect"`
	DataModel []Table `json:"data_model"`
}

// Column is one column of a Table. Type is one of the spec's types.
type Column struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Nullable bool   `json:"nullable,omitempty"`
	// Serial reports that the database numbers the rows in this column.
	Serial    bool   `json:"serial,omitempty"`
	MinLength int    `json:"min_length,omitempty"`
	MaxLength int    `json:"max_length,omitempty"`
	Precision int    `json:"precision,omitempty"`
	Scale     int    `json:"scale,omitempty"`
	Min       *Bound `json:"min,omitempty"`
	Max       *Bound `json:"max,omitempty"`
	// Values lists the allowed values: texts for an enum, numbers for an int.
	Values []string `json:"values,omitempty"`
	// Default is a literal without quotes. DefaultNow stands for the current time instead.
	Default    *string    `json:"default,omitempty"`
	DefaultNow bool       `json:"default_now,omitempty"`
	References *Reference `json:"references,omitempty"`
}

// Bound is one end of a numeric range.
type Bound struct {
	Value     string `json:"value"`
	Exclusive bool   `json:"exclusive,omitempty"`
}

// Reference is a foreign key. OnDelete is "cascade", "set_null", or empty to refuse the deletion.
type Reference struct {
	Table    string `json:"table"`
	Column   string `json:"column"`
	OnDelete string `json:"on_delete,omitempty"`
}

// Index is an index of a Table. Unique rules are indexes too, so that each has a name.
type Index struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
	Unique  bool     `json:"unique,omitempty"`
}
