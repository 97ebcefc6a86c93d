package python

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"coding-agent/engine/internal/pysource"
	"coding-agent/engine/internal/tmpl"
)

// imported is how a name that templates may use is imported. From is empty for a module.
type imported struct{ from, name string }

var imports = sync.OnceValue(func() map[string]*imported {
	byName := map[string]*imported{"dt": {"", "datetime as dt"}}
	for from, names := range map[string]string{
		"":                "base64 contextlib dataclasses decimal enum functools hashlib importlib json math os re sqlite3 tempfile unittest",
		"collections.abc": "Callable Iterator Sequence", "decimal": "Decimal", "typing": "TYPE_CHECKING Annotated Any ClassVar Protocol TypeVar",
		"unittest": "mock", "urllib.parse": "unquote urlsplit", "uuid": "UUID uuid4",
	} {
		for name := range strings.FieldsSeq(names) {
			byName[name] = &imported{from, name}
		}
	}
	return byName
})

// importOf returns nil for a name that the module never imports.
func importOf(name string) *imported {
	if strings.Contains(" functools importlib math tempfile unittest mock unquote urlsplit ", " "+name+" ") {
		return nil
	}
	return imports()[name]
}

// The helpers are the templates of private declarations that are printed only where something uses them.
var (
	moduleHelpers = helpersIn("python/helpers")
	testHelpers   = helpersIn("python/test/helpers")
)

func helpersIn(folder string) func() map[string]string {
	return sync.OnceValue(func() map[string]string {
		byName := map[string]string{}
		for _, name := range tmpl.Names(folder) {
			byName["_"+name] = folder + "/" + name
		}
		return byName
	})
}

// uses is the set of imports and helpers that some code names.
type uses map[string]bool

func (u uses) scan(source string) {
	imports := imports()
	pysource.Names(source, func(name string, dotted bool) {
		if how := imports[name]; name[0] == '_' || how != nil && (dotted || how.from != "") {
			u[name] = true
		}
	})
}

// importLines are in the order that isort wants.
func (u uses) importLines() []string {
	var lines []string
	taken := map[string][]string{}
	for name := range u {
		if how := imports()[name]; how != nil && how.from == "" {
			lines = append(lines, "import "+how.name)
		} else if how != nil {
			taken[how.from] = append(taken[how.from], name)
		}
	}
	slices.Sort(lines)
	for _, from := range slices.Sorted(maps.Keys(taken)) {
		// Constants come first, and then classes.
		slices.SortFunc(taken[from], func(a, b string) int {
			return cmp.Or(cmp.Compare(boolean(a != strings.ToUpper(a)), boolean(b != strings.ToUpper(b))), cmp.Compare(a, b))
		})
		lines = append(lines, "from "+from+" import "+strings.Join(taken[from], ", "))
	}
	return lines
}
