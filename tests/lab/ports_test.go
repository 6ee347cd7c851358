package lab

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/network"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/plugin"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/process"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/wait"
)

const alertRules = "../../docs/alerts.yaml"

// It takes either version of the PROXY header, and says whom it served. Its health port takes none.
const ingressConfig = `
defaults
    mode http
    timeout client 1m
frontend told
    bind :30080 accept-proxy
    http-request return status 200 content-type text/plain lf-string "%[hostname] %[src]"
frontend plain
    bind :30081
    http-request return status 200 content-type text/plain lf-string "%[hostname] %[src]"
frontend health
    bind :10254
    monitor-uri /healthz
    monitor fail if { str(0),map(/tmp/sick.map) -m found }
`

// An ingressSite is keepalived with a VIP in each family, in front of two workers. It has no API server.
type ingressSite struct {
	rendering plugin.Response
	holders   []*holder
	workers   []*network.Host
	ingresses []*process.Process
	client    *network.Host
}

func TestPorts(t *testing.T) {
	t.Parallel()
	s := newIngressSite(t)
	for _, step := range []struct {
		name string
		test func(*testing.T)
	}{
		{"the listed ports are those that are taken", s.testListedPorts},
		{"a listener tells its servers the client's address", s.testProxyProtocol},
		{"alerts", s.testAlerts},
		{"both VIPs move together", s.testBothMove},
	} {
		if !t.Run(step.name, step.test) {
			return
		}
	}
}

func TestAlertRules(t *testing.T) {
	for _, arguments := range [][]string{{"check", "rules", alertRules}, {"test", "rules", "testdata/alerts.test.yaml"}} {
		if output, err := exec.Command("promtool", arguments...).CombinedOutput(); err != nil {
			t.Errorf("promtool %s: %v\n%s", arguments, err, output)
		}
	}
}

func newIngressSite(t *testing.T) *ingressSite {
	cluster := ipv4.keepalived()
	cluster["endpoint"] = plugin.Fields{"address": ipv4.vip(), "address6": ipv6.vip()}
	cluster["balancer"] = plugin.Fields{"type": "keepalived", "metricsPort": 8405, "listeners": []plugin.Fields{
		{"name": "v1", "port": 81, "targetPort": 30080, "proxyProtocol": "v1", "maxConnections": 100},
		{"name": "v2", "port": 82, "targetPort": 30080, "proxyProtocol": "v2", "healthCheck": plugin.Fields{"port": 10254, "path": "/healthz"}},
		{"name": "small", "port": 83, "targetPort": 30081, "maxConnections": 16},
	}}
	hosts := []plugin.Host{ipv4.host("cp-1", 11, "control-plane"), ipv4.host("w-1", 21, "worker"), ipv4.host("w-2", 22, "worker")}
	for number := 31; number <= 32; number++ {
		host := ipv4.host(fmt.Sprint("lb-", number), number, "balancer")
		host.Address6 = ipv6.address(number).String()
		hosts = append(hosts, host)
	}
	s := &ingressSite{rendering: plugin.Render(t, plugin.Document{Cluster: cluster, Hosts: hosts})}

	n := network.New(t)
	add := func(name string, number int) *network.Host {
		host := n.AddHost(name, ipv4.address(number))
		host.MustRun("ip", "address", "add", ipv6.address(number).String(), "dev", "eth0", "nodad")
		return host
	}
	s.client, s.workers = add("client", 41), []*network.Host{add("w-1", 21), add("w-2", 22)}
	for _, worker := range s.workers {
		s.ingresses = append(s.ingresses, startIngress(t, worker, ""))
	}
	s.holders = []*holder{startHolder(t, add("lb-31", 31), s.rendering), startHolder(t, add("lb-32", 32), s.rendering)}
	waitForOneHolder(t, ipv4.vip(), s.holders)
	return s
}

func startIngress(t *testing.T, worker *network.Host, sickness string) *process.Process {
	worker.WriteFile("/tmp/sick.map", sickness, 0o644)
	worker.WriteFile("/tmp/ingress.cfg", ingressConfig, 0o644)
	return startDaemon(t, worker, "haproxy", "-db", "-n", "100", "-f", "/tmp/ingress.cfg")
}

func (s *ingressSite) get(address netip.Addr, port uint16, path string) (string, error) {
	return s.client.Run("curl", "-fsS", "-m", "2", "http://"+netip.AddrPortFrom(address, port).String()+path)
}

