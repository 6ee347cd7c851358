package script_test

import (
	"crypto/md5"
	"fmt"
	"os"
	"strings"
	"testing"
)

const (
	haproxyConfig    = "/etc/haproxy/haproxy.cfg"
	keepalivedConfig = "/etc/keepalived/keepalived.conf"
)

var ownConfigs = map[string]string{
	haproxyConfig:    "frontend shop\n  bind :443\n",
	keepalivedConfig: "vrrp_instance db {\n  virtual_ipaddress { 192.0.2.200 }\n}\n",
}

var withOwnConfigsShown = keepalived.with("observed", object{"files": object{"cp-1": ownConfigs}}).
	with("policy.severity.lost-on-takeover", "warning")

// joinedRoot is a scratch root of a host that has joined, with these files of its own.
func joinedRoot(sh *shell, files map[string]string) (string, *shell) {
	root, sh := sh.scratchRoot()
	write(root+kubeletConf, "server: https://192.0.2.11:6443\n", 0o600)
	write(root+"/etc/hosts", otherHosts, 0o644)
	for path, text := range files {
		write(root+path, text, 0o640)
	}
	return root, sh
}

// refuses checks that a script names each path, and changes nothing under /etc.
func (sh *shell) refuses(root, script string, paths ...string) {
	sh.t.Helper()
	before := stamps(root + "/etc")
	for _, args := range [][]string{nil, {"--check"}} {
		output := sh.exits(2, script, args...)
		for _, path := range paths {
			equal(sh.t, "the way to take over "+path+" is told", strings.Contains(output, "--take-over="+path), true)
		}
	}
	sameTree(sh.t, "after a refusal", stamps(root+"/etc"), before)
}

func removal(t *testing.T, c cluster, host string) string {
	return life{cluster: c, host: host}.removal(t)
}

func TestOwnership_hostsOwnFiles(t *testing.T) {
	onShells(t, func(t *testing.T, sh *shell) {
		install, remove := keepalived.script(t, "cp-1"), removal(t, keepalived, "cp-1")
		shown := withOwnConfigsShown.script(t, "cp-1")
		for _, takeOver := range [][]string{{shown}, {install, "--take-over=" + haproxyConfig, "--take-over=" + keepalivedConfig}} {
			root, sh := joinedRoot(sh, ownConfigs)
			sh.refuses(root, install, haproxyConfig, keepalivedConfig)
			sh.refuses(root, remove, haproxyConfig, keepalivedConfig)
			before := contents(root+"/etc/haproxy", root+"/etc/keepalived")

			sh.converges(takeOver[0], takeOver[1:]...)
			sh.isConverged(install)
			sh.converges(keepalived.with("hosts[cp-3].state", "draining").script(t, "cp-1"))
			sh.converges(remove)
			sameTree(t, "after the removal", contents(root+"/etc/haproxy", root+"/etc/keepalived"), before)
			sh.refuses(root, install, haproxyConfig, keepalivedConfig)
		}
	})
}

func TestOwnership_editedSince(t *testing.T) {
	onShells(t, func(t *testing.T, sh *shell) {
		root, sh := joinedRoot(sh, nil)
		install := keepalived.script(t, "cp-1")
		sh.exits(0, install)
		write(root+keepalivedConfig, read(root+keepalivedConfig)+"# mine\n", 0o600)
		sh.refuses(root, install, keepalivedConfig)
		sh.refuses(root, removal(t, keepalived, "cp-1"), keepalivedConfig)

		// A copy that was shown before the edit does not cover it.
		stale := withOwnConfigsShown
		sh.refuses(root, stale.script(t, "cp-1"), keepalivedConfig)
	})
}

func TestOwnership_packagesSampleIsNobodys(t *testing.T) {
	onShells(t, func(t *testing.T, sh *shell) {
		const sample = "global\n  daemon\n"
		status := fmt.Sprintf("Package: haproxy\nConffiles:\n %s %x\n", haproxyConfig, md5.Sum([]byte(sample)))
		root, sh := joinedRoot(sh, map[string]string{haproxyConfig: sample + "# mine\n", "/var/lib/dpkg/status": status})
		sh.refuses(root, keepalived.script(t, "cp-1"), haproxyConfig)
		write(root+haproxyConfig, sample, 0o644)
		sh.converges(keepalived.script(t, "cp-1"))
		sh.converges(removal(t, keepalived, "cp-1"))
		equal(t, "the sample", read(root+haproxyConfig), sample)
	})
}

