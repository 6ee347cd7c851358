package lab

import (
	"fmt"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/client"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/cluster"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/network"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/plugin"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/wait"
)

const (
	// The API server answers this without etcd.
	versionPath = "/version"
	// This needs etcd, and credentials.
	servicesPath = "/api/v1/namespaces/default/services"
)

// A front is a client of the API servers, behind one type of balancer.
type front struct {
	*client.Client
	balancer string
	host     *network.Host
	// The manifest of a node-local proxy.
	pod string
	// Open-source nginx learns of a fault only from a connection that fails.
	checksHealth bool
}

// A frontedCluster has every balancer at once, with default settings, so that one fault tests them all.
type frontedCluster struct {
	*cluster.Cluster
	servers []*cluster.APIServer
	fronts  []front
	// The keepalived hosts, and the front that dials their address.
	holders  []*holder
	vip      netip.Addr
	vipFront front
}

func newFrontedCluster(t *testing.T, s subnet) *frontedCluster {
	t.Helper()
	controlPlane := []plugin.Host{s.host("cp-1", 11, "control-plane"), s.host("cp-2", 12, "control-plane"), s.host("cp-3", 13, "control-plane")}
	balancers := []plugin.Host{s.host("lb-1", 31, "balancer"), s.host("lb-2", 32, "balancer"), s.host("lb-3", 33, "balancer")}
	workers := []plugin.Host{s.host("haproxy", 21, "worker"), s.host("nginx", 22, "worker")}
	var proxies []plugin.Response
	for _, worker := range workers {
		proxies = append(proxies, plugin.Render(t, plugin.Document{Cluster: localProxy(worker.Name), Hosts: append(controlPlane, worker)}))
	}
	keepalived := plugin.Render(t, plugin.Document{Cluster: s.keepalived(), Hosts: slices.Concat(controlPlane, balancers)})

	names := slices.Concat(proxies[0].Endpoint.CertSANs, keepalived.Endpoint.CertSANs)
	c := &frontedCluster{Cluster: cluster.New(t, s.etcd(), proxies[0].Endpoint.URL, names), vip: s.vip()}
	add := func(host plugin.Host) *network.Host { return c.AddHost(host.Name, netip.MustParsePrefix(host.Address)) }
	c.servers = append(c.servers, c.Init(add(controlPlane[0])))
	for _, host := range controlPlane[1:] {
		c.servers = append(c.servers, c.JoinControlPlane(add(host)))
	}
	for _, server := range c.servers {
		server.WaitUntilReady()
	}

	for i, worker := range workers {
		host := add(worker)
		pod := startProxy(t, host, proxies[i])
		c.fronts = append(c.fronts, front{c.Admin(host, proxies[i].Endpoint.URL), worker.Name, host, pod, worker.Name != "nginx"})
	}
	for _, host := range balancers {
		c.holders = append(c.holders, startHolder(t, add(host), keepalived))
	}
	outsider := c.AddHost("client", s.address(41))
	c.vipFront = front{c.Admin(outsider, keepalived.Endpoint.URL), "keepalived", outsider, "", true}
	c.fronts = append(c.fronts, c.vipFront)
	c.waitUntilSpread(t)
	return c
}

func (f front) request() (client.Server, error) { return f.Get(versionPath) }

// startTraffic opens ten connections a second.
func (f front) startTraffic(t *testing.T) *client.Traffic {
	traffic := client.StartTraffic(100*time.Millisecond, f.request)
	t.Cleanup(func() { traffic.Stop() })
	return traffic
}

// watchOn tries until a watch lands on this server.
func (f front) watchOn(t *testing.T, server *cluster.APIServer) *client.Watch {
	t.Helper()
	var found *client.Watch
	var others []*client.Watch
	wait.Until(t, f.balancer+" sends a watch to "+server.Host.Name, func() (err error) {
		if found, err = f.Watch(""); err != nil || found.Server == server.ID {
			return err
		}
		// Held open, so that the next goes elsewhere.
		others = append(others, found)
		return fmt.Errorf("%d went elsewhere", len(others))
	})
	for _, other := range others {
		other.Close()
	}
	t.Cleanup(found.Close)
	wait.Until(t, "the watch has caught up", func() error { return sawService(found, "kubernetes") })
	return found
}

func sawService(watch *client.Watch, name string) error {
	if watch.Saw(name) {
		return nil
	}
	_, ended := watch.Ended()
	return fmt.Errorf("no event for %s (watch ended: %t)", name, ended)
}

// waitUntilSpread waits until every balancer uses every server.
func (c *frontedCluster) waitUntilSpread(t *testing.T) {
	t.Helper()
	for _, f := range c.fronts {
		for _, server := range c.servers {
			f.watchOn(t, server).Close()
		}
	}
}

// waitForOneHolder waits until exactly one of the hosts holds the address, and gives it.
func waitForOneHolder(t *testing.T, vip netip.Addr, holders []*holder) (found *holder) {
	t.Helper()
	wait.Until(t, "exactly one host holds the VIP", func() error {
		var names []string
		for _, n := range holders {
			if n.Holds(vip) {
				found, names = n, append(names, n.Name)
			}
		}
		if len(names) != 1 {
			return fmt.Errorf("its holders are %v", names)
		}
		return nil
	})
	return found
}

// waitForAnswers waits for an unbroken run of good requests, none of them to a server that is to be avoided.
func waitForAnswers(t *testing.T, who string, request func() (client.Server, error), avoid ...client.Server) {
	t.Helper()
	wait.Until(t, "requests succeed for "+who, func() error {
		for range 20 {
			server, err := request()
			if err != nil {
				return err
			}
			if slices.Contains(avoid, server) {
				return fmt.Errorf("one reached the wrong server")
			}
		}
		return nil
	})
}
