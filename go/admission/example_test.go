package admission_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	fairlead "github.com/fairlead-lb/fairlead/go"
	"github.com/fairlead-lb/fairlead/go/admission"
)

const policy = `
rules:
  - {code: no-templates, assert: not templates, message: tenants may not change templates, hint: Remove them.}
`

const review = `{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {"uid": "1", "object": {
	"apiVersion": "fairlead.dev/v1", "kind": "ControlPlaneBalancer", "metadata": {"name": "a"},
	"spec": {"templates": {"haproxy.cfg": "global"}}}}}`

func ExampleHandler() {
	engine, err := fairlead.New(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()
	site := fairlead.Input{Sources: []fairlead.Source{{Name: "policy.yaml", Text: policy, Policy: true}}}
	handler := admission.Handler{Engine: engine, Site: site} // for http.ListenAndServeTLS

	for _, body := range []string{review, "{}"} {
		answer := httptest.NewRecorder()
		handler.ServeHTTP(answer, httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body)))
		var verdict struct {
			Response struct{ Status struct{ Message string } }
		}
		_ = json.Unmarshal(answer.Body.Bytes(), &verdict)
		fmt.Printf("%d %q\n", answer.Code, verdict.Response.Status.Message)
	}
	// Output:
	// 200 "spec.templates: tenants may not change templates [no-templates]. Remove them."
	// 400 ""
}
