// Package opa checks a cluster with ten of fairlead's rules, written in Rego.
package opa

import (
	"bytes"
	"context"
	_ "embed"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
)

//go:embed rules.rego
var rules string

// Query is prepared once.
type Query struct{ prepared rego.PreparedEvalQuery }

// Prepare compiles the rules.
func Prepare(ctx context.Context) (Query, error) {
	prepared, err := rego.New(rego.Query("data.balancer.findings"), rego.Module("rules.rego", rules)).PrepareForEval(ctx)
	return Query{prepared}, err
}

// Check takes a document as JSON, and gives the code of each finding.
func (q Query) Check(ctx context.Context, document []byte) ([]string, error) {
	input, err := ast.ValueFromReader(bytes.NewReader(document))
	if err != nil {
		return nil, err
	}
	results, err := q.prepared.Eval(ctx, rego.EvalParsedInput(input))
	if err != nil {
		return nil, err
	}
	var codes []string
	for _, finding := range results[0].Expressions[0].Value.([]any) {
		codes = append(codes, finding.(map[string]any)["code"].(string))
	}
	return codes, nil
}
