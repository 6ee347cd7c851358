//go:build nodes

package nodes

import (
	"strings"
	"testing"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/site"
)

// TestInstaller has examples/installer make a cluster, add a server and delete the VIP. It keeps /etc/hosts for itself.
func TestInstaller(t *testing.T) {
	s := scenario{site.New(t), t}
	s.UseInstaller()
	s.BringUp("testdata/installer.yaml")
	s.wantNodesAt("https://api.lab.example:8443")

	const server = "--set=hosts[2]={name: cp-2, roles: [control-plane], address: 192.0.2.12/24}"
	s.expect("a server is added", func() { s.must(s.Change(server)) })
	s.WaitUntilReady()
	if config := s.Host("cp-1").MustRun("cat", "/etc/haproxy/haproxy.cfg"); !strings.Contains(config, "192.0.2.12") {
		t.Errorf("cp-1 does not balance over the new server:\n%s", config)
	}

	s.expect("the VIP is deleted", func() { s.must(s.Remove()) }, noFailure)
	s.WaitUntilReady()
	for _, host := range s.Hosts() {
		// A script notes there each name that it maps.
		if _, err := host.Run("test", "-e", "/var/lib/fairlead/names"); err == nil || host.Holds(vip) {
			t.Errorf("%s has the VIP, or fairlead has edited its /etc/hosts", host.Name)
		}
	}
}
