package lab

import (
	"errors"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/client"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/cluster"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/plugin"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/process"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/wait"
)

const (
	httpCheck    = "    option httpchk GET /readyz\n    http-check expect rstatus ^(200|401)$\n"
	soundHaproxy = `global
    log stdout format raw local0
    maxconn 2000
defaults
    mode tcp
    log global
    timeout connect 2s
    timeout client 4h
    timeout server 4h
listen api
    bind :8443
` + httpCheck + `    default-server on-marked-down shutdown-sessions
    server cp-1 192.0.2.11:6443 check check-ssl verify none
    server cp-2 192.0.2.12:6443 check check-ssl verify none
`
	soundNginx = `events {}
stream {
    upstream api { server 192.0.2.11:6443; server 192.0.2.12:6443; }
    server { listen 8443; proxy_connect_timeout 2s; proxy_timeout 4h; proxy_pass api; }
}
`
	// Longer than any timeout and any round of checks in these configs. A longer wait can only make a test harder.
	settlingTime = 8 * time.Second
)

// edit replaces each old text with the new one after it.
func edit(t *testing.T, text string, pairs ...string) string {
	t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if !strings.Contains(text, pair[0]) {
			t.Fatalf("nothing to replace: %q", pair[0])
		}
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	return text
}

// assertCure fails unless the audit reports the code for the faulty files alone.
func assertCure(t *testing.T, code string, faulty, cured []string) {
	t.Helper()
	if codes := plugin.Audit(t, faulty...); !slices.Contains(codes, code) {
		t.Fatalf("the faulty config gets %v, and not %s", codes, code)
	}
	if codes := plugin.Audit(t, cured...); slices.Contains(codes, code) {
		t.Fatalf("the cured config still gets %s", code)
	}
}

type auditLab struct {
	*cluster.Cluster
	servers []*cluster.APIServer
	proxies int
}

// An auditedProxy is a real proxy on a host of its own, and a client of it.
type auditedProxy struct {
	front
	daemon *process.Process
}

// start runs a config that a rule reports, and the same config after that rule's help was followed.
func (l *auditLab) start(t *testing.T, code, faulty, cured string) (bad, good auditedProxy) {
	t.Helper()
	assertCure(t, code, []string{faulty}, []string{cured})
	run := func(name, config string) auditedProxy {
		l.proxies++
		host := l.AddHost(name+"-"+string(rune('a'+l.proxies)), ipv4.address(20+l.proxies))
		host.WriteFile("/etc/hosts", "127.0.0.1 localhost "+domain+"\n", 0o644)
		program := "haproxy"
		if strings.Contains(config, "stream {") {
			program = "nginx"
		}
		command := commands[program]
		host.WriteFile(command[slices.IndexFunc(command, func(word string) bool { return strings.HasPrefix(word, "/etc/") })], config, 0o644)
		daemon := startDaemon(t, host, command...)
		t.Cleanup(host.PowerOff)
		return auditedProxy{front{Client: l.Admin(host, "https://"+domain+":8443"), balancer: "the " + name + " proxy", host: host}, daemon}
	}
	bad, good = run("faulty", faulty), run("cured", cured)
	waitForAnswers(t, good.balancer, good.request)
	return bad, good
}

func (p auditedProxy) waitForLog(t *testing.T, words string) {
	t.Helper()
	wait.Until(t, p.balancer+" logs "+words, func() error { return logged(p.daemon, words) })
}

func logged(daemon *process.Process, words string) error {
	if !strings.Contains(daemon.Output(), words) {
		return errors.New(daemon.Tail())
	}
	return nil
}

func waitForEnd(t *testing.T, watch *client.Watch) {
	t.Helper()
	wait.Until(t, "the watch is cut", func() error {
		if _, ended := watch.Ended(); !ended {
			return errors.New("it is still open")
		}
		return nil
	})
}

func assertLasts(t *testing.T, watch *client.Watch) {
	t.Helper()
	time.Sleep(settlingTime)
	if _, ended := watch.Ended(); ended {
		t.Error("the watch was cut")
	}
}

// The real proxy does what each rule claims, and stops doing it once the rule's help is followed.
func TestAuditedProxies(t *testing.T) {
	t.Parallel()
	l := &auditLab{Cluster: cluster.New(t, ipv4.etcd(), "https://"+domain+":8443", []string{domain})}
	l.servers = append(l.servers, l.Init(l.AddHost("cp-1", ipv4.address(11))), l.JoinControlPlane(l.AddHost("cp-2", ipv4.address(12))))
	l.servers[1].WaitUntilReady()
	for _, rule := range []struct {
		name string
		test func(*testing.T)
	}{
		{"refusals", l.testRefusals},
		{"no request arrives", l.testBrokenPassage},
		{"short-idle-timeout", l.testIdleTimeouts},
		{"too-few-connections", l.testFewConnections},
		{"open-stats-page", l.testStatsPage},
		{"stuck-sessions", l.testStuckSessions},
		// It leaves a server shutting down.
		{"shallow-health-check", l.testShallowChecks},
	} {
		t.Run(rule.name, rule.test)
	}
}

