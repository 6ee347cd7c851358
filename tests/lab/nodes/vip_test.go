//go:build nodes

package nodes

import (
	"fmt"
	"net/netip"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/site"
)

const vipCluster = "testdata/vip.yaml"

var vip = netip.MustParseAddr("192.0.2.10")

func TestKeepalived(t *testing.T) {
	s := newCluster(t, vipCluster, "--set=cluster.balancer.type=keepalived", "--set=cluster.endpoint.port=8443")
	s.withHandovers(1, func() { s.change("--set=cluster.balancer.unicast=true", gapWithin(2*time.Second)) })
	s.withHandovers(0, func() {
		s.badChange("--set=cluster.interface=eth9", "no interface eth9", noFailure, watchesKept())
		s.badChange("--templates=testdata/bad-haproxy", "put back /etc/haproxy/haproxy.cfg", noFailure, watchesKept())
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
	s.remove()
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
	if len(holders) == 0 || len(holders) > most+1 {
		s.t.Errorf("want a holder, and at most %d handovers", most)
	}
}
