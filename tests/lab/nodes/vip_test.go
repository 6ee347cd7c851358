//go:build nodes

package nodes

import (
	"fmt"
	"net/netip"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/network"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/site"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/wait"
)

const vipCluster = "testdata/vip.yaml"

var vip = netip.MustParseAddr("192.0.2.10")

func TestKeepalived(t *testing.T) {
	s := newCluster(t, vipCluster, "--set=cluster.balancer.type=keepalived", "--set=cluster.endpoint.port=8443")
	s.withHandovers(1, func() { s.change("--set=cluster.balancer.healthPort=8082", gapWithin(2*time.Second)) })
	s.withHandovers(0, func() {
		s.badChange("--set=cluster.interface=eth9", "no interface eth9", noFailure, watchesKept())
		s.badChange("--templates=testdata/bad-haproxy", "put back /etc/haproxy/haproxy.cfg", noFailure, watchesKept())
		s.badChange("--templates=testdata/bad-keepalived", "keepalived refuses", noFailure, watchesKept())
	})
	s.powerCycle("cp-1", "cp-2", "cp-3", "worker-1")
	s.remove()
}

func needKubeVIP(t *testing.T) {
	if os.Getenv(site.KubeVIPVariable) == "" {
		t.Skipf("NOT RUN: kube-vip's scenarios need the path of its program in %s", site.KubeVIPVariable)
	}
}

func TestKubeVIP(t *testing.T) {
	needKubeVIP(t)
	s := newCluster(t, vipCluster, "--set=cluster.balancer.type=kube-vip")
	s.withHandovers(1, func() { s.change("--set=cluster.balancer.lease.duration=20", gapWithin(2*time.Second)) })
	s.withHandovers(0, func() {
		s.badChange("--set=cluster.interface=eth9", "no interface eth9", noFailure, watchesKept())
		s.badChange("--set=cluster.balancer.env.vip_interface=eth9", "does not stay up", noFailure, watchesKept())
	})
	s.powerCycle("cp-1", "cp-2", "cp-3", "worker-1")
	s.remove()
}

// TestNewName gives a running cluster's endpoint a domain that neither its certificates nor a NO_PROXY has.
func TestNewName(t *testing.T) {
	s := newCluster(t, vipCluster, "--set=cluster.balancer.type=keepalived", "--set=cluster.endpoint.port=8443")
	const edit, settings = "--set=cluster.endpoint.domain=new.lab.example", "/etc/default/kubelet"
	worker := s.Host("worker-1")
	worker.MustRun("sh", "-c", `printf 'HTTPS_PROXY=http://127.0.0.1:9\nNO_PROXY=api.lab.example\n' >$0`, settings)
	s.expect(edit, func() {
		if err := s.Change(edit); err == nil || !strings.Contains(err.Error(), "add new.lab.example to its NO_PROXY") {
			t.Fatalf("with the old NO_PROXY: %v", err)
		}
	}, noFailure)
	worker.MustRun("sed", "-i", "s/=api.lab/=.lab/", settings)
	s.change(edit, noFailure)
	s.WaitUntilReady()
}

func gapWithin(limit time.Duration) promise {
	return func(e site.Experience) error {
		if gap := e.LongestGap(); gap > limit {
			return fmt.Errorf("no answer came for %s", gap)
		}
		return nil
	}
}

// withHandovers fails if the VIP moves more often during event.
func (s scenario) withHandovers(most int, event func()) {
	s.t.Helper()
	if holders := s.holdersDuring(event); len(holders) == 0 || len(holders) > most+1 {
		s.t.Errorf("want a holder, and at most %d handovers", most)
	}
}

// holdersDuring gives the hosts that hold the VIP during event, in turn.
func (s scenario) holdersDuring(event func()) []string {
	s.t.Helper()
	hosts, ctx := s.Hosts(), s.t.Context()
	done, result := make(chan struct{}), make(chan []string, 1)
	go func() {
		var holders []string
		for ctx.Err() == nil {
			for _, host := range hosts {
				if host.Holds(vip) {
					holders = slices.Compact(append(holders, host.Name))
				}
			}
			select {
			case <-done:
				result <- holders
				return
			case <-time.After(100 * time.Millisecond):
			}
		}
	}()
	event()
	close(done)
	holders := <-result
	s.t.Logf("the VIP's holders: %s", holders)
	return holders
}

// holder waits until exactly one host has the VIP.
func (s scenario) holder() *network.Host {
	s.t.Helper()
	var holders []*network.Host
	wait.Until(s.t, "one host holds the VIP", func() error {
		if holders = slices.DeleteFunc(s.Hosts(), func(host *network.Host) bool { return !host.Holds(vip) }); len(holders) != 1 {
			return fmt.Errorf("%d do", len(holders))
		}
		return nil
	})
	return holders[0]
}
