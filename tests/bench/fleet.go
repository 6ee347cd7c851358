package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

const fleetClusters, fleetHosts = 1_000, 10

// fleetFiles gives a cluster's files by name. Each cluster has a subnet of its own.
func fleetFiles(number int) map[string]string {
	subnet := fmt.Sprintf("10.%d.%d", number/250, number%250)
	var servers, workers, hosts string
	for host := range fleetHosts {
		role, group := "worker", &workers
		if host < 3 {
			role, group = "control-plane", &servers
		}
		*group += fmt.Sprintf("node-%d ip=%s.%d\n", host, subnet, 11+host)
		hosts += fmt.Sprintf("  - {name: node-%d, roles: [%s], address: %s.%d/24}\n", host, role, subnet, 11+host)
	}
	if number%4 == 0 {
		return map[string]string{
			"hosts.ini":          "[kube_control_plane]\n" + servers + "[kube_node]\n" + workers,
			"group_vars/all.yml": "loadbalancer_apiserver_type: haproxy\n",
		}
	}
	cluster := "cluster:\n  interface: eth0\n  endpoint: {address: " + subnet + ".10, port: 8443}\n  balancer: {type: keepalived}\n"
	return map[string]string{"cluster.yaml": cluster + "hosts:\n" + hosts}
}

func printFleet(*fairlead.Engine) {
	scratch := must(os.MkdirTemp("", "fairlead-bench"))
	defer os.RemoveAll(scratch)
	for number := range fleetClusters {
		for name, text := range fleetFiles(number) {
			path := filepath.Join(scratch, "fleet", fmt.Sprint("cluster-", number), name)
			must(0, os.MkdirAll(filepath.Dir(path), 0o755))
			must(0, os.WriteFile(path, []byte(text), 0o644))
		}
	}
	check := func(cacheDir string) {
		command := exec.Command(filepath.Join(*dist, "kubectl-fairlead"), "check", "--fleet", filepath.Join(scratch, "fleet"))
		command.Env = append(os.Environ(), "FAIRLEAD_CACHE_DIR="+cacheDir)
		if verdict := fmt.Sprintf("%d clusters, no errors.\n", fleetClusters); !bytes.HasSuffix(must(command.Output()), []byte(verdict)) {
			log.Fatalf("the fleet did not give %q", verdict)
		}
	}
	warm, cold := race(func() { check(filepath.Join(scratch, "warm")) }, func() { check(must(os.MkdirTemp(scratch, ""))) })
	printHeader(fmt.Sprintf("`check --fleet` of %d clusters of %d hosts", fleetClusters, fleetHosts), "Whole process", "Target")
	printRow("warm cache", warm.asTime(), verdict(warm.median() <= 2, "2 s"))
	printRow("filling the cache, once", cold.asTime(), "")
}
