//go:build nodes

package nodes

import (
	"errors"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/site"
)

var toKubeVIP = []string{"--set=cluster.balancer.type=kube-vip", "--set=cluster.endpoint.address=192.0.2.10", "--set=cluster.interface=eth0"}

// TestDeadServer goes on to kube-vip, and then to no balancer.
func TestDeadServer(t *testing.T) {
	needKubeVIP(t)
	s := newCluster(t, kubeKey)
	s.Bury("cp-2")
	edits := []string{"testdata/fourth-server.yaml", "--set=hosts[cp-2].state=absent"}
	if err := s.Change(edits...); err == nil || !strings.Contains(err.Error(), "cp-2: the connection to 192.0.2.12 failed") {
		t.Fatalf("without --skip-host: %v", err)
	}
	s.Flags = []string{"--skip-host=cp-2"}
	s.changeAsAnnounced(edits...)
	s.wantBackends("cp-1", "cp-3", "cp-4")
	if nodes, err := s.Kubectl("get", "nodes", "--output=name"); err != nil || strings.Contains(nodes, "cp-2") {
		t.Errorf("the cluster has %s (%v)", nodes, err)
	}

	s.changeAsAnnounced(toKubeVIP...)
	s.remove()
}

// TestTakeover ends with a removal, which gives the hand-written files back.
func TestTakeover(t *testing.T) {
	s := newCluster(t, withKeepalived...)
	byHand, servers := map[string]string{}, []string{"cp-1", "cp-2", "cp-3"}
	for _, path := range []string{"/etc/haproxy/haproxy.cfg", "/etc/keepalived/keepalived.conf"} {
		text, err := os.ReadFile("testdata/by-hand" + path[strings.LastIndex(path, "/"):])
		s.must(err)
		byHand[path] = string(text)
	}
	for _, host := range s.Hosts() {
		host.MustRun("sh", "-c", "systemctl stop keepalived; rm -rf /var/lib/fairlead /etc/fairlead /usr/libexec/keepalived")
	}
	for _, name := range servers {
		for path, text := range byHand {
			_, err := s.Host(name).RunWithInput(text, "sh", "-c", `cat >"$0" && chmod 644 "$0"`, path)
			s.must(err)
		}
		s.Host(name).MustRun("systemctl", "restart", "haproxy", "keepalived")
	}
	s.WaitUntilReady()

	s.changeAsAnnounced("--set=cluster.giveUp=[routerId, authPass]")
	if config := s.Host("cp-2").MustRun("cat", "/etc/haproxy/haproxy.cfg"); !strings.Contains(config, "Rendered by fairlead") {
		t.Errorf("cp-2 still has:\n%s", config)
	}
	s.expect("remove", func() { s.must(s.Remove()) }, noFailure)
	s.must(s.Remove())
	for _, name := range servers {
		for path, text := range byHand {
			if now := s.Host(name).MustRun("cat", path); now != text {
				t.Errorf("%s has this in %s:\n%s", name, path, now)
			}
		}
		s.Host(name).MustRun("sh", "-c", "systemctl is-active haproxy && systemctl is-active keepalived")
	}
}

// TestKilled takes a detour to another balancer and port, and kills apply eight times on the way.
func TestKilled(t *testing.T) {
	s := newCluster(t, kubeKey)
	edits := []string{"--set=cluster.balancer.type=keepalived", "--set=cluster.endpoint.address=192.0.2.10",
		"--set=cluster.endpoint.port=8443", "--set=cluster.interface=eth0"}
	random := rand.New(rand.NewPCG(1, 1))
	s.asAnnounced("killed", func() error {
		for range 8 {
			s.KillAfter = time.Duration(2000+random.IntN(18000)) * time.Millisecond
			if err := s.Change(edits...); !errors.Is(err, site.ErrKilled) {
				s.KillAfter = 0
				return err
			}
			t.Logf("killed after %s", s.KillAfter)
		}
		s.KillAfter = 0
		return s.Change(edits...)
	})
	s.wantEndpoint("api.lab.example:8443")
	s.remove()
}
