package lab

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/plugin"
)

// testProbe runs `check --live --probe` inside the cluster's network, through the VIP and on kubeadm's certificates.
func testProbe(t *testing.T, c *frontedCluster) {
	host := c.servers[0].Host
	program, err := os.ReadFile(plugin.Program())
	if err != nil {
		t.Fatal(err)
	}
	host.WriteFile("/usr/local/bin/kubectl-fairlead", string(program), 0o755)
	kubectl := func(input any, args ...string) (string, error) {
		text, _ := json.Marshal(input)
		server := []string{"--kubeconfig=/etc/kubernetes/super-admin.conf", fmt.Sprintf("--server=https://%s:6443", ipv4.vip())}
		return host.RunWithInput(string(text), slices.Concat([]string{"kubectl"}, args, server)...)
	}
	must := func(_ string, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}

	document := plugin.Document{Cluster: ipv4.keepalived()}
	for i, server := range c.servers {
		document = document.WithHost(ipv4.host(server.Host.Name, 11+i, "control-plane"))
		document = document.WithHost(ipv4.host(c.holders[i].Name, 31+i, "balancer"))
		must(kubectl(plugin.Fields{
			"apiVersion": "v1", "kind": "Node",
			"metadata": plugin.Fields{"name": server.Host.Name, "labels": plugin.Fields{"node-role.kubernetes.io/control-plane": ""}},
			"status":   plugin.Fields{"addresses": []plugin.Fields{{"type": "InternalIP", "address": server.Host.Address}}},
		}, "create", "--validate=false", "--filename=-"))
	}
	check := []string{"fairlead", "check", "-", "--live", "--probe", "--probe-timeout=1m"}
	must(kubectl(document, append(check, "--strict")...))

	// The client's host runs no API server, and no certificate has this name.
	output, err := kubectl(document, append(check, "--set=hosts[cp-3].address="+c.vipFront.host.Address.String(), "--set=cluster.endpoint.domain=new.lab.example")...)
	if err == nil {
		t.Error("the check passed")
	}
	for finding, want := range map[string]int{"warning[node-drift]": 1, "warning[unreachable-server]": 1, "error[missing-cert-san]": 3} {
		if got := strings.Count(output, finding); got != want {
			t.Errorf("%d of %s, want %d, in:\n%s", got, finding, want, output)
		}
	}
}
