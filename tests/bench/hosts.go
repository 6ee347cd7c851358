package main

import (
	"fmt"
	"os"
	"path/filepath"

	fairlead "github.com/fairlead-lb/fairlead/go"
	"github.com/fairlead-lb/fairlead/tests/bench/inputs"
)

// printHosts times wazero, and leaves the requests for the programs that time the other hosts.
func printHosts(engine *fairlead.Engine) {
	folder := filepath.Join(*dist, "bench")
	must(0, os.MkdirAll(folder, 0o755))
	for _, hosts := range sizes {
		request := inputs.Request("render", inputs.Document(haproxy, hosts))
		must(0, os.WriteFile(filepath.Join(folder, fmt.Sprintf("%05d-hosts.json", hosts)), request, 0o644))
		var times series
		for range *rounds {
			times = append(times, timeTurn(func() { must(engine.Call(ctx, request)) }))
		}
		fmt.Printf("wazero, %05d-hosts: %s\n", hosts, times.asTime())
	}
}