func (l *auditLab) testRefusals(t *testing.T) {
	for _, fault := range []struct{ code, config, complaint string }{
		{"missing-final-newline", strings.TrimSuffix(soundHaproxy, "\n"), "Missing LF"},
		{"refused-config", edit(t, soundHaproxy, "global\n    log stdout", "global\n    nbproc 1\n    log stdout"), "nbproc"},
		{"refused-config", edit(t, soundHaproxy, " verify none", ""), "no CA file"},
	} {
		bad, _ := l.start(t, fault.code, fault.config, soundHaproxy)
		bad.waitForLog(t, fault.complaint)
		<-bad.daemon.Done()
	}
}

func (l *auditLab) testBrokenPassage(t *testing.T) {
	for _, fault := range []struct{ code, config, sign string }{
		{"failing-health-check", edit(t, soundHaproxy, " check-ssl verify none", "", "rstatus ^(200|401)$", "status 200"), "has no server available"},
		{"no-passthrough", edit(t, soundHaproxy, "mode tcp", "mode http"), "Loading success"},
		{"no-passthrough", edit(t, soundHaproxy, "check-ssl", "ssl"), "Loading success"},
	} {
		bad, _ := l.start(t, fault.code, fault.config, soundHaproxy)
		bad.waitForLog(t, fault.sign)
		if _, err := bad.request(); err == nil || errors.Is(err, syscall.ECONNREFUSED) {
			t.Errorf("with %s, a request gives %v", fault.code, err)
		}
	}
}

func (l *auditLab) testIdleTimeouts(t *testing.T) {
	hasty := edit(t, soundHaproxy, "4h", "2s")
	for faulty, cured := range map[string]string{hasty: hasty + "    timeout tunnel 4h\n", edit(t, soundNginx, "4h", "2s"): soundNginx} {
		bad, good := l.start(t, "short-idle-timeout", faulty, cured)
		kept := good.watchOn(t, l.servers[0])
		waitForEnd(t, bad.watchOn(t, l.servers[0]))
		assertLasts(t, kept)
	}
}

func (l *auditLab) testFewConnections(t *testing.T) {
	bad, good := l.start(t, "too-few-connections", edit(t, soundHaproxy, "default-server", "default-server maxconn 1"), soundHaproxy)
	waitForAnswers(t, bad.balancer, bad.request)
	for _, proxy := range []auditedProxy{bad, good} {
		for range l.servers {
			watch, err := proxy.Watch("")
			if err != nil {
				t.Fatal(err)
			}
			defer watch.Close()
		}
	}
	if _, err := bad.request(); err == nil {
		t.Error("a request got past two watches")
	}
	waitForAnswers(t, good.balancer, good.request)
}

func (l *auditLab) testStatsPage(t *testing.T) {
	open := soundHaproxy + "listen stats\n    bind :9000\n    mode http\n    stats uri /\n"
	bad, good := l.start(t, "open-stats-page", open, open+"    stats auth admin:example\n")
	waitForAnswers(t, bad.balancer, bad.request)
	visit := func(proxy auditedProxy) string {
		return l.servers[0].Host.MustRun("curl", "--silent", "--noproxy", "*", "http://"+proxy.host.Address.String()+":9000/")
	}
	if !strings.Contains(visit(bad), "cp-2") || !strings.Contains(visit(good), "401") {
		t.Errorf("the open page is\n%s\nand the closed one\n%s", visit(bad), visit(good))
	}
}

func (l *auditLab) testStuckSessions(t *testing.T) {
	bad, good := l.start(t, "stuck-sessions", edit(t, soundHaproxy, "    default-server on-marked-down shutdown-sessions\n", ""), soundHaproxy)
	frozen := l.servers[1]
	stuck, released := bad.watchOn(t, frozen), good.watchOn(t, frozen)
	frozen.Signal(syscall.SIGSTOP)
	waitForEnd(t, released)
	bad.waitForLog(t, "api/cp-2 is DOWN")
	assertLasts(t, stuck)
	frozen.Signal(syscall.SIGCONT)
	frozen.WaitUntilReady()
}

func (l *auditLab) testShallowChecks(t *testing.T) {
	plain, good := l.start(t, "shallow-health-check", edit(t, soundHaproxy, httpCheck, "", " check-ssl verify none", ""), soundHaproxy)
	overridden := edit(t, soundHaproxy, httpCheck, httpCheck+"    option ssl-hello-chk\n", " check-ssl verify none", "")
	hello, _ := l.start(t, "shallow-health-check", overridden, soundHaproxy)
	leaving := l.servers[1]
	leaving.Signal(syscall.SIGTERM)
	waitForAnswers(t, good.balancer, good.request, leaving.ID)
	time.Sleep(settlingTime)
	plain.watchOn(t, leaving)
	hello.watchOn(t, leaving)
}
