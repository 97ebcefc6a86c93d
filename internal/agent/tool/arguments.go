package tool

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// check returns the arguments as the tool will get them. They are written anew,
// so that a key given twice cannot mean one thing to a hook and another to the tool.
func (e entry) check(args json.RawMessage) (json.RawMessage, error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(args, &fields); err != nil || fields == nil {
		return nil, errors.New("the arguments are not a JSON object; send one")
	}
	clean, err := e.validate(fields)
	if err != nil {
		// Models often send null for an argument that they mean to leave out.
		maps.DeleteFunc(fields, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
		clean, err = e.validate(fields)
	}
	if err != nil {
		return nil, fmt.Errorf("the arguments do not fit %s: %s. Call it again, following this schema: %s",
			e.Name, strings.TrimPrefix(err.Error(), "validating root: "), e.Schema)
	}
	return clean, nil
}

func (e entry) validate(fields map[string]json.RawMessage) (json.RawMessage, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(fields); err != nil {
		return nil, err
	}
	clean := json.RawMessage(strings.TrimSpace(text.String()))
	schema := e.schema()
	if schema == nil {
		return clean, nil
	}
	var value map[string]any
	if err := json.Unmarshal(clean, &value); err != nil {
		return nil, err
	}
	if err := schema.Validate(value); err != nil {
		return nil, firstFault(schema, value, err)
	}
	return clean, nil
}

// firstFault names the same fault every time, which a replay needs: the
// validator stops at whichever it meets first, in the order of a map.
func firstFault(resolved *jsonschema.Resolved, value map[string]any, fallback error) error {
	schema := resolved.Schema()
	for _, name := range schema.Required {
		if _, ok := value[name]; !ok {
			return fmt.Errorf("%q is missing", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(value)) {
		property, known := schema.Properties[name]
		if !known {
			if property = schema.AdditionalProperties; property == nil {
				continue
			}
		}
		alone, err := property.CloneSchemas().Resolve(nil)
		if err != nil {
			continue
		}
		if err := alone.Validate(value[name]); err != nil {
			if !known {
				return fmt.Errorf("%q is not one of its arguments", name)
			}
			return fmt.Errorf("%q: %s", name, strings.TrimPrefix(err.Error(), "validating root: "))
		}
	}
	return fallback
}

func compile(text json.RawMessage) *jsonschema.Resolved {
	var schema jsonschema.Schema
	if json.Unmarshal(text, &schema) != nil {
		return nil
	}
	schema.Schema = ""                 // the validator refuses a draft that it does not know
	resolved, _ := schema.Resolve(nil) // nil is the answer to a failure
	return resolved
}
