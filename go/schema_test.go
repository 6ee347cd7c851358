package fairlead_test

import (
	"encoding/json"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

// The other types are generated from the schema.
func TestRequest_hasEveryFieldOfTheSchema(t *testing.T) {
	text, err := os.ReadFile("../docs/schema.json")
	if err != nil {
		t.Fatal(err)
	}
	var schema struct {
		Definitions map[string]struct{ Properties map[string]any } `json:"$defs"`
	}
	if err := json.Unmarshal(text, &schema); err != nil {
		t.Fatal(err)
	}
	for _, goType := range []reflect.Type{reflect.TypeFor[fairlead.Request](), reflect.TypeFor[fairlead.Input](), reflect.TypeFor[fairlead.Source]()} {
		var keys []string
		for _, field := range reflect.VisibleFields(goType) {
			if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" {
				keys = append(keys, key)
			}
		}
		slices.Sort(keys)
		if want := slices.Sorted(maps.Keys(schema.Definitions[goType.Name()].Properties)); !slices.Equal(keys, want) {
			t.Errorf("%s has %q, and the schema %q", goType.Name(), keys, want)
		}
	}
}
