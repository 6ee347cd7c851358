// Package sarif_test validates the engine's SARIF against the OASIS schema.
package sarif_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	fairlead "github.com/fairlead-lb/fairlead/go"
	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/xeipuuv/gojsonschema"
)

const faulty = `hosts:
  - {name: a, roles: [control-plane], address: 192.0.2.1, labels: {é: é}, colour: red}
  - {name: b, roles: [control-plane], address: 192.0.2.1}
policy:
  rules: [{code: mine, for: host, assert: "false", severity: note}]
`

// oasisSchema reads the copy in go-sarif's source. Its own Validate would see only the fields that it has decoded.
func oasisSchema(t *testing.T) *gojsonschema.Schema {
	folder, err := exec.Command("go", "list", "-f", "{{.Dir}}", "github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif").Output()
	must(t, err)
	source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(folder)), "schema.go"))
	must(t, err)
	schema, err := gojsonschema.NewSchema(gojsonschema.NewStringLoader(strings.Split(string(source), "`")[1]))
	must(t, err)
	return schema
}

func check(t *testing.T, engine *fairlead.Engine, request map[string]any) string {
	request["op"], request["format"] = "check", "sarif"
	encoded, err := json.Marshal(request)
	must(t, err)
	answer, err := engine.Call(t.Context(), encoded)
	must(t, err)
	var response struct{ Output struct{ Stdout string } }
	must(t, json.Unmarshal(answer, &response))
	return response.Output.Stdout
}

func file(name, text string) map[string]any {
	return map[string]any{"sources": []any{map[string]string{"name": name, "text": text}}}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestSARIF(t *testing.T) {
	schema := oasisSchema(t)
	engine, err := fairlead.New(t.Context())
	must(t, err)
	defer engine.Close()
	faults := func(log string) []gojsonschema.ResultError {
		result, err := schema.Validate(gojsonschema.NewStringLoader(log))
		must(t, err)
		return result.Errors()
	}

	t.Run("is valid", func(t *testing.T) {
		requests := map[string]map[string]any{
			"faults":       file("a b.yaml", faulty),
			"syntax error": file("-", "a: ["),
			"empty file":   file("", ""),
			"no file":      {"cluster": map[string]any{"apiServerPort": 0}},
			"bad request":  {"frob": 1},
		}
		examples, _ := filepath.Glob("../../examples/*.yaml")
		cases, _ := filepath.Glob("../cases/*.*")
		for _, path := range slices.Concat(examples, cases) {
			if text, err := os.ReadFile(path); err == nil {
				requests[path] = file(path, string(text))
			}
		}
		for name, request := range requests {
			if found := faults(check(t, engine, request)); len(found) > 0 {
				t.Errorf("%s: %v", name, found)
			}
		}
	})

	t.Run("has what GitHub requires", func(t *testing.T) {
		report, err := sarif.FromString(check(t, engine, file("a.yaml", "policy: {rules: [{code: mine, assert: 'false'}]}")))
		must(t, err)
		run := report.Runs[0]
		if len(run.Results) != 2 {
			t.Fatalf("%d results", len(run.Results))
		}
		for _, result := range run.Results {
			rule := run.Tool.Driver.Rules[result.RuleIndex]
			if result.Locations[0].PhysicalLocation == nil || rule.FullDescription == nil || rule.Help == nil {
				t.Errorf("%s lacks a file, a description or help", *result.RuleID)
			}
		}
	})

	t.Run("the schema can refuse", func(t *testing.T) {
		log := check(t, engine, file("a.yaml", faulty))
		if len(faults(strings.Replace(log, `"startLine"`, `"firstLine"`, 1))) == 0 {
			t.Error("an unknown field passed")
		}
	})

	t.Run("names the rule and the place", func(t *testing.T) {
		for name, uri := range map[string]string{
			"./sites/é #1.yaml": "sites/%C3%A9%20%231.yaml",
			"a:b.yaml":          "a%3Ab.yaml",
			"/srv/a.yaml":       "file:///srv/a.yaml",
			`C:\sites\a.yaml`:   "file:///C:/sites/a.yaml",
		} {
			report, err := sarif.FromString(check(t, engine, file(name, faulty)))
			must(t, err)
			run, levels := report.Runs[0], map[string]string{}
			for _, result := range run.Results {
				levels[*result.RuleID] = result.Level
				if indexed := run.Tool.Driver.Rules[result.RuleIndex]; *indexed.ID != *result.RuleID {
					t.Errorf("%s has the index of %s", *result.RuleID, *indexed.ID)
				}
				if *result.RuleID != "unknown-field" {
					continue
				}
				place := result.Locations[0].PhysicalLocation
				got := []int{*place.Region.StartLine, *place.Region.StartColumn, *place.Region.EndColumn}
				if *place.ArtifactLocation.URI != uri || !slices.Equal(got, []int{2, 75, 81}) {
					t.Errorf("%s is at %s %v", name, *place.ArtifactLocation.URI, got)
				}
			}
			if levels["unknown-field"] != "error" || levels["even-control-plane"] != "warning" || levels["mine"] != "note" {
				t.Errorf("levels are %v", levels)
			}
		}
	})
}
