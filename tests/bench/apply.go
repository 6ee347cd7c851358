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
	"syscall"
	"time"

	fairlead "github.com/fairlead-lb/fairlead/go"
	"github.com/fairlead-lb/fairlead/tests/bench/inputs"
)

// A host answers at once: the survey, which has no arguments, from a file, and all else with a script's last line.
const simulatedSSH = `#!/bin/sh
case $3 in *"' sh") exec cat "${0%/*}/$2" ;; esac
echo 'fairlead: joined is complete'
`

func printApply(engine *fairlead.Engine) {
	const workers = 500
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

	// The first run makes the cache's folder, and the second fills it.
	var seconds, mebibytes series
	for range *rounds + 2 {
		command := exec.Command(filepath.Join(*dist, "kubectl-fairlead"), arguments...)
		command.Env = append(os.Environ(), "FAIRLEAD_CACHE_DIR="+filepath.Join(scratch, "cache"))
		start := time.Now()
		output, err := command.CombinedOutput()
		if ran := strings.Count(string(output), "joined is complete"); err != nil || ran < workers {
			log.Fatalf("apply ran %d scripts (%v):\n%.2000s", ran, err, output)
		}
		seconds = append(seconds, time.Since(start).Seconds())
		mebibytes = append(mebibytes, float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024)
	}
	printHeader("`apply` of a new config to 500 workers", "Whole process", "Target", "Peak memory", "Target")
	for _, row := range []struct {
		name     string
		from, to int
	}{{"warm cache", 2, len(seconds)}, {"no cache", 0, 1}, {"filling the cache, once", 1, 2}} {
		took, used := seconds[row.from:row.to], mebibytes[row.from:row.to].median()
		printRow(row.name, took.asTime(), verdict(took.median() < 5, "5 s"), fmt.Sprintf("%.0f MiB", used), verdict(used < 200, "200 MiB"))
	}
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
