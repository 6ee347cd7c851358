package main

import (
	"encoding/json"
	"fmt"
	"log"
	"path"
	"reflect"
	"slices"

	fairlead "github.com/fairlead-lb/fairlead/go"
	"github.com/fairlead-lb/fairlead/tests/bench/inputs"
	"github.com/fairlead-lb/fairlead/tests/bench/peers/helm"
	"github.com/fairlead-lb/fairlead/tests/bench/peers/native"
	"github.com/fairlead-lb/fairlead/tests/bench/peers/opa"
)

var haproxy = fairlead.Balancer{Type: fairlead.BalancerTypeHAProxy}

// A contest checks that both sides give the same for a cluster of some size, and then gives their work.
type contest func(engine *fairlead.Engine, hosts int) (ours, theirs func())

func printPeers(engine *fairlead.Engine) {
	printHeader("fairlead", "Against", "Hosts", "fairlead", "Peer", "Times faster", "Target")
	for _, row := range []struct {
		ours, theirs string
		contest      contest
		targets      map[int]float64
	}{
		{"`Render`", "Go templates for each worker", againstTemplates, map[int]float64{100: 4, 5_000: 15}},
		{"`Call`", "Go, JSON to JSON", againstJSON, map[int]float64{6: 1.0 / 3, 5_000: 1.5}},
		{"`Call`", "Helm", againstHelm, map[int]float64{100: 2}},
		{"`check`", "OPA", againstOPA, map[int]float64{100: 5, 5_000: 8}},
	} {
		for _, hosts := range sizes {
			ours, theirs := race(row.contest(engine, hosts))
			ratio, judged := theirs.over(ours), ""
			if target, has := row.targets[hosts]; has {
				judged = verdict(ratio.median() >= target, fmt.Sprintf("%.2g", target))
			}
			printRow(row.ours, row.theirs, fmt.Sprint(hosts), ours.asTime(), theirs.asTime(), ratio.asRatio(), judged)
		}
	}
}

func againstTemplates(engine *fairlead.Engine, hosts int) (ours, theirs func()) {
	input := fairlead.Input{Document: inputs.Document(haproxy, hosts)}
	document := decode[native.Document](inputs.Request("render", input.Document))
	response, rendered := must(engine.Render(ctx, input)), must(native.RenderForEachWorker(document))
	config, pod := response.Artifact("haproxy-config"), response.Artifact("haproxy-pod")
	requireSame("the number of workers", len(config.Hosts), len(rendered))
	for _, worker := range config.Hosts {
		requireSame("a worker's files", config.Content+pod.Content, rendered[worker].Config+rendered[worker].Pod)
	}
	return func() { must(engine.Render(ctx, input)) }, func() { must(native.RenderForEachWorker(document)) }
}

func againstJSON(engine *fairlead.Engine, hosts int) (ours, theirs func()) {
	request := inputs.Request("render", inputs.Document(haproxy, hosts))
	response := decode[fairlead.Response](must(engine.Call(ctx, request)))
	// The peer has none of the rules that warn, such as the one about a large cluster's health checks.
	response.Diagnostics = []fairlead.Diagnostic{}
	requireSame("the response", response, decode[fairlead.Response](must(native.Call(request))))
	return func() { must(engine.Call(ctx, request)) }, func() { must(native.Call(request)) }
}

func againstHelm(engine *fairlead.Engine, hosts int) (ours, theirs func()) {
	chart, request := must(helm.Load("peers/helm/chart")), inputs.Request("render", inputs.Document(haproxy, hosts))
	files := map[string]string{}
	for _, artifact := range decode[fairlead.Response](must(engine.Call(ctx, request))).Artifacts {
		files["balancer/templates/"+path.Base(artifact.Path)] = artifact.Content
	}
	requireSame("the files", files, must(chart.Render(request)))
	return func() { must(engine.Call(ctx, request)) }, func() { must(chart.Render(request)) }
}

// faults has a way to break a good cluster for each rule that OPA is given.
var faults = map[string]func(*fairlead.Document){
	"duplicate-host":            func(d *fairlead.Document) { d.Hosts[4].Name = d.Hosts[3].Name },
	"duplicate-address":         func(d *fairlead.Document) { d.Hosts[4].Address = d.Hosts[0].Address },
	"no-control-plane":          func(d *fairlead.Document) { d.Hosts = d.Hosts[3:] },
	"single-point-of-failure":   func(d *fairlead.Document) { d.Hosts = d.Hosts[2:] },
	"even-control-plane":        func(d *fairlead.Document) { d.Hosts = d.Hosts[1:] },
	"missing-static-assignment": func(d *fairlead.Document) { d.Hosts[0].Address = "" },
	"unusable-address":          func(d *fairlead.Document) { d.Hosts[0].Address = "127.0.0.2" },
	"missing-vip":               func(d *fairlead.Document) { d.Cluster.Endpoint.Address = "" },
	"vip-is-host-address":       func(d *fairlead.Document) { d.Cluster.Endpoint.Address = d.Hosts[4].Address },
	"vip-in-cluster-subnet":     func(d *fairlead.Document) { d.Cluster.Endpoint.Address = "10.244.0.9" },
}

func againstOPA(engine *fairlead.Engine, hosts int) (ours, theirs func()) {
	query, kubeVIP := must(opa.Prepare(ctx)), fairlead.Balancer{Type: fairlead.BalancerTypeKubeVIP}
	requireBothFind := func(want []string, request []byte) {
		var found []string
		for _, diagnostic := range decode[fairlead.Response](must(engine.Call(ctx, request))).Diagnostics {
			if faults[string(diagnostic.Code)] != nil {
				found = append(found, string(diagnostic.Code))
			}
		}
		requireSame("fairlead's findings", want, slices.Compact(found))
		requireSame("OPA's findings", want, must(query.Check(ctx, request)))
	}
	for code, cause := range faults {
		document := inputs.Document(kubeVIP, min(hosts, 100))
		cause(&document)
		requireBothFind([]string{code}, inputs.Request("check", document))
	}
	request := inputs.Request("check", inputs.Document(kubeVIP, hosts))
	requireBothFind(nil, request)
	return func() { must(engine.Call(ctx, request)) }, func() { must(query.Check(ctx, request)) }
}

func decode[T any](encoded []byte) (value T) {
	err := json.Unmarshal(encoded, &value)
	return must(value, err)
}

func requireSame(what string, want, got any) {
	if !reflect.DeepEqual(want, got) {
		wanted, given, same := must(json.Marshal(want)), must(json.Marshal(got)), 0
		for same < min(len(wanted), len(given)) && wanted[same] == given[same] {
			same++
		}
		from := max(0, same-300)
		log.Fatalf("the two sides differ in %s:\n%.600s\n%.600s", what, wanted[from:], given[from:])
	}
}
