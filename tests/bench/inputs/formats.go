package inputs

import (
	"embed"
	"slices"
	"strings"
	"text/template"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

//go:embed formats
var formatFiles embed.FS

// Formats has a file in each format that lists hosts.
func Formats() []Maker {
	var makers []Maker
	for _, format := range template.Must(template.ParseFS(formatFiles, "formats/*")).Templates() {
		name := strings.TrimSuffix(format.Name(), ".tmpl")
		makers = append(makers, Maker{name, func(hosts int) []byte {
			var text strings.Builder
			if err := format.Execute(&text, machines(hosts)); err != nil {
				panic(err)
			}
			request := map[string]any{"op": "render", "sources": []fairlead.Source{{Name: name, Text: text.String()}}}
			if name == "exoscale.tfvars" {
				request["set"] = map[string]string{"cluster.balancer.type": "external", "cluster.endpoint.address": "203.0.113.1"}
			}
			return encode(request)
		}})
	}
	slices.SortFunc(makers, func(a, b Maker) int { return strings.Compare(a.Name, b.Name) })
	return makers
}
