package lab

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/client"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/cluster"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/node"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/plugin"
)

// lastingServer is the control-plane host that no job takes away.
const lastingServer = "cp-2"

// TestJobs takes a cluster through its life with nothing but fairlead's scripts, in fairlead's order, and kubeadm.
func TestJobs(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name    string
		subnet  subnet
		cluster plugin.Fields
	}{
		{"haproxy", ipv4, localProxy("haproxy")},
		{"nginx on IPv6", ipv6, localProxy("nginx")},
		{"keepalived with unicast", ipv4, ipv4.keepalived(8443, true)},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			j := &job{t: t, subnet: c.subnet, nodes: map[string]*node.Node{}, servers: map[string]*cluster.APIServer{}}
			j.bringUp(c.cluster)
			j.checkSettled()
			j.replace("cp-1", c.subnet.host("cp-4", 14, "control-plane"))
			j.checkSettled()
			j.follow(plugin.Remove(t, j.document))
			j.checkRemoved()
			j.checkTraffic()
		})
	}
}

type job struct {
	t        *testing.T
	subnet   subnet
	hasVIP   bool
	document plugin.Document
	cluster  *cluster.Cluster
	nodes    map[string]*node.Node
	servers  map[string]*cluster.APIServer
	traffic  []workerTraffic
	scripts  []scriptRun
}

type workerTraffic struct {
	*client.Traffic
	worker string
}

// A scriptRun lasts from the start of a script until every client is served.
type scriptRun struct {
	host       string
	start, end time.Time
}

func (j *job) bringUp(fields plugin.Fields) {
	j.document = plugin.Document{Cluster: fields, Hosts: []plugin.Host{
		j.subnet.host("cp-1", 11, "control-plane"), j.subnet.host("cp-2", 12, "control-plane"), j.subnet.host("cp-3", 13, "control-plane"),
		j.subnet.host("worker-1", 21, "worker"), j.subnet.host("worker-2", 22, "worker"),
	}}
	bundle := plugin.Render(j.t, j.document.WithInitHost("cp-1"))
	j.hasVIP = bundle.Endpoint.Address == j.subnet.vip().String()
	j.cluster = cluster.New(j.t, j.subnet.etcd(), bundle.Endpoint.URL, bundle.Endpoint.CertSANs)
	j.follow(bundle, j.document.Hosts...)
	j.checkBackends("cp-1", "cp-2", "cp-3")
}

// replace goes the way that the manual gives: add, verify, draining, absent.
func (j *job) replace(old string, successor plugin.Host) {
	j.change(j.document.WithHost(successor), successor)
	j.checkBackends("cp-1", "cp-2", "cp-3", successor.Name)
	j.change(j.document.WithState(old, "draining"))
	j.checkBackends("cp-2", "cp-3", successor.Name)
	j.change(j.document.WithState(old, "absent"))
	j.checkClean(j.nodes[old])
	j.nodes[old].PowerOff()
	delete(j.nodes, old)
	j.document = j.document.WithoutHost(old)
	j.checkBackends("cp-2", "cp-3", successor.Name)
}

func (j *job) change(next plugin.Document, newcomers ...plugin.Host) {
	bundle := plugin.Diff(j.t, j.document, next)
	j.document = next
	j.follow(bundle, newcomers...)
}

// follow runs a bundle's scripts in its order. The newcomers join between `prepare` and the later phases.
func (j *job) follow(bundle plugin.Bundle, newcomers ...plugin.Host) {
	for _, host := range newcomers {
		j.nodes[host.Name] = j.cluster.AddNode(host.Name, host.Address)
	}
	for _, run := range bundle.Order {
		if run.Phase != "prepare" {
			j.join(newcomers)
			newcomers = nil
		}
		j.runScript(bundle, run)
	}
	j.join(newcomers)
}

func (j *job) join(hosts []plugin.Host) {
	for _, host := range hosts {
		n := j.nodes[host.Name]
		switch {
		case len(j.servers) == 0:
			j.servers[n.Name] = j.cluster.Init(n)
			j.servers[n.Name].WaitUntilReady()
			j.cluster.FinishInit(n)
		case slices.Contains(host.Roles, "control-plane"):
			j.cluster.Discover(n)
			j.servers[n.Name] = j.cluster.JoinControlPlane(n)
			j.servers[n.Name].WaitUntilReady()
			if n.Name == lastingServer {
				j.cluster.StartController(n)
			}
		default:
			j.cluster.Discover(n)
			j.cluster.JoinWorker(n)
			traffic := client.StartTraffic(200*time.Millisecond, kubeletRequest(n))
			j.t.Cleanup(func() { traffic.Stop() })
			j.traffic = append(j.traffic, workerTraffic{traffic, n.Name})
		}
	}
}

func kubeletRequest(n *node.Node) func() (client.Server, error) {
	return func() (client.Server, error) {
		if kubelet := n.Kubelet.Client(); kubelet != nil {
			return kubelet.Get(servicesPath)
		}
		return "", errors.New("kubelet is not running")
	}
}

