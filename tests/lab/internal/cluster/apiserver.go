package cluster

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/netip"

	"go.yaml.in/yaml/v3"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/client"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/network"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/process"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/wait"
)

// An APIServer is the kube-apiserver of one control-plane node. After SIGTERM it fails /readyz and goes on serving
// for an hour, so that a test decides when the shutdown ends.
type APIServer struct {
	*process.Process
	Host *network.Host
	ID   client.Server

	cluster *Cluster
	command []string
}

func (c *Cluster) startAPIServer(n *network.Host) *APIServer {
	c.t.Helper()
	const manifest = "/etc/kubernetes/manifests/kube-apiserver.yaml"
	c.kubeadm(n, "control-plane", "apiserver")
	var pod struct {
		Spec struct{ Containers []struct{ Command []string } }
	}
	if err := yaml.Unmarshal([]byte(c.read(n, manifest)), &pod); err != nil {
		c.t.Fatal(err)
	}
	block, _ := pem.Decode([]byte(c.read(n, pki+"apiserver.crt")))
	certificate, err := x509.ParseCertificate(block.Bytes)
	if err != nil {
		c.t.Fatal(err)
	}
	server := &APIServer{
		Host: n, ID: client.Server(certificate.SerialNumber.String()), cluster: c,
		// Debian's etcd is too old for WatchList, and a watch that starts with the present objects would fail.
		command: append(pod.Spec.Containers[0].Command, "--feature-gates=WatchList=false", "--shutdown-delay-duration=1h",
			// No controller makes the default service account, which a static pod does not use anyway.
			"--disable-admission-plugins=ServiceAccount"),
	}
	server.Start()
	return server
}

// Start starts the server, which must not be running.
func (s *APIServer) Start() { s.Process = s.cluster.start(s.Host, s.command...) }

// URL reaches this server without a balancer.
func (s *APIServer) URL() string {
	return "https://" + netip.AddrPortFrom(s.Host.Address, 6443).String()
}

// Ready asks the server's /readyz.
func (s *APIServer) Ready() error {
	_, err := s.cluster.Admin(s.Host, s.URL()).Get("/readyz")
	return err
}

// WaitUntilReady waits until /readyz passes.
func (s *APIServer) WaitUntilReady() {
	t := s.cluster.t
	t.Helper()
	wait.Until(t, "the API server on "+s.Host.Name+" is ready", func() error {
		if !s.Running() {
			t.Fatal(s.Err())
		}
		if err := s.Ready(); err != nil {
			return fmt.Errorf("%w\n%s", err, s.Tail())
		}
		return nil
	})
}

// CreateService makes an event for every watch, through this server.
func (s *APIServer) CreateService(name string) {
	s.cluster.t.Helper()
	s.Host.MustRun(s.kubectl("create", "service", "externalname", name, "--external-name=example.invalid")...)
}

// DryRun submits objects to this server for strict validation.
func (s *APIServer) DryRun(manifest string) error {
	_, err := s.Host.RunWithInput(manifest, s.kubectl("create", "--dry-run=server", "--validate=strict", "--filename=-")...)
	return err
}

func (s *APIServer) kubectl(args ...string) []string {
	return append([]string{"kubectl", "--kubeconfig=" + superAdmin, "--server=" + s.URL()}, args...)
}
