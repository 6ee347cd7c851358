package lab

import (
	"errors"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/client"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/wait"
)

// The faults share a cluster, since starting one is most of the cost. Each leaves it as the next one needs it.
func TestFailover(t *testing.T) {
	t.Parallel()
	c := newFrontedCluster(t, ipv4)
	for _, fault := range []struct {
		name string
		test func(*testing.T, *frontedCluster)
	}{
		{"none", testHealthy},
		{"none, as the plugin sees it", testProbe},
		{"etcd stalls", testAllUnready},
		{"a server freezes", testFrozen},
		{"a server shuts down", testShuttingDown},
		{"a server is killed", testKilled},
		{"the VIP's holder is cut off and returns", testHolderCutOff},
		{"the holder's haproxy dies", testHolderLosesHaproxy},
		{"the holder loses power", testHolderLosesPower},
	} {
		if !t.Run(fault.name, func(t *testing.T) { fault.test(t, c) }) {
			return
		}
	}
}

func TestIPv6(t *testing.T) {
	t.Parallel()
	c := newFrontedCluster(t, ipv6)
	testHealthy(t, c)
	testHolderLosesPower(t, c)
}

func testHealthy(t *testing.T, c *frontedCluster) {
	for _, f := range c.fronts {
		if _, err := f.Get(servicesPath); err != nil {
			t.Errorf("through %s: %v", f.balancer, err)
		}
	}
	for _, f := range c.fronts[:2] {
		if err := c.servers[0].DryRun(f.pod); err != nil {
			t.Errorf("the static pod of %s: %v", f.balancer, err)
		}
	}
}

func testAllUnready(t *testing.T, c *frontedCluster) {
	var watches []*client.Watch
	for _, f := range c.fronts {
		for _, server := range c.servers {
			watches = append(watches, f.watchOn(t, server))
		}
	}
	c.Etcd.Signal(syscall.SIGSTOP)
	for _, server := range c.servers {
		wait.Until(t, server.Host.Name+" fails /readyz", func() error { return not(server.Ready()) })
	}
	// Long enough for every health check to have failed several times. A longer wait can only make the test harder.
	time.Sleep(6 * time.Second)
	for _, f := range c.fronts {
		waitForAnswers(t, f.balancer, f.request)
		if _, err := f.host.Run("curl", "-fsS", "http://127.0.0.1:8081/healthz"); f.pod != "" && err != nil {
			t.Errorf("kubelet would restart %s: %v", f.balancer, err)
		}
	}
	c.Etcd.Signal(syscall.SIGCONT)
	c.servers[0].WaitUntilReady()
	c.sendEvent(t, "after-the-stall", watches)
}

func testFrozen(t *testing.T, c *frontedCluster) {
	frozen := c.servers[2]
	fronts := c.checkingFronts()
	var watches []*client.Watch
	for _, f := range fronts {
		watches = append(watches, f.watchOn(t, frozen))
	}
	// A watch's first events come in no order of age, and another server may have started after the last of them.
	c.sendEvent(t, "before-freezing", watches)
	frozen.Signal(syscall.SIGSTOP)
	c.servers[0].CreateService("while-frozen")
	for i, f := range fronts {
		wait.Until(t, f.balancer+" releases the frozen server's watch", func() error {
			if _, ended := watches[i].Ended(); !ended {
				return errors.New("it is still open")
			}
			return nil
		})
		waitForAnswers(t, f.balancer, f.request)
		resumed, err := f.Watch(watches[i].Version())
		if err != nil {
			t.Fatal(err)
		}
		wait.Until(t, "the resumed watch gets what it missed", func() error { return sawService(resumed, "while-frozen") })
		resumed.Close()
	}
	frozen.Signal(syscall.SIGCONT)
	c.waitUntilSpread(t)
}

func testShuttingDown(t *testing.T, c *frontedCluster) {
	leaving := c.servers[2]
	fronts := c.checkingFronts()
	var watches []*client.Watch
	for _, f := range fronts {
		// One on each server, or the balancer would avoid the leaving one just for having more connections.
		for _, server := range c.servers {
			watches = append(watches, f.watchOn(t, server))
		}
	}
	leaving.Signal(syscall.SIGTERM)
	for _, f := range fronts {
		waitForAnswers(t, f.balancer, f.request, leaving.ID)
		f.watchOn(t, c.servers[0])
		f.watchOn(t, c.servers[1])
	}
	c.sendEvent(t, "while-leaving", watches)
}

// The balancers still take the server for a good one when these requests begin.
func testKilled(t *testing.T, c *frontedCluster) {
	c.servers[1].Kill()
	for range 20 {
		for _, f := range c.fronts {
			if _, err := f.request(); err != nil {
				t.Errorf("through %s: %v", f.balancer, err)
			}
		}
	}
}

func testHolderCutOff(t *testing.T, c *frontedCluster) {
	first := waitForOneHolder(t, c.vip, c.holders)
	first.Unplug()
	c.waitForMove(t, first)
	first.Plug()
	waitForOneHolder(t, c.vip, c.holders)
	waitForAnswers(t, "the VIP", c.vipFront.request)
}

func testHolderLosesHaproxy(t *testing.T, c *frontedCluster) {
	first := waitForOneHolder(t, c.vip, c.holders)
	first.haproxy.Kill()
	second := c.waitForMove(t, first)
	if holder := waitForOneHolder(t, c.vip, c.holders); holder != second {
		t.Errorf("%s holds the VIP, not %s", holder.Name, second.Name)
	}
}

func testHolderLosesPower(t *testing.T, c *frontedCluster) {
	first := waitForOneHolder(t, c.vip, c.holders)
	first.PowerOff()
	c.waitForMove(t, first)
}

// sendEvent creates a Service, and waits until every watch has seen it.
func (c *frontedCluster) sendEvent(t *testing.T, service string, watches []*client.Watch) {
	t.Helper()
	c.servers[0].CreateService(service)
	for _, watch := range watches {
		wait.Until(t, "every watch goes on", func() error { return sawService(watch, service) })
	}
}

// waitForMove waits until another host has the VIP and serves it.
func (c *frontedCluster) waitForMove(t *testing.T, from *holder) *holder {
	t.Helper()
	others := slices.DeleteFunc(slices.Clone(c.holders), func(n *holder) bool { return n == from })
	next := waitForOneHolder(t, c.vip, others)
	waitForAnswers(t, "the VIP", c.vipFront.request)
	return next
}

func (c *frontedCluster) checkingFronts() []front {
	return slices.DeleteFunc(slices.Clone(c.fronts), func(f front) bool { return !f.checksHealth })
}

func not(err error) error {
	if err == nil {
		return errors.New("it succeeded")
	}
	return nil
}
