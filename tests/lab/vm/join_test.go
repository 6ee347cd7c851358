//go:build vm

package vm

import (
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/site"
)

// The machine's tap is on the nodes' network.
const bridge = `ip link add br0 up type bridge
ip tuntap add tap0 mode tap
ip link set tap0 master br0 up
ip link set eth0 master br0`

// What a user adds to fairlead's user data. The images stand in for a registry.
const ownCommands = `hosts:
  - {name: vm-1, roles: [worker]}
templates:
  user-data.yaml: |
    {%% extends "user-data.yaml" %%}
    {%% block commands %%}
    - sysctl -w net.ipv4.ip_forward=1
    - for image in /opt/images/*; do ctr -n k8s.io images import "$image"; done
    - ctr -n k8s.io images tag images.lab.example/haproxy:lab images.lab.example/haproxy:3.0
    - %s
    {%% endblock %%}
`

// TestJoin sees a machine join and go over to its own proxy. It has no key, and all is seen from the cluster.
func TestJoin(t *testing.T) {
	s := site.New(t)
	s.BringUp("testdata/servers.yaml")
	edit := filepath.Join(t.TempDir(), "edit.yaml")
	if err := os.WriteFile(edit, fmt.Appendf(nil, ownCommands, s.JoinCommand(false)), 0o600); err != nil {
		t.Fatal(err)
	}
	userData := s.UserData("vm-1", edit, "--set=cluster.cloudInit.platform=ec2")
	t.Logf("the user data has %d bytes", len(userData))
	hypervisor := s.Network().AddHost("hypervisor", netip.MustParsePrefix("192.0.2.2/24"))
	hypervisor.MustRun("sh", "-ec", bridge)
	start(t, hypervisor, "vm-1", userData, "{addresses: [192.0.2.21/24], routes: [{to: default, via: 192.0.2.1}]}",
		"-netdev tap,id=a,ifname=tap0,script=no,downscript=no -device virtio-net-pci,netdev=a")

	second := s.Host("cp-2")
	ask := func(args ...string) string {
		output, _ := second.Run(append([]string{"kubectl", "--kubeconfig=/etc/kubernetes/admin.conf", "--request-timeout=10s"}, args...)...)
		return output
	}
	await := func(what string, isTrue func() bool) {
		t.Helper()
		since := time.Now()
		for ; !isTrue(); time.Sleep(5 * time.Second) {
			if time.Since(since) > 20*time.Minute {
				t.Fatalf("it is not true that %s:\n%s", what, hypervisor.MustRun("tail", "-n", "80", "/tmp/console"))
			}
		}
		t.Logf("after %.0f s, %s", time.Since(since).Seconds(), what)
	}
	await("it has joined", func() bool { return strings.Contains(ask("get", "nodes", "--output=name"), "node/vm-1") })
	await("its first boot is done", func() bool {
		return strings.Contains(ask("get", "nodes", "--selector=fairlead.dev/first-boot", "--output=name"), "node/vm-1")
	})
	await("its proxy runs", func() bool {
		return ask("get", "pod/haproxy-vm-1", "--namespace=kube-system", "--output=jsonpath={.status.phase}") == "Running"
	})

	// It joined through cp-1. Only the proxy can take its kubelet to another server.
	s.Host("cp-1").MustRun("iptables", "-I", "INPUT", "-s", "192.0.2.21", "-j", "DROP")
	cut := time.Now()
	await("its kubelet renews its lease without cp-1", func() bool {
		renewed, _ := time.Parse(time.RFC3339Nano, ask("get", "lease/vm-1", "--namespace=kube-node-lease", "--output=jsonpath={.spec.renewTime}"))
		return renewed.After(cut.Add(30 * time.Second))
	})
}
