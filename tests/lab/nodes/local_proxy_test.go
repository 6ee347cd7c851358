//go:build nodes

package nodes

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/site"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/wait"
)

const (
	withLocalProxy = "--set=cluster.balancer.localProxy=true"
	loopback       = "https://127.0.0.1:6443"
)

// TestLocalProxy gives a running cluster's nodes their own proxies, changes the balancer under them, and takes them back.
func TestLocalProxy(t *testing.T) {
	s := newCluster(t, withKeepalived...)
	s.change(withLocalProxy, noFailure)
	s.wantNodesAt(loopback)

	seen := s.Measure("another router id", func() { s.must(s.Change("--set=cluster.balancer.routerId=8")) })
	for _, host := range s.Hosts() {
		if e := seen[host.Name]; noFailure(e) != nil || len(e.CutFrom) > 0 {
			t.Errorf("%s noticed the new election: %v, and %d watches were cut", host.Name, noFailure(e), len(e.CutFrom))
		}
	}
	s.must(s.Drift())

	s.change("--set=cluster.balancer.localProxy=false", noFailure)
	s.wantNodesAt("https://api.lab.example:8443")
	s.WaitUntilReady()
}

// TestExternal has a relay on the operator's host for somebody else's balancer, and no DNS.
func TestExternal(t *testing.T) {
	s := scenario{site.New(t), t}
	_, err := s.Outside().Start("socat", "TCP-LISTEN:8443,fork,reuseaddr", "TCP:192.0.2.11:6443")
	s.must(err)
	s.BringUp(vipCluster, withLocalProxy, "--set=cluster.balancer.type=external", "--set=cluster.endpoint.domain=",
		"--set=cluster.endpoint.address=192.0.2.1", "--set=cluster.endpoint.port=8443")
	s.wantNodesAt(loopback)
	s.must(s.Drift())
	s.expect("remove", func() { s.must(s.Remove()) }, noFailure)
	s.wantNodesAt("https://192.0.2.1:8443")
}

// TestDualStack adds a second VIP and an exporter to kube-vip, and takes them away.
func TestDualStack(t *testing.T) {
	needKubeVIP(t)
	s := newCluster(t, vipCluster, "--set=cluster.balancer.type=kube-vip", withLocalProxy)
	second := netip.MustParseAddr("2001:db8::10")
	s.Outside().MustRun("ip", "address", "add", "2001:db8::1/64", "dev", "eth0", "nodad")
	for _, host := range s.Hosts() {
		host.MustRun("ip", "address", "add", "2001:db8::"+strings.TrimPrefix(host.Address.String(), "192.0.2.")+"/64", "dev", "eth0", "nodad")
	}
	hasMetrics := func() bool { return strings.Contains(s.Host("cp-1").MustRun("ss", "-Htlnp"), "kube-vip") }
	if hasMetrics() {
		t.Error("kube-vip listens without a metricsPort")
	}

	s.changeAsAnnounced("--set=cluster.endpoint.address6="+second.String(), "--set=cluster.balancer.metricsPort=2113")
	const ca = "/tmp/ca.crt"
	s.Outside().WriteFile(ca, s.Host("cp-1").MustRun("cat", "/etc/kubernetes/pki/ca.crt"), 0o644)
	answers := func() error {
		_, err := s.Outside().Run("curl", "-fsS", "-m", "1", "--cacert", ca, "https://[2001:db8::10]:6443/version")
		return err
	}
	wait.Until(t, "the second VIP answers", answers)
	if text := s.Outside().MustRun("curl", "-fsS", "http://192.0.2.11:2113/metrics"); !strings.Contains(text, "process_start_time_seconds") {
		t.Errorf("kube-vip's metrics:\n%s", text)
	}
	holder := s.holder()
	holder.Unplug()
	wait.Until(t, "the second VIP has moved", answers)
	holder.Plug()
	s.WaitUntilReady()

	s.changeAsAnnounced("--set=cluster.endpoint.address6=", "--set=cluster.balancer.metricsPort=")
	for _, host := range s.Hosts() {
		if host.Holds(second) {
			t.Errorf("%s still has %s", host.Name, second)
		}
	}
	s.remove()
}

// wantNodesAt checks what the worker's kubelet and kube-proxy dial.
func (s scenario) wantNodesAt(url string) {
	s.t.Helper()
	ofKubeProxy, err := s.Kubectl("get", "configmap", "kube-proxy", "--namespace=kube-system", "--output=jsonpath={.data}")
	s.must(err)
	for _, text := range []string{s.Host("worker-1").MustRun("grep", "server:", "/etc/kubernetes/kubelet.conf"), ofKubeProxy} {
		if !strings.Contains(text, url) {
			s.t.Errorf("want %s in %s", url, text)
		}
	}
}