func TestOwnership_displacedPodComesBack(t *testing.T) {
	onShell(t, "dash", func(t *testing.T, sh *shell) {
		const path = manifests + "/nginx-proxy.yml"
		pod := map[string]string{path: "spec:\n  containers: [{name: nginx-proxy, image: nginx}]\n"}
		root, sh := joinedRoot(sh, pod)
		before := contents(root + manifests)
		sh.converges(haproxy.with("observed", object{"files": object{"worker-1": pod}}).script(t, "worker-1"))
		equal(t, "the old pod stayed", exists(root+path), false)
		sh.converges(removal(t, haproxy, "worker-1"))
		sameTree(t, "after the removal", contents(root+manifests), before)
	})
}

func TestOwnership_linkedConfigStaysALink(t *testing.T) {
	onShell(t, "dash", func(t *testing.T, sh *shell) {
		root, sh := joinedRoot(sh, map[string]string{"/srv/haproxy.cfg": ownConfigs[haproxyConfig], "/etc/haproxy/other": ""})
		check(os.Symlink("/srv/haproxy.cfg", root+haproxyConfig))
		before := contents(root+"/etc/haproxy", root+"/srv")
		sh.converges(keepalived.script(t, "cp-1"), "--take-over="+haproxyConfig)
		sh.converges(removal(t, keepalived, "cp-1"))
		sameTree(t, "after the removal", contents(root+"/etc/haproxy", root+"/srv"), before)
	})
}

func TestOwnership_services(t *testing.T) {
	onShell(t, "dash", func(t *testing.T, sh *shell) {
		sh.install("ip", "ss")
		ip(t, "link add eth0 type bridge")
		write("/etc/hosts", otherHosts, 0o644)
		unit("haproxy", "cat "+haproxyConfig+" >/run/loaded")
		unit("keepalived", "")
		write("/run/units/haproxy.active", "", 0o644)
		write("/run/units/haproxy.enabled", "", 0o644)
		remove := removal(t, keepalived, "cp-2")
		sh.exits(0, remove)
		wantCalls(t)

		for path, text := range ownConfigs {
			write(path, text, 0o644)
		}
		sh.exits(0, keepalived.script(t, "cp-2"), "--take-over="+haproxyConfig, "--take-over="+keepalivedConfig,
			"--skip=prepare-check-vip-is-free", "--skip=prepare-install-packages", "--skip=prepare-wait-for-haproxy",
			"--skip=prepare-check-keepalived-config", "--skip=prepare-wait-for-keepalived-check")
		equal(t, "keepalived runs", exists("/run/units/keepalived.active"), true)
		sh.converges(remove)
		equal(t, "what haproxy runs", read("/run/loaded"), ownConfigs[haproxyConfig])
		for state, want := range map[string]bool{"haproxy.active": true, "haproxy.enabled": true, "keepalived.active": false, "keepalived.enabled": false} {
			equal(t, state, exists("/run/units/"+state), want)
		}
	})
}

func TestOwnership_stoppedServiceComesBack(t *testing.T) {
	onShell(t, "dash", func(t *testing.T, sh *shell) {
		write(keepalivedConfig, ownConfigs[keepalivedConfig], 0o644)
		unit("keepalived", "")
		write("/run/units/keepalived.active", "", 0o644)
		sh.converges(steps("step s stop_service keepalived"))
		wantCalls(t, "systemctl disable keepalived", "systemctl stop keepalived")
		sh.converges(steps("step r resume_services"))
		wantCalls(t, "systemctl start keepalived")
	})
}

func TestOwnership_killedAtEachCall(t *testing.T) {
	onShell(t, "dash", func(t *testing.T, sh *shell) {
		root, sh := joinedRoot(sh, ownConfigs)
		folders := []string{root + "/etc/haproxy", root + "/etc/keepalived"}
		before := contents(folders...)
		install := withOwnConfigsShown.script(t, "cp-1")
		remove := removal(t, keepalived, "cp-1")
		forget := func() { check(os.RemoveAll(root + "/var/lib/fairlead")) }
		isAsBefore := func() { sameTree(t, "after the removal", contents(folders...), before) }
		restore := func() {
			sh.exits(0, remove)
			isAsBefore()
			forget()
		}

		sh.exits(0, install)
		sh.killAtEachCall(install, restore, func() {}, func() {})
		sh.killAtEachCall(remove, func() { restore(); sh.exits(0, install) }, func() {}, isAsBefore)
	})
}
