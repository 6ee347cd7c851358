// Package site is a set of real Kubernetes nodes, and the operator who applies fairlead's output to them.
package site

import (
	_ "embed"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/machine"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/network"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/plugin"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/wait"
)

//go:embed kubeadm.yaml
var kubeadmSettings []byte

const (
	kubeletConfig = "/etc/kubernetes/kubelet.conf"
	adminConfig   = "/etc/kubernetes/admin.conf"
)

// The machines of every input are on this network, and this is their gateway. It leads nowhere.
var outsideAddress = netip.MustParsePrefix("192.0.2.1/24")

// A Site lasts as long as its test. Only the test's goroutine may use it.
type Site struct {
	t        *testing.T
	network  *network.Network
	outside  *network.Host
	machines map[string]*machine.Machine
	clients  *clients

	// The input as it was last applied.
	document plugin.Document
	file     string
	endpoint plugin.Endpoint

	// Interruptions are those of the plan that was followed last.
	Interruptions []plugin.Interruption
}

// New makes a site with no nodes yet.
func New(t *testing.T) *Site {
	t.Helper()
	s := &Site{t: t, network: network.New(t), machines: map[string]*machine.Machine{}}
	s.outside = s.network.AddHost("outside", outsideAddress)
	s.outside.MustRun("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", sshKey)
	return s
}

// Outside is the operator's host, which is no node.
func (s *Site) Outside() *network.Host { return s.outside }

// BringUp makes a new cluster from fairlead's input: files and flags. Its first server is cp-1.
func (s *Site) BringUp(input ...string) {
	t := s.t
	t.Helper()
	settings := filepath.Join(t.TempDir(), "kubeadm.yaml")
	s.check(os.WriteFile(settings, kubeadmSettings, 0o600))
	version := strings.TrimSpace(s.outside.MustRun("kubeadm", "version", "-o", "short"))
	input = slices.Concat(input, []string{settings, "--set=cluster.kubernetesVersion=" + version})

	s.document, s.file = plugin.Import(t, input...)
	bundle := plugin.Write(t, slices.Concat([]string{"render", "--set=cluster.initHost=cp-1"}, input)...)
	s.endpoint = bundle.Endpoint
	s.boot(s.document.Hosts)
	s.check(s.follow(bundle))
	s.clients = startClients(s)
	s.WaitUntilReady()
}

// Manage follows the rendering of another cluster's input, whose management cluster this one is.
func (s *Site) Manage(input ...string) error {
	s.t.Helper()
	return s.follow(plugin.Write(s.t, append([]string{"render"}, input...)...))
}

// Change edits the input with files and flags, and follows the `diff`. If that fails, the input stays as it was.
func (s *Site) Change(edits ...string) error {
	s.t.Helper()
	return s.ChangeFrom(s.file, edits...)
}

// ChangeFrom is [Site.Change] with another old side, such as a saved response.
func (s *Site) ChangeFrom(old string, edits ...string) error {
	s.t.Helper()
	document, file := plugin.Import(s.t, append([]string{s.file}, edits...)...)
	s.boot(document.Hosts)
	bundle := plugin.Write(s.t, "diff", old, file)
	if err := s.follow(bundle); err != nil {
		return err
	}
	s.document, s.file, s.endpoint = document, file, bundle.Endpoint
	s.clients.startOnNewNodes()
	return nil
}

// Remove follows `remove`.
func (s *Site) Remove() error {
	s.t.Helper()
	if s.endpoint.Address != "" {
		// Nothing will answer there.
		s.clients.stop(s.outside.Name)
	}
	return s.follow(plugin.Write(s.t, "remove", s.file))
}

// Drift says what `--check` finds to do on any host.
func (s *Site) Drift() error {
	s.t.Helper()
	bundle := plugin.Write(s.t, "render", s.file)
	for _, run := range bundle.Runs {
		if run.Kind == "script" {
			run.Arguments = append(run.Arguments, "--check")
			if err := s.runScripts(bundle, run); err != nil {
				return err
			}
		}
	}
	return nil
}

// Host gives a machine by name.
func (s *Site) Host(name string) *network.Host { return s.machines[name].Host() }

// Hosts gives the machines that the input has not retired.
func (s *Site) Hosts() []*network.Host {
	var hosts []*network.Host
	for _, host := range s.document.Hosts {
		if host.State != "absent" {
			hosts = append(hosts, s.Host(host.Name))
		}
	}
	return hosts
}

// PowerCycle cuts the power of these machines at once, and turns it on again.
func (s *Site) PowerCycle(names ...string) {
	s.t.Helper()
	for _, name := range names {
		s.Host(name).Unplug()
	}
	for _, name := range names {
		s.Host(name).PowerOff()
	}
	for _, name := range names {
		s.machines[name].PowerOn()
	}
}

// WaitUntilReady waits until every kubelet has renewed its lease, every node is Ready, the API's Service works,
// and every client is served.
func (s *Site) WaitUntilReady() {
	s.t.Helper()
	since := time.Now()
	for _, host := range s.Hosts() {
		wait.Until(s.t, host.Name+" is Ready", func() error {
			output, err := s.Kubectl("get", "node/"+host.Name, "lease/"+host.Name, "--namespace=kube-node-lease",
				`--output=jsonpath={.items[0].status.conditions[?(@.type=="Ready")].status} {.items[1].spec.renewTime}`)
			status, renewal, _ := strings.Cut(output, " ")
			if renewed, _ := time.Parse(time.RFC3339Nano, renewal); err != nil || status != "True" || renewed.Before(since) {
				time.Sleep(time.Second)
				return fmt.Errorf("%s (%v)", output, err)
			}
			return nil
		})
	}
	for _, host := range s.Hosts() {
		wait.Until(s.t, "kube-proxy works on "+host.Name, func() error {
			_, err := host.Run("curl", "-fksS", "-m", "2", "https://10.96.0.1/version")
			return err
		})
	}
	s.clients.waitUntilServed()
}

// Kubectl runs on cp-1, against its own API server.
func (s *Site) Kubectl(args ...string) (string, error) {
	return s.kubectl("", args...)
}

func (s *Site) kubectl(input string, args ...string) (string, error) {
	first := s.Host("cp-1")
	return first.RunWithInput(input, append([]string{"kubectl", "--kubeconfig=" + adminConfig, "--server=" + directURL(first)}, args...)...)
}

func directURL(server *network.Host) string {
	return "https://" + netip.AddrPortFrom(server.Address, 6443).String()
}

func (s *Site) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
