//go:build nodes

package nodes

import (
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/plugin"
)

var withKeepalived = []string{vipCluster, "--set=cluster.balancer.type=keepalived", "--set=cluster.endpoint.port=8443"}

// TestChanges takes one cluster from keepalived on its servers to a proxy on each node.
func TestChanges(t *testing.T) {
	s := newCluster(t, withKeepalived...)
	s.changeAsAnnounced("--set=cluster.balancer.routerId=8")
	s.changeAsAnnounced("testdata/worker-balances.yaml")
	s.changeAsAnnounced("--set=cluster.balancer.type=haproxy", "--set=cluster.endpoint.address=", "--set=cluster.endpoint.port=6443")
	s.wantProxy("haproxy")
	s.wantEndpoint("api.lab.example:6443")
	s.changeAsAnnounced("--set=cluster.endpoint.port=8443")
	s.wantEndpoint("api.lab.example:8443")
}

// TestPromotion has a proxy on the servers too, through which the worker joins again.
func TestPromotion(t *testing.T) {
	s := newCluster(t, kubeKey, "--set=cluster.endpoint.port=8443")
	s.changeAsAnnounced("testdata/worker-promoted.yaml")
}

// TestNewVIP has no domain, so that every client must be told of the new address.
func TestNewVIP(t *testing.T) {
	needKubeVIP(t)
	s := newCluster(t, vipCluster, "--set=cluster.balancer.type=kube-vip", "--set=cluster.endpoint.domain=")
	s.changeAsAnnounced("--set=cluster.endpoint.address=192.0.2.9")
	s.wantEndpoint("192.0.2.9:6443")
	s.remove()
	s.wantEndpoint("192.0.2.11:6443")
}

// TestUpgrade starts from hosts that the released version set up.
func TestUpgrade(t *testing.T) {
	input := append(slices.Clone(withKeepalived), "--set=cluster.balancer.routerId=7")
	s := newCluster(t, input...)
	s.ReinstallAsReleased(input...)
	s.changeAsAnnounced()
}

func (s scenario) changeAsAnnounced(edits ...string) {
	s.t.Helper()
	s.asAnnounced(strings.Join(edits, " "), func() error { return s.Change(edits...) })
}

// asAnnounced fails if the VIP ever has two holders, or if a request fails where no interruption was announced.
func (s scenario) asAnnounced(title string, change func() error) {
	s.t.Helper()
	stop := s.watchHolders(vip)
	s.Interruptions = nil
	seen := s.Measure(title, func() { s.must(change()) })
	stop()
	s.t.Logf("announced: %+v", s.Interruptions)
	for name, experience := range seen {
		isNamed := func(gap plugin.Interruption) bool {
			if name == s.Outside().Name {
				return slices.Contains(gap.Clients, "outside")
			}
			return slices.Contains(gap.Clients, "kubelet") && slices.Contains(gap.Hosts, name)
		}
		if err := noFailure(experience); err != nil && !slices.ContainsFunc(s.Interruptions, isNamed) {
			s.t.Errorf("%s: %s had a gap that was not announced: %v", title, name, err)
		}
	}
	s.WaitUntilReady()
	s.must(s.Drift())
}

// watchHolders fails if two hosts hold an address on three looks in a row. One look can fall on a handover.
func (s scenario) watchHolders(address netip.Addr) (stop func()) {
	hosts, done, stopped := s.Hosts(), make(chan struct{}), make(chan struct{})
	s.t.Cleanup(func() { <-stopped })
	go func() {
		defer close(stopped)
		for looks := 0; ; {
			select {
			case <-done:
				return
			case <-s.t.Context().Done():
				return
			case <-time.After(300 * time.Millisecond):
			}
			var holders []string
			for _, host := range hosts {
				if host.Holds(address) {
					holders = append(holders, host.Name)
				}
			}
			if looks++; len(holders) < 2 {
				looks = 0
			} else if looks == 3 {
				s.t.Errorf("%s hold %s at once", holders, address)
			}
		}
	}()
	return func() { close(done) }
}

// wantEndpoint checks what kubeadm's and kube-proxy's settings name.
func (s scenario) wantEndpoint(socket string) {
	s.t.Helper()
	texts := map[string]string{}
	for _, file := range []string{"admin.conf", "super-admin.conf"} {
		texts[file] = s.Host("cp-1").MustRun("grep", "server:", "/etc/kubernetes/"+file)
	}
	for name, namespace := range map[string]string{"cluster-info": "kube-public", "kubeadm-config": "kube-system", "kube-proxy": "kube-system"} {
		text, err := s.Kubectl("get", "configmap", name, "--namespace", namespace, "--output=jsonpath={.data}")
		s.must(err)
		texts[name] = text
	}
	for name, text := range texts {
		if !strings.Contains(text, socket) {
			s.t.Errorf("%s does not name %s: %s", name, socket, text)
		}
	}
}