func (j *job) runScript(bundle plugin.Bundle, run plugin.Run) {
	// A real node always has watches open, and they hold up a proxy that is asked to stop.
	for _, traffic := range j.traffic {
		if watch, err := j.nodes[traffic.worker].Kubelet.Client().Watch(""); err == nil {
			defer watch.Close()
		}
	}
	start := time.Now()
	bundle.RunPhase(j.t, j.nodes[run.Host].Host, run.Phase)
	for _, traffic := range j.traffic {
		if _, err := kubeletRequest(j.nodes[traffic.worker])(); err != nil {
			j.t.Errorf("after %s on %s, %s is not served: %v", run.Phase, run.Host, traffic.worker, err)
		}
	}
	j.scripts = append(j.scripts, scriptRun{run.Host, start, time.Now()})
}

// checkBackends checks that each worker's new connections go to all of these servers, and to no other.
func (j *job) checkBackends(names ...string) {
	j.t.Helper()
	var others []client.Server
	for name, server := range j.servers {
		if !slices.Contains(names, name) {
			others = append(others, server.ID)
		}
	}
	for _, traffic := range j.traffic {
		n := j.nodes[traffic.worker]
		for _, name := range names {
			front{Client: n.Kubelet.Client(), balancer: n.Name}.watchOn(j.t, j.servers[name]).Close()
		}
		waitForAnswers(j.t, n.Name, kubeletRequest(n), others...)
	}
}

// checkSettled checks that every node is served, and that the whole plan now finds nothing to do.
func (j *job) checkSettled() {
	bundle := plugin.Render(j.t, j.document)
	for _, run := range bundle.Order {
		n := j.nodes[run.Host]
		before := n.Services.Starts() + n.Kubelet.Starts()
		bundle.RunPhase(j.t, n.Host, "--check", run.Phase)
		bundle.RunPhase(j.t, n.Host, run.Phase)
		if n.Services.Starts()+n.Kubelet.Starts() != before {
			j.t.Errorf("running %s again restarted something on %s", run.Phase, n.Name)
		}
	}
	var nodes []*node.Node
	for _, n := range j.nodes {
		nodes = append(nodes, n)
		_, err := kubeletRequest(n)()
		if err := errors.Join(err, n.Kubelet.Probe(), j.checkKubeProxy(n)); err != nil {
			j.t.Errorf("on %s: %v", n.Name, err)
		}
	}
	if j.hasVIP {
		waitForOneHolder(j.t, j.subnet.vip(), nodes)
	}
}

// checkRemoved checks that nothing of the balancer runs, and that every node is served without it.
func (j *job) checkRemoved() {
	for _, n := range j.nodes {
		_, err := kubeletRequest(n)()
		if err := errors.Join(err, j.checkKubeProxy(n)); err != nil {
			j.t.Errorf("on %s: %v", n.Name, err)
		}
		j.checkClean(n)
	}
}

func (j *job) checkClean(n *node.Node) {
	programs := strings.Fields(n.MustRun("sh", "-c", "cat /proc/[0-9]*/comm 2>/dev/null || :"))
	for _, program := range []string{"haproxy", "nginx", "keepalived"} {
		if slices.Contains(programs, program) {
			j.t.Errorf("%s still runs on %s", program, n.Name)
		}
	}
	if n.Holds(j.subnet.vip()) || !n.Holds(n.Address) {
		j.t.Errorf("%s must keep its own address, and no other:\n%s", n.Name, n.MustRun("ip", "address"))
	}
}

// checkKubeProxy dials, from a node, the server that kube-proxy's one ConfigMap names.
func (j *job) checkKubeProxy(from *node.Node) error {
	// The administrator's kubeconfig still names the balancer after its removal.
	config := j.nodes[lastingServer].MustRun("kubectl", "--kubeconfig="+cluster.AdminConfig, "--server="+j.servers[lastingServer].URL(), "--namespace=kube-system",
		"get", "configmap", "kube-proxy", `--output=jsonpath={.data.kubeconfig\.conf}`)
	_, rest, _ := strings.Cut(config, "server: ")
	url, _, _ := strings.Cut(rest, "\n")
	if _, err := j.cluster.Admin(from, url).Get(versionPath); err != nil {
		return fmt.Errorf("kube-proxy's server: %w", err)
	}
	return nil
}

// checkTraffic allows a request to fail only while a script changes the balancer that carries it: kubelet stops a
// static pod before it starts the new one, and a VIP takes a moment to move.
func (j *job) checkTraffic() {
	for _, traffic := range j.traffic {
		results := traffic.Stop()
		n := j.nodes[traffic.worker]
		for _, failure := range results.Failed() {
			if !slices.ContainsFunc(j.scripts, func(s scriptRun) bool {
				carries := s.host == n.Name || j.hasVIP && j.servers[s.host] != nil
				return carries && failure.End.After(s.start) && failure.Start.Before(s.end)
			}) {
				j.t.Errorf("%s, at %s: %v", n.Name, failure.Start.Format(time.TimeOnly), failure.Err)
			}
		}
		j.t.Logf("%s: %d of %d requests failed; the longest gap between answers was %.1f s",
			n.Name, len(results.Failed()), len(results), results.LongestGap().Seconds())
	}
}
