package fairlead

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// CallOption adjusts one operation.
type CallOption func(*Request)

// ForHost keeps only one host's part of [Engine.Render] or [Engine.Diff], and names the departing host for
// [Engine.Remove].
func ForHost(name string) CallOption {
	return func(r *Request) { r.Host = &name }
}

// Strict makes every warning an error.
func Strict() CallOption {
	return func(r *Request) { r.Strict = true }
}

// Teardown tells [Engine.Remove] that the cluster is going away. The plan then repoints nobody, and needs no API.
func Teardown() CallOption {
	return func(r *Request) { r.Teardown = true }
}

// Render checks the input and gives its artifacts, the plan that puts them in place, and the endpoint. If the input has
// an error, the response is not OK, and has only the diagnostics.
func (e *Engine) Render(ctx context.Context, input Input, options ...CallOption) (*Response, error) {
	return e.do(ctx, Request{Op: "render", Input: input}, options)
}

// Check gives the diagnostics alone. The input need not state a balancer.
func (e *Engine) Check(ctx context.Context, input Input, options ...CallOption) (*Response, error) {
	return e.do(ctx, Request{Op: "check", Input: input}, options)
}

// Remove plans taking the balancer off all hosts, or with [ForHost] off one, while the cluster keeps its API. It checks
// only what it uses, so a broken cluster can still be taken down.
func (e *Engine) Remove(ctx context.Context, input Input, options ...CallOption) (*Response, error) {
	return e.do(ctx, Request{Op: "remove", Input: input}, options)
}

// Diff gives what changes between two inputs, what restarts, and the plan that gets there. The old input may be one source
// that is a saved Render response. Secrets are masked in Changes, and not in Artifacts, which the plan writes.
func (e *Engine) Diff(ctx context.Context, from, to Input, options ...CallOption) (*Response, error) {
	return e.do(ctx, Request{Op: "diff", Old: &from, New: &to}, options)
}

// Script gives one host's steps of [Engine.Render] as a shell script, in the response's Script.
func (e *Engine) Script(ctx context.Context, input Input, host string, options ...CallOption) (*Response, error) {
	return e.do(ctx, Request{Op: "script", Input: input, Host: &host}, options)
}

// Import gives any input as a fairlead document, with a placeholder for each password. The response has the diagnostics.
// The document is nil if the input cannot be read, or has a fault that no [Document] can hold.
func (e *Engine) Import(ctx context.Context, input Input, options ...CallOption) (*Document, *Response, error) {
	response, err := e.do(ctx, Request{Op: "import", Input: input}, options)
	if err != nil || response.Document == nil {
		return nil, response, err
	}
	var document Document
	encoded, err := json.Marshal(response.Document)
	if err == nil {
		err = json.Unmarshal(encoded, &document)
	}
	switch {
	case err == nil:
		return &document, response, nil
	case response.OK:
		return nil, response, fmt.Errorf("%w: reading its document: %w", ErrIncompatible, err)
	}
	return nil, response, nil
}

// Select tells which of a folder's entries count, as their indexes in the order in which to read them. Each entry is a
// path with slashes that starts with the folder's own name, and a subfolder's ends with a slash.
func (e *Engine) Select(ctx context.Context, entries []string) (*Selection, error) {
	response, err := e.Do(ctx, Request{Op: "select", Entries: entries})
	if err != nil {
		return nil, err
	}
	if !response.OK {
		return nil, fmt.Errorf("fairlead: choosing among a folder's files: %v", response.Diagnostics)
	}
	return response.Selection, nil
}

// Admit answers an AdmissionReview, given as JSON. The response's Review is the answer, and is nil if the bytes are no
// review. Site is the administrator's part of the input, such as a policy. The package admission serves this over HTTP.
func (e *Engine) Admit(ctx context.Context, review []byte, site Input, options ...CallOption) (*Response, error) {
	site.Sources = append(slices.Clip(site.Sources), Source{Name: "review", Text: string(review)})
	return e.do(ctx, Request{Op: "admit", Input: site}, options)
}

func (e *Engine) do(ctx context.Context, r Request, options []CallOption) (*Response, error) {
	for _, option := range options {
		option(&r)
	}
	return e.Do(ctx, r)
}

// Do sends any request. The other operations are shorthands for it.
func (e *Engine) Do(ctx context.Context, r Request) (*Response, error) {
	if r.Host != nil && *r.Host == "" {
		return nil, errors.New("fairlead: ForHost needs a host's name")
	}
	encoded, err := json.Marshal(r)
	if err != nil {
		return nil, fmt.Errorf("fairlead: encoding the input: %w", err)
	}
	raw, err := e.Call(ctx, encoded)
	if err != nil {
		return nil, err
	}
	var response Response
	if r.Op == "render" || r.Op == "diff" || r.Op == "remove" || r.Op == "plan" {
		err = decodePlan(raw, &response)
	} else {
		err = json.Unmarshal(raw, &response)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: reading its response: %w", ErrIncompatible, err)
	}
	return &response, nil
}

// Artifact finds the artifact that a step names. It gives nil if there is none.
func (r *Response) Artifact(id string) *Artifact {
	for i := range r.Artifacts {
		if r.Artifacts[i].ID == id {
			return &r.Artifacts[i]
		}
	}
	return nil
}

// String gives the diagnostic on one line, for a log, an event or a condition.
func (d Diagnostic) String() string {
	line := fmt.Sprintf("%s[%s]: %s", d.Severity, d.Code, d.Message)
	if d.Location != nil {
		return fmt.Sprintf("%s:%d:%d: %s", d.Location.Source, d.Location.Line, d.Location.Column, line)
	}
	return line
}
