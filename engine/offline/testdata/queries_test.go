// This file is copied into each package made from a random spec, which declares the script.
package generated

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"testing"
)

func TestQueriesAgreeWithTheModel(t *testing.T) {
	var steps []struct {
		Symbol, Want string
		Args         []json.RawMessage
	}
	wantError(t, json.Unmarshal([]byte(script), &steps), nil)
	store := reflect.ValueOf(openSampleStore(t))
	for _, step := range steps {
		method := store.MethodByName(step.Symbol)
		args := []reflect.Value{reflect.ValueOf(context.Background())}
		for i, arg := range step.Args {
			value := reflect.New(method.Type().In(i + 1))
			wantError(t, json.Unmarshal(arg, value.Interface()), nil)
			args = append(args, value.Elem())
		}
		results := method.Call(args)
		got := results[0].Interface()
		if rows := results[0]; rows.Kind() == reflect.Slice {
			ids := make([]int64, rows.Len())
			for i := range ids {
				ids[i] = rows.Index(i).Field(0).Int()
			}
			got = ids
		}
		if fmt.Sprint(got) != step.Want || !results[1].IsNil() {
			t.Errorf("%s%s = %v, %v; want %s", step.Symbol, step.Args, got, results[1], step.Want)
		}
	}
}
