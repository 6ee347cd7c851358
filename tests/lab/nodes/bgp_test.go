//go:build nodes

package nodes

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/site"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/wait"
)

const birdConfig = `router id 192.0.2.1;
protocol device {}
protocol kernel { ipv4 { export all; }; }
protocol bgp {
	local 192.0.2.1 as 65001;
	neighbor range 192.0.2.0/24 as 65000;
	ipv4 { import all; export none; };
}
`

func TestBGP(t *testing.T) {
	needKubeVIP(t)
	s := scenario{site.New(t), t}
	router := s.Outside()
	router.WriteFile("/etc/bird.conf", birdConfig, 0o644)
	router.MustRun("sysctl", "-w", "net.ipv4.ip_forward=1", "net.ipv4.conf.all.send_redirects=0", "net.ipv4.conf.eth0.send_redirects=0")
	_, err := router.Start("bird", "-f", "-c", "/etc/bird.conf", "-s", "/run/bird.ctl")
	s.must(err)
	waitForRoute := func(what string, isRight func(route string) bool) {
		t.Helper()
		wait.Until(t, what, func() error {
			if route := router.MustRun("ip", "route", "show", "198.51.100.10"); !isRight(route) {
				return fmt.Errorf("the router has %q", route)
			}
			return nil
		})
	}

	s.BringUp(vipCluster, "testdata/bgp.yaml")
	var first string
	waitForRoute("the route is learned", func(route string) bool {
		first = route
		return strings.Contains(route, "via 192.0.2.1")
	})
	for _, host := range s.Hosts() {
		if strings.Contains(first, fmt.Sprintf("via %s ", host.Address)) {
			s.change(fmt.Sprintf("--set=hosts[%s].state=draining", host.Name))
		}
	}
	waitForRoute("the route moves off the draining server", func(route string) bool { return route != "" && route != first })
	s.remove()
	waitForRoute("the route is withdrawn", func(route string) bool { return route == "" })
}
