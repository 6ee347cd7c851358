package script_test

import (
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// withServers has a control-plane host at each of these last bytes. A minus sign drains it.
func withServers(numbers ...int) cluster {
	hosts := []object{{"name": "worker-1", "roles": []string{"worker"}}}
	for _, number := range numbers {
		state := map[bool]string{true: "draining", false: "active"}[number < 0]
		number = max(number, -number)
		hosts = append(hosts, object{"name": fmt.Sprint("cp-", number), "roles": []string{"control-plane"}, "address": fmt.Sprint("192.0.2.", number), "state": state})
	}
	return haproxy.with("hosts", hosts).with("cluster.balancer.healthCheck.interval", "500ms")
}

// proxySteps is the part of a worker's script that changes its proxy's config.
func proxySteps(t *testing.T, c cluster) string {
	script := c.script(t, "worker-1")
	others := regexp.MustCompile(`(?m)^\t(step|needs) (pull-|verify-|wait-for-api|hosts-entry|client-server|restart-).*\n`)
	return others.ReplaceAllString(script, "")
}

// runningProxy starts the real haproxy as the stand-in runtime's container, before servers that say their own number.
func runningProxy(t *testing.T, sh *shell, c cluster) {
	sh.install("curl", "socat")
	sh.standIn("runtime", "crictl")
	sh.seesNoListeners()
	for number := 11; number <= 16; number++ {
		ip(t, "address add 192.0.2.%d/32 dev lo", number)
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, number) }))
		server.Listener = must(net.Listen("tcp", fmt.Sprintf("192.0.2.%d:6443", number)))
		server.Config.ErrorLog = log.New(io.Discard, "", 0)
		server.StartTLS()
	}
	sh.with("FAIRLEAD_ROOT=/").exits(0, proxySteps(t, c), "joined")
	proxy := exec.Command("haproxy", "-W", "-db", "-f", proxyConfig)
	check(proxy.Start())
	write("/run/containers/haproxy", fmt.Sprintln(proxy.Process.Pid), 0o644)
}

// wantServers waits until new connections reach exactly these servers.
func wantServers(t *testing.T, numbers string) {
	t.Helper()
	api := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}}
	var got string
	for deadline := time.Now().Add(time.Minute); got != numbers; time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("connections reach %q, want %q", got, numbers)
		}
		reached := map[string]bool{}
		for range 24 {
			if response, err := api.Get("https://127.0.0.1:6443/"); err == nil {
				reached[string(must(io.ReadAll(response.Body)))] = true
				response.Body.Close()
			} else {
				reached["none"] = true
			}
		}
		got = strings.Join(slices.Sorted(maps.Keys(reached)), " ")
	}
}

func TestProxy_changesInPlace(t *testing.T) {
	onShells(t, func(t *testing.T, sh *shell) {
		runningProxy(t, sh, withServers(11, 12, 13))
		wantServers(t, "11 12 13")
		change := func(c cluster, reloads bool, reached string) {
			t.Helper()
			output := sh.converges(proxySteps(t, c), "joined")
			equal(t, "it reloads in:\n"+output, strings.Contains(output, "reload haproxy"), reloads)
			wantServers(t, reached)
		}
		change(withServers(11, -12, 13, 14), false, "11 13 14")
		change(withServers(12, 13, 14), false, "12 13 14")
		// One takes the last spare, and one the place of the retired server.
		change(withServers(12, 13, 14, 15, 16), false, "12 13 14 15 16")
		change(withServers(11, 12, 13, 14, 15, 16), true, "11 12 13 14 15 16")
		change(withServers(11), false, "11")
		// No server would be left while the new one has its first checks.
		change(withServers(12), true, "12")
		change(withServers(12).with("cluster.balancer.timeouts.idle", "1h"), true, "12")
		sh.uninstall("socat")
		change(withServers(12, 13).with("cluster.balancer.timeouts.idle", "1h"), true, "12 13")
	})
}

func TestProxy_goesBackIfTheNewConfigDoesNotLoad(t *testing.T) {
	onShell(t, "dash", func(t *testing.T, sh *shell) {
		runningProxy(t, sh, withServers(11))
		wantServers(t, "11")
		before := contents("/etc")
		// Only binding shows this fault.
		defer must(net.Listen("tcp", "127.0.0.1:9000")).Close()
		extra := "{% extends 'haproxy.cfg' %}{% block extra %}frontend mine\n    bind 127.0.0.1:9000\n{% endblock %}"
		script := proxySteps(t, withServers(12).with("templates", object{"haproxy.cfg": extra}))
		sh.fails(strings.ReplaceAll(script, "limit=30 reload_proxy", "limit=5 reload_proxy"), "put back "+proxyConfig, "joined")
		sameTree(t, "after the rollback", contents("/etc"), before)
		wantServers(t, "11")
	})
}

func TestTools_areFoundBeforeTheFirstChange(t *testing.T) {
	onShell(t, "dash", func(t *testing.T, sh *shell) {
		joinedWorker(t, sh)
		before := contents("/etc")
		for tool, restore := range map[string]func(){
			"systemctl": func() { sh.standIn("systemctl", "systemctl") },
			"crictl":    func() { sh.standIn("runtime", "crictl") },
			"curl":      func() { sh.install("curl") },
		} {
			sh.uninstall(tool)
			sh.fails(haproxy.script(t, "worker-1"), tool)
			sameTree(t, "without "+tool, contents("/etc"), before)
			restore()
		}
	})
}

func TestHolder_passesInTheFirstRound(t *testing.T) {
	onShell(t, "dash", func(t *testing.T, sh *shell) {
		sh.install("ip")
		script := steps("step d make_dir /etc/made 755")
		ip(t, "address add 192.0.2.10/32 dev lo")
		sh.isConverged(script, "--unless-holding=192.0.2.10")
		sh.converges(script, "--unless-holding=192.0.2.1")
		sh.fails(steps("step i check_interface eth9"), "no interface eth9")
	})
}

func TestProxy_isNotQuotedOnAConfigWithAPassword(t *testing.T) {
	onShell(t, "dash", func(t *testing.T, sh *shell) {
		withPassword := func(password string) cluster {
			extra := "{% extends 'haproxy.cfg' %}{% block extra %}userlist mine\n    user ops insecure-password " + password + "\n{% endblock %}"
			return withServers(11).with("templates", object{"haproxy.cfg": extra})
		}
		runningProxy(t, sh, withPassword("one"))
		output := sh.exits(2, proxySteps(t, withPassword("two hunter22")), "joined")
		equal(t, "the line is named in:\n"+output, strings.Contains(output, "refuses the new config, at line "), true)
		equal(t, "the password is in:\n"+output, strings.Contains(output, "hunter22"), false)
	})
}

func TestPreflight_runsTheGuardsAlone(t *testing.T) {
	onShell(t, "dash", func(t *testing.T, sh *shell) {
		sh.install("ip")
		const others = "step d make_dir /etc/made 755\nstep w probe check_interface eth8\n"
		before := contents("/etc")
		sh.exits(0, steps(others+"step i probe guard check_interface lo"), "--preflight")
		sh.fails(steps(others+"step i probe guard check_interface eth9"), "no interface eth9", "--preflight")
		sameTree(t, "after the preflight", contents("/etc"), before)
	})
}
