package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

func runPlugin(cacheDir string, args ...string) {
	command := exec.Command(filepath.Join(*dist, "kubectl-fairlead"), args...)
	command.Env = append(os.Environ(), "FAIRLEAD_CACHE_DIR="+cacheDir)
	must(command.Output())
}

func printPlugin(*fairlead.Engine) {
	scratch := must(os.MkdirTemp("", "fairlead-bench"))
	defer os.RemoveAll(scratch)
	render := func(cacheDir string) { runPlugin(cacheDir, "render", "../../examples/haproxy.yaml") }
	kubectl := func() { must(exec.Command("kubectl", "version", "--client").Output()) }
	// The first run makes the cache's folder, and the second fills it.
	warm := filepath.Join(scratch, "warm")
	render(warm)
	render(warm)

	printHeader("The plugin's `render` of 6 hosts", "Whole process", "`kubectl version --client`", "Times as long", "Target")
	for _, row := range []struct {
		name   string
		work   func()
		target float64
	}{
		{"warm cache", func() { render(warm) }, 2},
		{"no cache", func() { render(filepath.Join(must(os.MkdirTemp(scratch, "")), "missing")) }, 8},
		{"filling the cache, once", func() { render(must(os.MkdirTemp(scratch, ""))) }, 0},
	} {
		ours, theirs := race(row.work, kubectl)
		ratio, judged := ours.over(theirs), ""
		if row.target > 0 {
			judged = verdict(ratio.median() <= row.target, fmt.Sprint(row.target))
		}
		printRow(row.name, ours.asTime(), theirs.asTime(), ratio.asRatio(), judged)
	}
}
