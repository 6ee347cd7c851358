package kube_test

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	fairlead "github.com/fairlead-lb/fairlead/go"
	"github.com/fairlead-lb/fairlead/go/admission"
	"github.com/fairlead-lb/fairlead/tests/lab/apiserver"
	"sigs.k8s.io/yaml"
)

const webhook = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: %[1]s}
webhooks:
  - name: admit.fairlead.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 30
    clientConfig: {url: "%[2]s", caBundle: "%[3]s"}
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}
    rules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: ["*"], scope: Namespaced}]
`

const tenant = `
apiVersion: fairlead.dev/v1
kind: ControlPlaneBalancer
metadata: {name: tenant}
spec:
  cluster:
    endpoint: {domain: api.example}
    balancer: {type: haproxy}
  hosts:
    - {name: cp-1, roles: [control-plane], address: 192.0.2.11}
    - {name: cp-2, roles: [control-plane], address: 192.0.2.12}
`

func (f fixture) installCRD() {
	f.kubectl("", "apply -f ../../docs/crd.yaml")
	for _, command := range apiserver.WaitForCRDs {
		f.kubectl("", command)
	}
}

func (f fixture) wantDenial(object, arguments, phrase string) {
	f.Helper()
	if _, complaints, err := f.tryKubectl(object, arguments); err == nil || !strings.Contains(complaints, phrase) {
		f.Errorf("kubectl %s: want a denial with %q, have %v: %s", arguments, phrase, err, complaints)
	}
}

func TestCRD_keepsEveryExampleWhole(t *testing.T) {
	f := start(t)
	f.installCRD()
	files, err := filepath.Glob("../../examples/*.yaml")
	f.check(err)
	for _, file := range files {
		text, err := os.ReadFile(file)
		f.check(err)
		spec, err := yaml.YAMLToJSON(text)
		f.check(err)
		object := fmt.Sprintf(`{"apiVersion": "fairlead.dev/v1", "kind": "ControlPlaneBalancer", "metadata": {"name": "a"}, "spec": %s}`, spec)
		stored, complaints, err := f.tryKubectl(object, "create --dry-run=server -o jsonpath={.spec} -f -")
		if err != nil || stored != string(spec) {
			t.Errorf("%s: %v %s\nhave %s\nwant %s", file, err, complaints, stored, spec)
		}
	}
	f.wantDenial(strings.Replace(tenant, "haproxy", "envoy", 1), "create -f -", "spec.cluster.balancer.type: Unsupported value")
}

func TestHandler_judgesForTheAPIServer(t *testing.T) {
	f := start(t)
	f.installCRD()
	engine, err := fairlead.New(t.Context())
	f.check(err)
	defer engine.Close()
	policy := fairlead.Source{Name: "policy.yaml", Policy: true, Text: "rules: [{code: no-templates, assert: not templates}]"}
	server := httptest.NewTLSServer(admission.Handler{Engine: engine, Site: fairlead.Input{Sources: []fairlead.Source{policy}}})
	defer server.Close()

	// This one is there before the webhook.
	broken := strings.NewReplacer("192.0.2.12", "192.0.2.11", "{name: tenant}", "{name: old, finalizers: [test.example/a]}").Replace(tenant)
	f.kubectl(broken, "create -f -")
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	f.kubectl(fmt.Sprintf(webhook, f.namespace, server.URL, base64.StdEncoding.EncodeToString(authority)), "create -f -")
	defer f.kubectl("", "delete validatingwebhookconfiguration "+f.namespace)
	mistyped := strings.Replace(tenant, "endpoint", "endpiont", 1)
	for range 100 {
		if _, _, err := f.tryKubectl(mistyped, "create --dry-run=server -f -"); err != nil {
			break
		}
		time.Sleep(200 * time.Millisecond)
	}

	f.wantDenial(mistyped, "create -f -", "spec.cluster.endpiont")
	f.wantDenial(strings.Replace(tenant, "192.0.2.12", "192.0.2.300", 1), "create -f -", "spec.hosts[1].address: `192.0.2.300` is not valid")
	lowering := "  templates: {haproxy.cfg: global}\n  policy: {severity: {no-templates: 'off'}}\n"
	f.wantDenial(tenant+lowering, "create -f -", "[no-templates]")
	f.wantDenial("", "create secret generic net --from-literal=networkData={version:", "data.networkData")

	if _, warnings, err := f.tryKubectl(tenant, "create -f -"); err != nil || !strings.Contains(warnings, "Warning: spec.hosts: etcd needs a majority, so 2 control-plane hosts") {
		t.Errorf("a good object: %v, %s", err, warnings)
	}
	const patch = "patch controlplanebalancer --type=merge "
	f.wantDenial("", patch+`tenant -p {"spec":{"cluster":{"distribution":"k3s"}}}`, "spec.cluster.distribution: no plan can keep")
	f.kubectl("", patch+`tenant -p {"spec":{"cluster":{"balancer":{"type":"nginx"}}}}`)
	f.kubectl("", "delete controlplanebalancer tenant")

	f.kubectl("", "create configmap unrelated --from-literal=a=b")
	f.kubectl("", "create secret generic unrelated --from-literal=a=b")
	f.kubectl("", patch+`old -p {"metadata":{"finalizers":null}}`)
}
