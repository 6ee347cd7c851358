// Package cluster runs API servers on lab hosts, with no kubelet: kubeadm makes the certificates and the
// command line of each real kube-apiserver, and they share a real etcd on a host of its own.
package cluster

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/client"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/network"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/process"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/wait"
)

const (
	pki         = "/etc/kubernetes/pki/"
	kubeadmFile = "/etc/kubeadm.yaml"
	superAdmin  = "/etc/kubernetes/super-admin.conf"
)

// A Cluster starts with etcd alone. Only the test's goroutine may use it.
type Cluster struct {
	Etcd *process.Process

	t        testing.TB
	network  *network.Network
	etcdURL  string
	endpoint string
	certSANs []string
	version  string
	// What kubeadm hands from the first host to those that join, by path.
	shared map[string]string
	admin  *client.Client
}

// New starts etcd at an address on a new network. The endpoint and the names are those that fairlead gives.
func New(t testing.TB, etcdAddress netip.Prefix, endpointURL string, certSANs []string) *Cluster {
	t.Helper()
	endpoint, err := url.Parse(endpointURL)
	if err != nil {
		t.Fatal(err)
	}
	c := &Cluster{t: t, network: network.New(t), endpoint: endpoint.Host, certSANs: certSANs, shared: map[string]string{}}
	host := c.network.AddHost("etcd", etcdAddress)
	c.version = strings.TrimSpace(host.MustRun("kubeadm", "version", "-o", "short"))
	c.etcdURL = "http://" + netip.AddrPortFrom(host.Address, 2379).String()
	c.Etcd = c.start(host, "etcd", "--data-dir=/var/lib/etcd", "--listen-client-urls="+c.etcdURL,
		"--advertise-client-urls="+c.etcdURL, "--listen-peer-urls=http://127.0.0.1:2380")
	return c
}

// AddHost boots a host on the cluster's network.
func (c *Cluster) AddHost(name string, address netip.Prefix) *network.Host {
	c.t.Helper()
	return c.network.AddHost(name, address)
}

// Admin gives an administrator's client that dials url from a node.
func (c *Cluster) Admin(from *network.Host, url string) *client.Client {
	return c.admin.At(from, url)
}

// Init makes the cluster's authorities on the first host, and starts its API server.
func (c *Cluster) Init(n *network.Host) *APIServer {
	c.t.Helper()
	c.kubeadm(n, "certs", "all")
	for _, name := range []string{"ca.crt", "ca.key", "front-proxy-ca.crt", "front-proxy-ca.key", "sa.key", "sa.pub"} {
		c.shared[pki+name] = c.read(n, pki+name)
	}
	c.kubeadm(n, "kubeconfig", "super-admin")
	var err error
	if c.admin, err = client.FromKubeconfig(n, superAdmin); err != nil {
		c.t.Fatal(err)
	}
	server := c.startAPIServer(n)
	server.WaitUntilReady()
	// A server that starts while another makes this service may find its address taken, and then exits.
	wait.Until(c.t, "the first server has made the service `kubernetes`", func() error {
		_, err := c.Admin(n, server.URL()).Get("/api/v1/namespaces/default/services/kubernetes")
		return err
	})
	return server
}

// JoinControlPlane starts the API server of a further host.
func (c *Cluster) JoinControlPlane(n *network.Host) *APIServer {
	c.t.Helper()
	for file, text := range c.shared {
		n.WriteFile(file, text, 0o600)
	}
	c.kubeadm(n, "certs", "all")
	return c.startAPIServer(n)
}

func (c *Cluster) kubeadm(n *network.Host, phase ...string) {
	c.t.Helper()
	names, _ := json.Marshal(c.certSANs)
	n.WriteFile(kubeadmFile, fmt.Sprintf(`apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
localAPIEndpoint: {advertiseAddress: %q}
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: %s
controlPlaneEndpoint: %q
apiServer: {certSANs: %s}
networking: {serviceSubnet: %q}
etcd: {external: {endpoints: [%q]}}
`, n.Address, c.version, c.endpoint, names, serviceSubnet(n.Address), c.etcdURL), 0o644)
	n.MustRun(slices.Concat([]string{"kubeadm", "init", "phase"}, phase, []string{"--config=" + kubeadmFile})...)
}

func serviceSubnet(family netip.Addr) string {
	if family.Is6() {
		return "fd00:96::/112"
	}
	return "10.96.0.0/16"
}

func (c *Cluster) read(n *network.Host, file string) string {
	c.t.Helper()
	text, err := n.ReadFile(file)
	if err != nil {
		c.t.Fatal(err)
	}
	return text
}

func (c *Cluster) start(host *network.Host, argv ...string) *process.Process {
	c.t.Helper()
	p, err := host.Start(argv...)
	if err != nil {
		c.t.Fatal(err)
	}
	return p
}
