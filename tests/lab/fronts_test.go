package lab

import (
	"fmt"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/client"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/cluster"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/node"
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
	node     *node.Node
	// Open-source nginx learns of a fault only from a connection that fails.
	checksHealth bool
}

// A frontedCluster has every balancer at once, with default settings, so that one fault tests them all.
type frontedCluster struct {
	*cluster.Cluster
	servers []*cluster.APIServer
	fronts  []front
	// The keepalived hosts, and the front that dials their address.
	holders  []*node.Node
	vipFront front
}

func newFrontedCluster(t *testing.T) *frontedCluster {
	t.Helper()
	controlPlane := []plugin.Host{ipv4.host("cp-1", 11, "control-plane"), ipv4.host("cp-2", 12, "control-plane"), ipv4.host("cp-3", 13, "control-plane")}
	balancers := []plugin.Host{ipv4.host("lb-1", 31, "balancer"), ipv4.host("lb-2", 32, "balancer"), ipv4.host("lb-3", 33, "balancer")}
	workers := []plugin.Host{ipv4.host("haproxy", 21, "worker"), ipv4.host("nginx", 22, "worker")}
	var proxies []plugin.Bundle
	for _, worker := range workers {
		proxies = append(proxies, plugin.Render(t, plugin.Document{Cluster: localProxy(worker.Name), Hosts: append(controlPlane, worker)}))
	}
	keepalived := plugin.Render(t, plugin.Document{Cluster: ipv4.keepalived(6443, false), Hosts: slices.Concat(controlPlane, balancers)})

	names := slices.Concat(proxies[0].Endpoint.CertSANs, keepalived.Endpoint.CertSANs)
	c := &frontedCluster{Cluster: cluster.New(t, ipv4.etcd(), proxies[0].Endpoint.URL, names)}
	c.servers = append(c.servers, c.Init(c.AddNode(controlPlane[0].Name, controlPlane[0].Address)))
	for _, host := range controlPlane[1:] {
		c.servers = append(c.servers, c.JoinControlPlane(c.AddNode(host.Name, host.Address)))
	}
	for _, server := range c.servers {
		server.WaitUntilReady()
	}

	for i, worker := range workers {
		n := c.AddNode(worker.Name, worker.Address)
		proxies[i].RunPhase(t, n.Host, "prepare")
		c.JoinWorker(n)
		proxies[i].RunPhase(t, n.Host, "joined")
		c.fronts = append(c.fronts, front{n.Kubelet.Client(), worker.Name, n, worker.Name != "nginx"})
	}
	for _, host := range balancers {
		n := c.AddNode(host.Name, host.Address)
		keepalived.RunPhase(t, n.Host, "prepare")
		c.holders = append(c.holders, n)
	}
	outsider := c.AddNode("client", ipv4.address(41))
	c.vipFront = front{c.Admin(outsider, keepalived.Endpoint.URL), "keepalived", outsider, true}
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
	wait.Until(t, f.balancer+" sends a watch to "+server.Node.Name, func() (err error) {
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

// waitForOneHolder waits until exactly one of the nodes holds the address, and gives it.
func waitForOneHolder(t *testing.T, vip netip.Addr, nodes []*node.Node) (holder *node.Node) {
	t.Helper()
	wait.Until(t, "exactly one host holds the VIP", func() error {
		var names []string
		for _, n := range nodes {
			if n.Holds(vip) {
				holder, names = n, append(names, n.Name)
			}
		}
		if len(names) != 1 {
			return fmt.Errorf("its holders are %v", names)
		}
		return nil
	})
	return holder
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
