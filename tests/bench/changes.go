package main

import (
	"encoding/json"
	"log"

	fairlead "github.com/fairlead-lb/fairlead/go"
	"github.com/fairlead-lb/fairlead/tests/bench/inputs"
)

func printChanges(engine *fairlead.Engine) {
	const hosts = 5_000
	document := func(kind fairlead.BalancerType) fairlead.Document {
		return inputs.Document(fairlead.Balancer{Type: kind}, hosts)
	}
	old, drained := document(fairlead.BalancerTypeHAProxy), document(fairlead.BalancerTypeHAProxy)
	drained.Hosts[0].State = "draining"
	render := inputs.Request("render", old)

	printHeader("From haproxy, on 5,000 hosts", "`diff`", "`render`", "Times as long", "Target")
	for _, change := range []struct {
		name string
		to   fairlead.Document
	}{{"a server is drained", drained}, {"to keepalived, by a detour", document(fairlead.BalancerTypeKeepalived)}} {
		diff := must(json.Marshal(fairlead.Request{Op: "diff", Old: &fairlead.Input{Document: old}, New: &fairlead.Input{Document: change.to}}))
		if response := decode[fairlead.Response](must(engine.Call(ctx, diff))); len(response.Plan) == 0 {
			log.Fatalf("%s: %v", change.name, response.Diagnostics)
		}
		long, short := race(func() { must(engine.Call(ctx, diff)) }, func() { must(engine.Call(ctx, render)) })
		ratio := long.over(short)
		printRow(change.name, long.asTime(), short.asTime(), ratio.asRatio(), verdict(ratio.median() <= 3, "3"))
	}
}
