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
	dead     []string
	stocked  map[string]bool
	clients  *clients

	hasInstaller bool

	// The input as it was last applied.
	document plugin.Document
	file     string
	endpoint plugin.Endpoint

	// Flags are added to each apply.
	Flags []string
	// KillAfter is how long an apply may run, if it is set.
	KillAfter time.Duration
	// Interruptions collects those of the plans.
	Interruptions []plugin.Interruption
}

// New makes a site with no nodes yet.
func New(t *testing.T) *Site {
	t.Helper()
	s := &Site{t: t, network: network.New(t), machines: map[string]*machine.Machine{}, stocked: map[string]bool{}}
	s.outside = s.network.AddHost("outside", outsideAddress)
	s.equipOperator()
	return s
}

// Outside is the operator's host, which is no node.
func (s *Site) Outside() *network.Host { return s.outside }

// BringUp makes a new cluster from fairlead's input: files and flags. Its first server is cp-1.
func (s *Site) BringUp(input ...string) {
	s.t.Helper()
	s.Stock(input...)
	s.check(s.apply(s.file, s.endpoint))
	s.StartClients()
}

// Stock makes the machines of an input, with its images and nothing else of fairlead's.
func (s *Site) Stock(input ...string) {
	t := s.t
	t.Helper()
	settings := filepath.Join(t.TempDir(), "kubeadm.yaml")
	s.check(os.WriteFile(settings, kubeadmSettings, 0o600))
	version := strings.TrimSpace(s.outside.MustRun("kubeadm", "version", "-o", "short"))
	input = slices.Concat(input, []string{settings, "--set=cluster.kubernetesVersion=" + version})

	s.document, s.file = plugin.Import(t, input...)
	s.boot(s.document.Hosts)
	s.endpoint = s.stockFor(s.file)
}

// StartClients is for when every host has joined.
func (s *Site) StartClients() {
	s.t.Helper()
	s.clients = startClients(s)
	s.WaitUntilReady()
}

// Manage applies another cluster's input, whose management cluster this one is.
func (s *Site) Manage(file string) error {
	s.t.Helper()
	const kubeconfig = "/tmp/kubeconfig"
	s.outside.WriteFile(kubeconfig, s.Host("cp-1").MustRun("cat", adminConfig), 0o600)
	return s.apply(file, s.stockFor(file), "--kubeconfig="+kubeconfig, "--server="+directURL(s.Host("cp-1")))
}

// Change edits the input with files and flags, and applies it. If that fails, the input stays as it was.
func (s *Site) Change(edits ...string) error {
	s.t.Helper()
	document, file := plugin.Import(s.t, append([]string{s.file}, edits...)...)
	s.boot(document.Hosts)
	endpoint := s.stockFor(file)
	if err := s.apply(file, endpoint, s.Flags...); err != nil {
		return err
	}
	s.document, s.file, s.endpoint = document, file, endpoint
	s.clients.startOnNewNodes()
	return nil
}

// Remove takes the balancer away.
func (s *Site) Remove() error {
	s.t.Helper()
	if s.endpoint.Address != "" {
		// Nothing will answer there.
		s.clients.stop(s.outside.Name)
	}
	return s.apply(s.file, s.endpoint, append([]string{"--remove"}, s.Flags...)...)
}

// Drift fails if a dry run finds anything to do.
func (s *Site) Drift() error {
	s.t.Helper()
	return s.apply(s.file, s.endpoint, append([]string{"--dry-run"}, s.Flags...)...)
}

// Bury cuts a machine's power for good.
func (s *Site) Bury(name string) {
	s.clients.stop(name)
	s.Host(name).PowerOff()
	delete(s.machines, name)
	s.dead = append(s.dead, name)
}

// Host gives a machine by name.
func (s *Site) Host(name string) *network.Host { return s.machines[name].Host() }

// Hosts gives the machines that the input has not retired.
func (s *Site) Hosts() []*network.Host {
	var hosts []*network.Host
	for _, host := range s.document.Hosts {
		if host.State != "absent" && s.machines[host.Name] != nil {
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
	s.PowerOn(names...)
}

// PowerOn starts machines that are off.
func (s *Site) PowerOn(names ...string) {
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
	return s.KubectlWithInput("", args...)
}

// KubectlWithInput is [Site.Kubectl] with this text on standard input.
func (s *Site) KubectlWithInput(input string, args ...string) (string, error) {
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