// waitForWorkers waits until a port's answers come from exactly these workers, and name this client.
func (s *ingressSite) waitForWorkers(t *testing.T, vip netip.Addr, port uint16, client netip.Addr, workers ...string) {
	t.Helper()
	wait.Until(t, fmt.Sprint(workers, " answer on port ", port), func() error {
		var seen []string
		for range 8 {
			answer, err := s.get(vip, port, "/")
			worker, source, _ := strings.Cut(answer, " ")
			if err != nil || source != client.String() {
				return fmt.Errorf("got %q (%v)", answer, err)
			}
			seen = append(seen, worker)
		}
		if slices.Sort(seen); !slices.Equal(slices.Compact(seen), workers) {
			return fmt.Errorf("%s did", seen)
		}
		return nil
	})
}

func (s *ingressSite) testListedPorts(t *testing.T) {
	var listed, taken []string
	for _, needed := range s.rendering.Ports.Free {
		for _, address := range needed.Addresses {
			listed = append(listed, netip.AddrPortFrom(netip.MustParseAddr(address), uint16(needed.Port)).String())
		}
	}
	for line := range strings.Lines(s.holders[0].MustRun("ss", "-Htln")) {
		taken = append(taken, strings.Fields(line)[3])
	}
	slices.Sort(listed)
	if slices.Sort(taken); !slices.Equal(listed, taken) {
		t.Errorf("the response lists %s, and haproxy has %s", listed, taken)
	}
}

func (s *ingressSite) testProxyProtocol(t *testing.T) {
	for _, family := range []subnet{ipv4, ipv6} {
		for _, port := range []uint16{81, 82} {
			s.waitForWorkers(t, family.vip(), port, family.address(41).Addr(), "w-1", "w-2")
		}
	}
	s.waitForWorkers(t, ipv4.vip(), 83, waitForOneHolder(t, ipv4.vip(), s.holders).Address, "w-1", "w-2")
}

// A real Prometheus judges the rules. An alert that is pending has met its condition.
func (s *ingressSite) testAlerts(t *testing.T) {
	rules, err := os.ReadFile(alertRules)
	if err != nil {
		t.Fatal(err)
	}
	s.client.WriteFile("/tmp/alerts.yaml", string(rules), 0o644)
	s.client.WriteFile("/tmp/prometheus.yaml", `
global: {scrape_interval: 1s, evaluation_interval: 1s}
rule_files: [/tmp/alerts.yaml]
scrape_configs: [{job_name: fairlead, static_configs: [{targets: ["192.0.2.10:8405", "192.0.2.10:8406"]}]}]
`, 0o644)
	prometheus := startDaemon(t, s.client, "prometheus", "--config.file=/tmp/prometheus.yaml", "--storage.tsdb.path=/tmp/series")
	defer prometheus.Kill()
	always := []string{"BalancerDown", "NoAPIServerReady api-ready", "NoServer api-servers", "ServerDown api-servers cp-1"}
	s.waitForAlerts(t, always...)

	// A worker that fails its check leaves that listener alone, and a full listener holds up no other.
	s.ingresses[1].Kill()
	sick := startIngress(t, s.workers[1], "0 yes\n")
	defer sick.Kill()
	for range 20 {
		connection, err := s.client.Dial(t.Context(), "tcp", "192.0.2.10:83")
		if err != nil {
			t.Fatal(err)
		}
		defer connection.Close()
	}
	s.waitForAlerts(t, append(always, "NearConnectionLimit small", "ServerDown v2-servers w-2")...)
	s.waitForWorkers(t, ipv4.vip(), 82, s.client.Address, "w-1")
	s.waitForWorkers(t, ipv4.vip(), 81, s.client.Address, "w-1", "w-2")
}

func (s *ingressSite) waitForAlerts(t *testing.T, wanted ...string) {
	t.Helper()
	wait.Until(t, fmt.Sprint("the alerts are ", wanted), func() error {
		text, err := s.get(netip.MustParseAddr("127.0.0.1"), 9090, "/api/v1/alerts")
		var answer struct {
			Data struct {
				Alerts []struct {
					Labels struct{ Alertname, Proxy, Server string }
				}
			}
		}
		if err != nil || json.Unmarshal([]byte(text), &answer) != nil {
			return fmt.Errorf("got %q (%v)", text, err)
		}
		var alerts []string
		for _, alert := range answer.Data.Alerts {
			labels := alert.Labels
			alerts = append(alerts, strings.TrimSpace(labels.Alertname+" "+labels.Proxy+" "+labels.Server))
		}
		if slices.Sort(alerts); !slices.Equal(alerts, slices.Sorted(slices.Values(wanted))) {
			return fmt.Errorf("they are %q", alerts)
		}
		return nil
	})
}

func (s *ingressSite) testBothMove(t *testing.T) {
	first := waitForOneHolder(t, ipv6.vip(), s.holders)
	if !first.Holds(ipv4.vip()) {
		t.Fatalf("%s has only the second VIP", first.Name)
	}
	first.PowerOff()
	for _, family := range []subnet{ipv4, ipv6} {
		s.waitForWorkers(t, family.vip(), 82, family.address(41).Addr(), "w-1")
	}
}
