package kube_test

import (
	"testing"

	fairlead "github.com/fairlead-lb/fairlead/go"
	"github.com/fairlead-lb/fairlead/go/runner"
)

const plainTenant = `
cluster:
  name: plain
  balancer:
    type: hosted
    labels: {team: "007"}
    annotations: {example.org/note: "a: b # c"}
    serviceAnnotations: {example.org/name: api.example}
    tolerations: [{key: edge, operator: Exists, effect: NoExecute, tolerationSeconds: 0}]
    imagePullSecrets: [registry.login]
    listeners: [{name: https, port: 443, targetPort: 30443, to: worker}]
hosts:
  - {name: cp-1, roles: [control-plane], address: 192.0.2.11}
  - {name: worker-1, roles: [worker], address: 192.0.2.21}
`

// This cluster has no BareMetalHosts, so a plan that labelled one would fail.
func TestHosted_needsNoMetal3(t *testing.T) {
	engine, err := fairlead.New(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	for serviceType, test := range map[string]struct{ address, field string }{
		"ClusterIP":    {"10.96.0.77", "clusterIP"},
		"LoadBalancer": {"198.51.100.10", "loadBalancerIP"},
	} {
		f := start(t)
		f.kubectl("", "label namespace "+f.namespace+" pod-security.kubernetes.io/warn=restricted")
		input := fairlead.Input{Sources: []fairlead.Source{{Name: "tenant.yaml", Text: plainTenant}}, Set: map[string]any{
			"cluster.balancer.namespace": f.namespace, "cluster.balancer.serviceType": serviceType,
			"cluster.endpoint": map[string]any{"address": test.address, "port": 443},
		}}
		r := runner.Runner{Engine: engine, Cluster: f.executor}
		_, err := r.Apply(t.Context(), runner.Change{Input: input})
		f.check(err)

		f.want("get service fairlead-api-plain -o jsonpath={.spec.type},{.spec."+test.field+"},{.spec.ports[0].port},{.spec.ports[0].targetPort}",
			serviceType+","+test.address+",443,6443")
		f.want(`get services -l team=007 -o jsonpath={..annotations.example\.org/name},{..annotations.example\.org/note}`, "api.example,a: b # c a: b # c")
		f.want("get daemonset fairlead-workers-plain -o jsonpath={..imagePullSecrets[0].name},{..tolerations[2].key},{.spec.template.metadata.labels.team}",
			"registry.login,edge,007")
		if _, warnings, err := f.tryKubectl("", "rollout restart daemonset fairlead-workers-plain"); err != nil || warnings != "" {
			t.Errorf("the pods do not meet the restricted standard: %v %s", err, warnings)
		}

		_, err = r.Apply(t.Context(), runner.Change{Input: input, Remove: true, Teardown: true})
		f.check(err)
		f.want("get services,daemonsets,configmaps -o name", "")
	}
}
