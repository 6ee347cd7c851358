package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/fn/framework"
	"sigs.k8s.io/yaml"
)

const hostedTenant = `cluster:
  name: tenant-a
  endpoint: {address: 198.51.100.10, port: 30001}
  interface: oam
  balancer: {type: hosted, namespace: default, nodePort: 30001}
hosts:
  - name: cp-1
    roles: [control-plane]
    networkData: {version: 2, ethernets: {oam: {addresses: [192.0.2.11/24]}}}
`

func generator(exec, document string) string {
	return `apiVersion: fairlead.dev/v1
kind: ControlPlaneBalancer
metadata:
  name: tenant-a
  annotations:
    config.kubernetes.io/function: |
      exec: ` + exec + `
spec:
  ` + strings.ReplaceAll(document, "\n", "\n  ")
}

func TestFn_kustomize(t *testing.T) {
	build := []string{"build", "--enable-alpha-plugins", "--enable-exec", "."}
	const withArguments = "{path: kubectl-fairlead, args: [fn]}"
	for _, role := range []string{"generators", "transformers"} {
		sh := newShell(t, "kustomization.yaml", "resources: [other.yaml]\n"+role+": [balancer.yaml]\n",
			"other.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: untouched}}\n")
		check(t, os.Symlink(plugin, sh.path("fairlead-fn")))
		for _, exec := range []string{withArguments, "{path: ./fairlead-fn}"} {
			sh.write("balancer.yaml", generator(exec, hostedTenant))
			sh.run(0, "kustomize", build...).stdout.has("kind: Service", "192.0.2.11:6443", "name: untouched").lacks("ControlPlaneBalancer")
		}
		sh.write("balancer.yaml", generator(withArguments, strings.Replace(hostedTenant, "addresses: [192.0.2.11/24]", "dhcp4: true", 1)))
		sh.run(1, "kustomize", build...).stderr.has("missing-static-assignment")
	}
}

func resourceList(items, document string) string {
	return "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n" + items + functionConfig(document)
}

func functionConfig(document string) string {
	return "functionConfig:\n  " + strings.ReplaceAll(generator("{}", document), "\n", "\n  ")
}

func TestFn_keepsItemsAndSettles(t *testing.T) {
	const item = `- # Above.
  apiVersion: v1
  kind: ConfigMap # Beside.
  metadata:
    name: untouched
    annotations: {internal.config.kubernetes.io/id: '1'}
  data:
    text: |
      - not an item

      ---
`
	for _, document := range []string{hostedTenant, cluster} {
		sh := newShell(t)
		first := sh.withStdin(resourceList(item, document)).fairlead(0, "fn").stdout.has(item, "192.0.2.11:6443").text
		items, _, _ := strings.Cut(first, "\nresults:")
		sh.withStdin(strings.TrimSuffix(items, "\n")+"\n"+functionConfig(document)).fairlead(0, "fn").stdout.is(first)
	}
}

func TestFn_results(t *testing.T) {
	asJSON, err := yaml.YAMLToJSON([]byte(resourceList("- {apiVersion: v1, kind: ConfigMap, metadata: {name: untouched}}\n", brokenCluster)))
	check(t, err)
	failed := newShell(t).withStdin(string(asJSON)).fairlead(1, "fn")
	failed.stderr.has("duplicate-address")

	var list struct {
		APIVersion, Kind string
		Items            []any
		Results          framework.Results
	}
	check(t, yaml.UnmarshalStrict([]byte(failed.stdout.text), &list))
	if len(list.Items) != 1 || len(list.Results) != 1 || list.Results.ExitCode() != 1 || list.Results[0].Field.Path != "spec.hosts[1].address" {
		t.Errorf("got:\n%s", failed.stdout.text)
	}
}

func TestFn_keepsEveryItemOfALargeJSONList(t *testing.T) {
	items := make([]any, 10_000)
	for i := range items {
		items[i] = map[string]any{"apiVersion": "v1", "kind": "ConfigMap", "metadata": map[string]any{"name": fmt.Sprint("mine-", i)}}
	}
	var spec any
	check(t, yaml.Unmarshal([]byte(cluster), &spec))
	config := map[string]any{"apiVersion": "fairlead.dev/v1", "kind": "ControlPlaneBalancer", "spec": spec}
	list, err := json.MarshalIndent(map[string]any{"kind": "ResourceList", "items": items, "functionConfig": config}, "", " ")
	check(t, err)
	if kept := strings.Count(newShell(t).withStdin(string(list)).fairlead(0, "fn").stdout.text, "mine-"); kept != len(items) {
		t.Errorf("%d items were kept", kept)
	}
}
