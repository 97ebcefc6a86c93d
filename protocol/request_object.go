package protocol

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// maxItems bounds each list and object that is decoded, since a tiny item takes twenty times its size in memory.
const maxItems = 100_000

// hasTooManyItems counts the items of a list or an object without decoding them.
func hasTooManyItems[Text ~string | ~[]byte](value Text) bool {
	if len(value) < 2*maxItems || value[0] == '"' {
		return false
	}
	items := 0
	for range gjson.Parse(string(value)).ForEach {
		if items++; items > maxItems {
			return true
		}
	}
	return false
}

// object reads the members of a JSON object by their exact names, which
// encoding/json's structs do not. It takes null as absent, and keeps the first error.
type object struct {
	prefix  string
	members map[string]json.RawMessage
	err     error
}

func (o *object) has(key string) bool {
	raw, found := o.members[key]
	return found && string(raw) != "null"
}

func (o *object) read(key string, target any, want string) bool {
	if !o.has(key) {
		return false
	}
	raw := o.members[key]
	if hasTooManyItems(raw) {
		o.err = cmp.Or(o.err, fmt.Errorf("%s%s has more than %d items; send fewer", o.prefix, key, maxItems))
		return false
	}
	if json.Unmarshal(raw, target) != nil {
		o.refuse(key, want)
		return false
	}
	return true
}

func (o *object) refuse(key, want string) {
	o.err = cmp.Or(o.err, fmt.Errorf("%s%s must be %s, not %.40s", o.prefix, key, want, o.members[key]))
}

func (o *object) text(key string) (text string) {
	o.read(key, &text, "a string")
	return text
}

func (o *object) flag(key string) *bool {
	var flag bool
	if !o.read(key, &flag, "true or false") {
		return nil
	}
	return &flag
}

func (o *object) object(key string) *object {
	inner := &object{prefix: key + "."}
	o.read(key, &inner.members, "an object")
	return inner
}

// undecoded returns an object that is only echoed, and so may be of any length.
func (o *object) undecoded(key string) json.RawMessage {
	raw := o.members[key]
	if bytes.HasPrefix(raw, []byte("{")) {
		return raw
	}
	if o.has(key) {
		o.refuse(key, "an object")
	}
	return nil
}

// texts takes one string or a list of them, and drops the blank ones.
func (o *object) texts(key string) (texts []string) {
	if bytes.HasPrefix(o.members[key], []byte(`"`)) {
		texts = []string{o.text(key)}
	} else {
		o.read(key, &texts, "a string or a list of strings")
	}
	return slices.DeleteFunc(texts, func(text string) bool { return strings.TrimSpace(text) == "" })
}

func (o *object) answers(key string) (answers map[string]string) {
	const want = "an object that maps each id to a text that is not empty"
	o.read(key, &answers, want)
	for id, text := range answers {
		if strings.TrimSpace(id) == "" || strings.TrimSpace(text) == "" {
			o.refuse(key, want)
		}
	}
	return answers
}

// whole also takes 1.0 and "1", as other languages' encoders write them.
func (o *object) whole(key string) int {
	const want = "a whole number"
	var number json.Number
	if !o.read(key, &number, want) {
		return 0
	}
	value, err := number.Float64()
	if err != nil || value != float64(int(value)) {
		o.refuse(key, want)
	}
	return int(value)
}

func (o *object) optionalWhole(key string) *int {
	if !o.has(key) {
		return nil
	}
	return new(o.whole(key))
}

func (o *object) specFiles(key string) (files []SpecFile) {
	const want = "a list of objects, each with a name and a text"
	if o.read(key, &files, want) && slices.ContainsFunc(files, func(file SpecFile) bool { return file.Name == "" }) {
		o.refuse(key, want)
	}
	return files
}

// version takes a number too, since YAML turns an unquoted 1.0 into one.
func (o *object) version(key string) string {
	var number json.Number
	if json.Unmarshal(o.members[key], &number) == nil && number != "" {
		return number.String()
	}
	return cmp.Or(o.text(key), ContractVersion)
}
