// Package cluster builds a kubeadm cluster out of lab hosts: kubeadm makes the certificates, the kubeconfigs and the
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
	"github.com/fairlead-lb/fairlead/tests/lab/internal/node"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/process"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/wait"
)

const (
	pki         = "/etc/kubernetes/pki/"
	kubeadmFile = "/etc/kubeadm.yaml"
	superAdmin  = "/etc/kubernetes/super-admin.conf"
	// AdminConfig is the administrator's kubeconfig on each control-plane host.
	AdminConfig = "/etc/kubernetes/admin.conf"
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

// AddNode boots a machine that is not part of the cluster yet.
func (c *Cluster) AddNode(name string, address netip.Prefix) *node.Node {
	c.t.Helper()
	return node.New(c.t, c.network.AddHost(name, address))
}

// Admin gives an administrator's client that dials url from a node.
func (c *Cluster) Admin(from *node.Node, url string) *client.Client {
	return c.admin.At(from.Host, url)
}

// Init does what `kubeadm init` does on the first host, up to the point at which it first dials the endpoint.
func (c *Cluster) Init(n *node.Node) *APIServer {
	c.t.Helper()
	c.kubeadm(n, "certs", "all")
	for _, name := range []string{"ca.crt", "ca.key", "front-proxy-ca.crt", "front-proxy-ca.key", "sa.key", "sa.pub"} {
		c.shared[pki+name] = c.read(n, pki+name)
	}
	c.kubeadm(n, "kubeconfig", "super-admin")
	var err error
	if c.admin, err = client.FromKubeconfig(n.Host, superAdmin); err != nil {
		c.t.Fatal(err)
	}
	return c.startControlPlane(n)
}

// FinishInit does the rest of `kubeadm init`, through the endpoint.
func (c *Cluster) FinishInit(n *node.Node) {
	c.t.Helper()
	c.Discover(n)
	c.kubeadm(n, "addon", "kube-proxy")
}

// StartController runs the controller that rolls DaemonSets on a control-plane host, against its own API server. No Node
// object is made, so kube-proxy's DaemonSet has no pods.
func (c *Cluster) StartController(n *node.Node) {
	c.t.Helper()
	c.start(n.Host, "kube-controller-manager", "--kubeconfig="+AdminConfig, "--master=https://"+netip.AddrPortFrom(n.Address, 6443).String(),
		"--controllers=daemonset-controller", "--leader-elect=false", "--secure-port=0")
}

// Discover waits until a node reaches the cluster at its endpoint, which is the first thing that `kubeadm join` needs.
func (c *Cluster) Discover(n *node.Node) {
	c.t.Helper()
	wait.Until(c.t, n.Name+" reaches "+c.endpoint, func() error {
		_, err := c.Admin(n, "https://"+c.endpoint).Get("/api/v1/namespaces/kube-public")
		return err
	})
}

// JoinControlPlane leaves a node as `kubeadm join --control-plane` does. Its API server is still starting.
func (c *Cluster) JoinControlPlane(n *node.Node) *APIServer {
	c.t.Helper()
	for file, text := range c.shared {
		n.WriteFile(file, text, 0o600)
	}
	c.kubeadm(n, "certs", "all")
	return c.startControlPlane(n)
}

// JoinWorker leaves a node as `kubeadm join` does.
func (c *Cluster) JoinWorker(n *node.Node) {
	c.t.Helper()
	n.WriteFile(pki+"ca.crt", c.shared[pki+"ca.crt"], 0o644)
	// Nothing here approves certificate requests, so the node borrows the key to sign its own.
	n.WriteFile(pki+"ca.key", c.shared[pki+"ca.key"], 0o600)
	c.kubeadm(n, "kubeconfig", "kubelet")
	// That phase names the host's own API server, and a worker has none.
	n.MustRun("kubectl", "--kubeconfig="+node.KubeletConfig, "config", "set-cluster", "kubernetes", "--server=https://"+c.endpoint)
	c.startKubelet(n)
	n.MustRun("rm", pki+"ca.key")
}

func (c *Cluster) startControlPlane(n *node.Node) *APIServer {
	c.t.Helper()
	server := c.newAPIServer(n)
	server.Start()
	c.kubeadm(n, "kubeconfig", "admin")
	c.kubeadm(n, "kubeconfig", "kubelet")
	c.startKubelet(n)
	return server
}

// startKubelet gives kubelet.conf the form that it has on a running node, where it names a file with the certificate.
func (c *Cluster) startKubelet(n *node.Node) {
	c.t.Helper()
	n.MustRun("sh", "-ec", `mkdir -p /var/lib/kubelet/pki "$1"
		awk '/client-(certificate|key)-data/ { print $2 | "base64 -d" }' "$0" >/var/lib/kubelet/pki/kubelet-client-current.pem`,
		node.KubeletConfig, node.Manifests)
	c.kubeadm(n, "kubelet-finalize", "enable-client-cert-rotation")
	n.MustRun("systemctl", "start", "kubelet")
}

func (c *Cluster) kubeadm(n *node.Node, phase ...string) {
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

func (c *Cluster) read(n *node.Node, file string) string {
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
