package main

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	fairlead "github.com/fairlead-lb/fairlead/go"
	"github.com/fairlead-lb/fairlead/tests/bench/inputs"
)

// A host answers at once: the survey, which has no arguments, from a file, and all else with a script's last line.
const simulatedSSH = `#!/bin/sh
case $3 in *"' sh") exec cat "${0%/*}/$2" ;; esac
echo 'fairlead: joined is complete'
`

const workers = 500

func printApply(engine *fairlead.Engine) {
	scratch := must(os.MkdirTemp("", "fairlead-bench"))
	defer os.RemoveAll(scratch)
	write := func(name string, text []byte) string {
		must(0, os.WriteFile(filepath.Join(scratch, name), text, 0o700))
		return filepath.Join(scratch, name)
	}
	document := inputs.Document(fairlead.Balancer{Type: fairlead.BalancerTypeHAProxy}, workers+3)
	rendering := must(engine.Render(ctx, fairlead.Input{Document: document}))
	for _, host := range document.Hosts {
		address, _, _ := strings.Cut(host.Address, "/")
		write(address, surveyOf(host, document, rendering))
	}
	arguments := []string{"apply", write("cluster.json", must(json.Marshal(document))), "--yes", "--ssh-command", write("ssh", []byte(simulatedSSH)),
		"--set=cluster.balancer.timeouts.idle=2h"}

	printHeader("`apply` of a new config to 500 workers", "Whole process", "Target", "Peak memory", "Target")
	cache := filepath.Join(scratch, "cache")
	for _, row := range []struct {
		name    string
		prepare func()
	}{{"the first on a machine, which compiles the engine", func() { must(0, os.RemoveAll(cache)) }}, {"warm cache", func() {}}} {
		var seconds, mebibytes series
		for range *rounds {
			row.prepare()
			took, used := measureApply(arguments, cache)
			seconds, mebibytes = append(seconds, took), append(mebibytes, used)
		}
		used := mebibytes.median()
		printRow(row.name, seconds.asTime(), verdict(seconds.median() < 5, "5 s"), fmt.Sprintf("%.0f MiB", used), verdict(used < 200, "200 MiB"))
	}
}

// measureApply asks GNU time. The rusage of a child that Go starts has this process's own peak memory in it.
func measureApply(arguments []string, cache string) (seconds, mebibytes float64) {
	figures := cache + ".time"
	timed := []string{"--format=%e %M", "--output=" + figures, filepath.Join(*dist, "kubectl-fairlead")}
	command := exec.Command("time", append(timed, arguments...)...)
	command.Env = append(os.Environ(), "FAIRLEAD_CACHE_DIR="+cache)
	output, err := command.CombinedOutput()
	if ran := strings.Count(string(output), "joined is complete"); err != nil || ran < workers {
		log.Fatalf("apply ran %d scripts (%v):\n%.2000s", ran, err, output)
	}
	var kibibytes float64
	must(fmt.Sscan(string(must(os.ReadFile(figures))), &seconds, &kibibytes))
	return seconds, kibibytes / 1024
}

// surveyOf is what a host reports once it has the rendering. Its /etc/hosts lists every node, as installers make it.
func surveyOf(host fairlead.Host, document fairlead.Document, rendering *fairlead.Response) []byte {
	kubeconfig := fmt.Sprintf("clusters: [{name: own, cluster: {server: %q}}]\n", rendering.Endpoint.URL)
	report := map[string]string{"end": "", "/etc/kubernetes/kubelet.conf": kubeconfig}
	var names strings.Builder
	for _, other := range document.Hosts {
		fmt.Fprintf(&names, "%s %s.cluster.local %[2]s\n", other.Address, other.Name)
	}
	report["/etc/hosts"] = names.String() + "127.0.0.1 " + document.Cluster.Endpoint.Domain + "\n"
	if host.Roles[0] == fairlead.RoleControlPlane {
		report["/etc/kubernetes/admin.conf"], report["kube-proxy"], report["cluster-info"] = kubeconfig, kubeconfig, kubeconfig
	}
	for _, artifact := range rendering.Artifacts {
		if slices.Contains(artifact.Hosts, host.Name) {
			report[artifact.Path] = artifact.Content
		}
	}
	var lines []byte
	for name, text := range report {
		lines = fmt.Appendf(lines, "fairlead %s %s\n", base64.StdEncoding.EncodeToString([]byte(name)), base64.StdEncoding.EncodeToString([]byte(text)))
	}
	return lines
}
