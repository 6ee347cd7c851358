//go:build nodes

package nodes

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/site"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/wait"
)

const firstBootUnit = "fairlead-first-boot"

const fromUserData = "testdata/unattended.yaml"

// TestUnattended makes a cluster from user data, in an order that no plan has. Only kubeadm is run by hand.
func TestUnattended(t *testing.T) {
	s := scenario{site.New(t), t}
	s.Stock(fromUserData, withLocalProxy, "--set=cluster.balancer.type=keepalived", "--set=cluster.balancer.unicast=true",
		"--set=cluster.endpoint.port=8443")
	s.must(s.RunUserData("worker-1"))
	s.must(s.RunUserData("cp-2"))
	s.wantStatus("worker-1", "waiting for this host to join")
	s.PowerCycle("worker-1")

	t.Log("the first server comes last, and is slow to end its own phase")
	s.must(s.RunUserData("cp-1"))
	s.Host("cp-1").MustRun("systemctl", "stop", firstBootUnit)
	s.Init()

	t.Log("another program has the port of the worker's proxy")
	worker := s.Host("worker-1")
	worker.MustRun("systemd-run", "--unit=squatter", "busybox", "httpd", "-f", "-p", "127.0.0.1:6443")
	s.Join("worker-1")
	s.Host("cp-1").MustRun("systemctl", "start", firstBootUnit)
	s.wantStatus("worker-1", "Active: failed", "127.0.0.1:6443 is in use by busybox", "trying again in 20 s")
	s.wantStatus("cp-1", "waiting for node/worker-1 to get its balancer")
	s.wantNodesAt("https://api.lab.example:8443")

	worker.MustRun("systemctl", "stop", "squatter")
	s.wantFirstBootOver("worker-1", "cp-1")
	s.wantNodesAt(loopback)

	t.Log("a server that joins after `finish` has a kubelet with an HTTP proxy")
	second := s.Host("cp-2")
	second.MustRun("sh", "-c", `printf 'HTTPS_PROXY=http://127.0.0.1:9\nNO_PROXY=192.0.2.0/24,.lab.example\n' >/etc/default/kubelet`)
	s.Join("cp-2")
	s.wantFirstBootOver("cp-2")
	s.StartClients()
	s.must(s.Drift())

	t.Log("the unit stays out of the way of a change, even if cloud-init starts anew with the old user data")
	s.change("--set=cluster.balancer.healthPort=8082", noFailure)
	second.MustRun("sh", "-ec", "sh /etc/fairlead/prepare.sh --begin; systemctl enable --now "+firstBootUnit)
	s.wantFirstBootOver("cp-2")
	s.must(s.Drift())
}

// TestUnattendedKubeVIP has the VIP's first holder wait with its pod until another server can take over.
func TestUnattendedKubeVIP(t *testing.T) {
	needKubeVIP(t)
	s := scenario{site.New(t), t}
	s.Stock(fromUserData, "--set=cluster.balancer.type=kube-vip")
	for _, name := range []string{"cp-2", "worker-1", "cp-1"} {
		s.must(s.RunUserData(name))
	}
	s.Init()
	s.Join("worker-1")
	s.wantFirstBootOver("worker-1")
	s.wantStatus("cp-1", "waiting for another server that can hold 192.0.2.10")
	s.Host("cp-1").MustRun("grep", "super-admin.conf", "/etc/kubernetes/manifests/kube-vip.yaml")
	s.Join("cp-2")
	s.wantFirstBootOver("cp-2", "cp-1")
	s.StartClients()
	s.must(s.Drift())
}

func (s scenario) wantStatus(name string, texts ...string) {
	s.t.Helper()
	wait.Until(s.t, fmt.Sprintf("the unit on %s says %q", name, texts), func() error {
		status, _ := s.Host(name).Run("systemctl", "status", "--full", "--lines=30", firstBootUnit)
		for _, text := range texts {
			if !strings.Contains(status, text) {
				return fmt.Errorf("it says:\n%s", status)
			}
		}
		return nil
	})
}

func (s scenario) wantFirstBootOver(names ...string) {
	s.t.Helper()
	for _, name := range names {
		s.wantStatus(name, "; disabled;", "Active: inactive (dead)", "the first boot is over")
		s.t.Logf("%s:\n%s", name, s.Host(name).MustRun("journalctl", "--quiet", "--unit="+firstBootUnit))
	}
}
