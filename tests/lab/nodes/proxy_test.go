//go:build nodes

package nodes

import (
	"slices"
	"strings"
	"testing"
)

const (
	kubeKey   = "testdata/kubekey.yaml"
	kubespray = "testdata/kubespray.ini"
)

// TestQuick is the scenario that CI runs.
func TestQuick(t *testing.T) {
	s := newCluster(t, kubeKey)
	s.wantProxy("haproxy")
	s.change("--set=hosts[cp-3].state=draining", noFailure, watchesKept())
	s.change("--set=cluster.balancer.timeouts.idle=2h", noRefusal)
	s.badChange("--templates=testdata/bad-haproxy", "haproxy refuses the new config", noFailure, watchesKept())
	s.remove()
}

func TestHaproxy(t *testing.T) {
	s := newCluster(t, kubeKey)
	s.change("testdata/fourth-server.yaml", noFailure, watchesKept())
	s.wantBackends("cp-1", "cp-2", "cp-3", "cp-4")
	s.change("--set=hosts[cp-2].state=draining", noFailure, watchesKept())
	s.wantBackends("cp-1", "cp-3", "cp-4")
	s.change("--set=hosts[cp-2].state=absent", noFailure, watchesKept(s.ServerOn("cp-2")))

	s.badChange("--templates=testdata/bad-pod", "does not stay up", noFailure, watchesKept())
	s.change("--set=cluster.balancer.image=docker.io/library/haproxy:other", noRefusal)
	s.badChange("--set=cluster.balancer.image=library/missing:1", "pull-haproxy-image", noFailure, watchesKept())
	s.powerCycle("worker-1")
	s.wantBackends("cp-1", "cp-3", "cp-4")
	s.powerCycle("cp-1", "cp-3", "cp-4", "worker-1")
	s.Host("worker-1").MustRun("sh", "-c", "kubeadm upgrade node && systemctl restart kubelet")
	s.WaitUntilReady()
	s.must(s.Drift())
}

func TestNginx(t *testing.T) {
	s := newCluster(t, kubespray)
	s.wantProxy("nginx")
	s.change("--set=hosts[cp-2].state=draining", noFailure)
	s.wantBackends("cp-1", "cp-3")
	s.change("--set=cluster.balancer.timeouts.idle=2h", noRefusal)
	s.badChange("--templates=testdata/bad-nginx", "nginx refuses the new config", noFailure, watchesKept())

	s.change("--set=cluster.balancer.image=docker.io/library/nginx:other", noRefusal)

	// The script must see these before it has touched anything.
	s.badChange("--set=cluster.balancer.healthPort=22", "is in use by sshd", noFailure, watchesKept())
	s.Host("worker-1").MustRun("mv", "/usr/local/bin/crictl", "/root")
	s.badChange("--set=cluster.balancer.timeouts.idle=3h", "install crictl", noFailure, watchesKept())
	s.Host("worker-1").MustRun("mv", "/root/crictl", "/usr/local/bin")

	s.powerCycle("worker-1")
	s.remove()
}

// wantProxy checks that the worker's kubelet talks to the API through this program, and to nothing else.
func (s scenario) wantProxy(program string) {
	s.t.Helper()
	dialled := s.Host("worker-1").MustRun("sh", "-c", `ss -Htnp 'dport = :6443' | awk '/kubelet/ { print $5 }' | sort -u`)
	listening := s.Host("worker-1").MustRun("ss", "-Htlnp", "src 127.0.0.1:6443")
	if dialled != "127.0.0.1:6443\n" || !strings.Contains(listening, program) {
		s.t.Errorf("kubelet dials %q, and on loopback listens %q", dialled, listening)
	}
}

// wantBackends checks that the worker's new connections go to all of these servers, and to no other.
func (s scenario) wantBackends(names ...string) {
	s.t.Helper()
	reached := s.ServersReachedFrom("worker-1")
	for _, name := range names {
		if !slices.Contains(reached, s.ServerOn(name)) || len(reached) != len(names) {
			s.t.Errorf("the worker reaches %d servers, want %s and only %s", len(reached), name, names)
		}
	}
}
