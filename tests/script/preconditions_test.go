package script_test

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestPortsFree(t *testing.T) {
	onShells(t, func(t *testing.T, sh *shell) {
		sh.install("ss")
		ip(t, "address add 192.0.2.11/32 dev lo")
		for network, address := range map[string]string{"tcp4": "192.0.2.11:7001", "tcp6": "[::]:7002", "tcp": ":7003"} {
			defer must(net.Listen(network, address)).Close()
		}
		for socket, isTaken := range map[string]bool{
			"0.0.0.0:7001": true, "192.0.2.11:7001": true, "127.0.0.1:7001": false, "[::]:7001": false,
			"[::1]:7002": true, "0.0.0.0:7002": false, "127.0.0.1:7003": true, "[::1]:7003": true, "0.0.0.0:700": false,
		} {
			_, output := sh.try(steps("step p check_ports_free '' '" + socket + "'"))
			equal(t, socket+" is taken", strings.Contains(output, "is in use by script.test"), isTaken)
		}

		write("/run/haproxy.cfg", "global\n maxconn 10\nfrontend f\n bind :7004\n", 0o644)
		proxy := exec.Command("haproxy", "-db", "-f", "/run/haproxy.cfg")
		check(proxy.Start())
		for tries := 0; command(t, "ss", "-Htln", "sport = :7004") == "" && tries < 600; tries++ {
			time.Sleep(100 * time.Millisecond)
		}
		asPod, asService := steps("step p check_ports_free '' 0.0.0.0:7004"), steps("step p check_ports_free haproxy 0.0.0.0:7004")
		write("/run/cgroup", "0::/system.slice/haproxy.service\n", 0o644)
		command(t, "mount", "--bind", "/run/cgroup", fmt.Sprintf("/proc/%d/cgroup", proxy.Process.Pid))
		sh.exits(0, asService)
		sh.fails(asPod, "0.0.0.0:7004 is in use by haproxy")
		write("/run/cgroup", "0::/kubepods.slice/pod.slice\n", 0o644)
		sh.exits(0, asPod)
	})
}

func TestPackageVersion(t *testing.T) {
	onShells(t, func(t *testing.T, sh *shell) {
		script := steps("step p check_package proxy 2.2")
		sh.exits(0, script)
		// Each is asked in preference to those before it.
		for _, source := range [][2]string{
			{"dnf", "Name : proxy\nVersion : @\nRelease : 5.el8"},
			{"apt-cache", "proxy:\n  Installed: (none)\n  Candidate: 1:@-0ubuntu0.1"},
			{"proxy", "HA-Proxy version @-1 2020/11/06"},
		} {
			says := func(version string) {
				write("/usr/local/bin/"+source[0], "#!/bin/sh\necho '"+strings.Replace(source[1], "@", version, 1)+"'\n", 0o755)
			}
			says("2.0.33")
			sh.fails(script, "this host has proxy 2.0, and the config needs 2.2")
			says("2.10.1")
			sh.exits(0, script)
		}
		sh.exits(0, steps("step p check_package haproxy 2.2"))
		sh.fails(steps("step p check_package haproxy 99.0"), "needs 99.0")
	})
}

func TestSELinuxBoolean(t *testing.T) {
	onShell(t, "dash", func(t *testing.T, sh *shell) {
		for state, status := range map[[2]string]int{{"Enforcing", "off"}: 2, {"Enforcing", "on"}: 0, {"Permissive", "off"}: 0} {
			write("/usr/local/bin/getenforce", "#!/bin/sh\necho "+state[0]+"\n", 0o755)
			write("/usr/local/bin/getsebool", "#!/bin/sh\necho \"$1 --> "+state[1]+"\"\n", 0o755)
			sh.exits(status, steps("step s check_selinux haproxy_connect_any"))
		}
	})
}

// The engine judges observed files and the script a host's own, so both are held to one table.
func TestNoProxy(t *testing.T) {
	const dropIn, defaults = "/etc/systemd/system/kubelet.service.d/20-proxy.conf", "/etc/default/kubelet"
	const proxy = "HTTPS_PROXY=http://proxy.example:3128"
	listing := func(list string) object {
		return object{dropIn: `Environment="` + proxy + `" "NO_PROXY=` + list + "\"\n"}
	}
	cases := []struct {
		host      string
		files     object
		isProxied bool
	}{
		{domain, listing("localhost,192.0.2.0/24"), true},
		{domain, listing("a, API.prod.example"), false},
		{domain, listing("prod.example:6443"), false},
		{domain, listing("prod.example:443,rod.example,." + domain), true},
		{domain, listing("*.example"), false},
		{domain, listing("*"), false},
		{"192.0.2.10", listing("192.0.2.9/29"), false},
		{"192.0.2.10", listing("192.0.2.0/29,192.0.2.1,2.10,::/0"), true},
		{"192.0.2.10", listing("192.0.2.10:6443"), false},
		{"2001:db8::10", listing("2001:db8::/64"), false},
		{"2001:db8::10", listing("[2001:db8:0::10]:6443"), false},
		{"2001:db8::10", listing("2001:db8::/124,2001:db8::1,0.0.0.0/0"), true},
		{domain, object{dropIn: "Environment=" + proxy + " no_proxy=.example A=b\n"}, false},
		{domain, object{dropIn: "#Environment=" + proxy + "\nEnvironment=MY_" + proxy + "\n"}, false},
		{domain, object{defaults: strings.ToLower(proxy) + "\r\nNO_PROXY='a, b'\r\n"}, true},
		{domain, object{dropIn: listing("a")[dropIn], defaults: "HTTPS_PROXY=\n"}, false},
	}
	onShells(t, func(t *testing.T, sh *shell) {
		unit("kubelet", "")
		for _, c := range cases {
			for _, path := range []string{dropIn, defaults} {
				check(os.RemoveAll(path))
				if text, has := c.files[path]; has {
					write(path, text.(string), 0o644)
				}
			}
			what := fmt.Sprint(c.host, " with ", c.files, " is proxied")
			_, output := sh.try(steps("step n check_no_proxy kubelet 'https://" + net.JoinHostPort(c.host, "6443") + "'"))
			equal(t, "to the script, "+what+"\n"+output, strings.Contains(output, "add "+c.host+" to its NO_PROXY"), c.isProxied)
			equal(t, "to the engine, "+what, engineFindsProxied(c.host, c.files), c.isProxied)
		}
	})
}

func engineFindsProxied(host string, files object) bool {
	c := bgp.with("observed", object{"files": object{"worker-1": files}})
	if host != domain {
		c = c.with("cluster.endpoint.domain", nil).with("cluster.endpoint.address", host).
			with("cluster.balancer.env", object{"mpbgp_nexthop": "auto_sourceif", "bgp_sourceif": "eth0"})
	}
	request := c.input()
	request["op"] = "check"
	output, _ := engine(request)
	var answer struct{ Diagnostics []struct{ Code string } }
	check(json.Unmarshal(output, &answer))
	return slices.Contains(answer.Diagnostics, struct{ Code string }{"proxied-endpoint"})
}
