package script_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"
)

const progress = "/var/lib/fairlead/first-boot"

type writtenFile struct{ Encoding, Content string }

// lastFile returns the last that a host's user data writes.
func (c cluster) lastFile(t *testing.T, host string) writtenFile {
	t.Helper()
	artifacts := c.call(t, "render", nil).Artifacts
	isIts := func(a artifact) bool { return strings.HasPrefix(a.ID, "user-data") && slices.Contains(a.Hosts, host) }
	var data struct {
		Files []writtenFile `json:"write_files"`
	}
	check(yaml.Unmarshal([]byte(artifacts[slices.IndexFunc(artifacts, isIts)].Content), &data))
	return data.Files[len(data.Files)-1]
}

// bootScript returns the script in a host's user data, with shorter pauses.
func (c cluster) bootScript(t *testing.T, host, platform string) string {
	t.Helper()
	c = c.with("cluster.cloudInit.platform", platform)
	if c["cluster.endpoint.address"] != nil && platform == "ec2" {
		c = c.with("cluster.endpoint.floating", true)
	}
	if c["cluster.balancer.type"] == "keepalived" {
		c = c.with("cluster.balancer.unicast", true)
	}
	file := c.lastFile(t, host)
	equal(t, "it is compressed", file.Encoding != "", platform == "ec2")
	if file.Encoding != "" {
		packed := must(base64.StdEncoding.DecodeString(strings.TrimSpace(file.Content)))
		file.Content = string(must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(packed))))))
	}
	return strings.ReplaceAll(file.Content, "sleep 10", "sleep 0.1")
}

// A service is a script that runs as its unit would run it.
type service struct {
	t   *testing.T
	cmd *exec.Cmd
	log string
}

func (sh *shell) startService(script string) service {
	s := service{sh.t, sh.command(script, "--unattended"), filepath.Join(sh.t.TempDir(), "log")}
	log := must(os.Create(s.log))
	defer log.Close()
	s.cmd.Stdout, s.cmd.Stderr = log, log
	check(s.cmd.Start())
	return s
}

func (s service) says(text string) {
	s.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !strings.Contains(read(s.log), text); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("it has not said %q:\n%s", text, read(s.log))
		}
	}
}

func (s service) ends() string {
	s.t.Helper()
	s.says("the first boot is over")
	check(s.cmd.Wait())
	return read(s.log)
}

func TestFirstBoot_endsAsTheScriptsDo(t *testing.T) {
	onShells(t, func(t *testing.T, sh *shell) {
		kubeadm(t)
		platform := map[bool]string{true: "generic", false: "ec2"}[strings.HasSuffix(t.Name(), "bash")]
		for name, life := range lives {
			t.Log(name)
			root, sh := sh.scratchRoot()
			script := life.cluster.bootScript(t, life.host, platform)
			write(root+"/etc/hosts", otherHosts, 0o644)
			sh.exits(0, script, "--begin")
			sh.converges(script, "prepare")
			unit := sh.startService(script)
			unit.says("waiting for this host to join")

			for path, text := range life.joining {
				write(root+path+".new", text, 0o600)
			}
			write(root+kubeletConf+".new", strings.Replace(read(kubeletConf), "192.0.2.11", "192.0.2.13", 1), 0o600)
			// The file that shows a host to have joined comes last.
			for _, path := range []string{life.path, kubeletConf, "/var/lib/rancher/" + name + "/agent/kubelet.kubeconfig"} {
				_ = os.Rename(root+path+".new", root+path)
			}
			output := unit.ends()
			equal(t, "times that it said so", strings.Count(output, "waiting for"), 1)
			equal(t, "the output holds the password", strings.Contains(output, password), false)
			equal(t, "its progress is left", exists(root+progress), false)
			equal(t, "the state's mode", modeOf(root+"/var/lib/fairlead"), 0o700)
			own := life.cluster
			if own["cluster.balancer.type"] == "keepalived" {
				own = own.with("cluster.balancer.unicast", true)
			}
			sh.isConverged(own.script(t, life.host), "joined")
			wantPrivate(t, password, root)

			sh.exits(0, script, "--begin")
			equal(t, "it begins anew on a host that is in use", exists(root+progress), false)
			check(os.RemoveAll(root))
		}
	})
}

func TestFirstBoot_givesWayToAnotherScript(t *testing.T) {
	onShell(t, "dash", func(t *testing.T, sh *shell) {
		root, sh := sh.scratchRoot()
		script, newer := haproxy.bootScript(t, "worker-1", "ec2"), haproxy.with("cluster.balancer.healthPort", 8082)
		write(root+"/run/fairlead-lease", fmt.Sprintln(time.Now().Add(time.Hour).Unix(), "somebody"), 0o600)
		sh.exits(0, script, "--begin")
		unit := sh.startService(script)
		unit.says("waiting for apply to end")
		equal(t, "it has edited /etc/hosts", exists(root+"/etc/hosts"), false)
		check(os.Remove(root + "/run/fairlead-lease"))
		unit.says("waiting for this host to join")

		sh.exits(0, newer.script(t, "worker-1"), "--check")
		equal(t, "--check has ended it", exists(root+progress), true)
		sh.exits(0, newer.script(t, "worker-1"))
		write(root+kubeletConf, "server: https://old\n", 0o600)
		unit.ends()
		sh.startService(script).ends()
		equal(t, "it has written its proxy's config", exists(root+proxyConfig), false)
	})
}

func TestFirstBoot_backsOffAndGoesOn(t *testing.T) {
	onShell(t, "dash", func(t *testing.T, sh *shell) {
		root, sh := sh.scratchRoot()
		script := haproxy.bootScript(t, "worker-1", "ec2")
		sh.exits(0, script, "--begin")
		write(root+kubeletConf, "server: https://old\n", 0o600)
		write(root+proxyConfig+"/in the way", "", 0o600)
		for _, delay := range []int{10, 20, 40, 80, 160, 320, 600, 600} {
			sh.fails(script, fmt.Sprintf("failed; trying again in %d s", delay), "--unattended")
		}
		check(os.RemoveAll(root + proxyConfig))
		sh.startService(script).ends()
		equal(t, "kubelet's server", read(root+kubeletConf), "server: https://127.0.0.1:6443\n")
	})
}

func TestFirstBoot_waitsForTheInstallerToEnd(t *testing.T) {
	onShell(t, "busybox", func(t *testing.T, sh *shell) {
		script := strings.ReplaceAll(steps("unattended=''", "step j await_join "+kubeletConf+" kubelet"), "sleep 10", ":")
		unit("kubelet", ":")
		sh.exits(3, script)
		write(kubeletConf, "", 0o600)
		sh.exits(3, script)
		write("/run/units/kubelet.active", "", 0o644)

		check(os.Symlink(must(exec.LookPath("sleep")), "/run/kubeadm"))
		installer := exec.Command("/run/kubeadm", "600")
		check(installer.Start())
		sh.exits(3, script)
		check(installer.Process.Kill())
		_ = installer.Wait()
		sh.exits(0, script)
	})
}

func TestFirstBoot_movesKubeProxyOnceEveryNodeCanFollow(t *testing.T) {
	onShell(t, "dash", func(t *testing.T, sh *shell) {
		startAPIServer(t)
		kubectl := func(args ...string) string { return command(t, "kubectl", kubectlArgs(args...)...) }
		command(t, "kubeadm", "init", "phase", "addon", "kube-proxy", "--config", "/run/kubeadm.yaml", "--kubeconfig", adminConf)
		kubectl("patch", "daemonset", "kube-proxy", "--subresource=status", "-p", `{"status":{"observedGeneration":2}}`)
		write(kubeletConf, strings.Replace(read(kubeletConf), "192.0.2.11", "127.0.0.1", 1), 0o600)
		label := func(node, value string) {
			write("/var/lib/kubelet/kubeadm-flags.env", `KUBELET_KUBEADM_ARGS="--hostname-override=`+node+` --v=1"`+"\n", 0o644)
			sh.exits(0, steps("step l probe label_node "+kubeletConf+" fairlead.dev/first-boot "+value))
		}
		for _, name := range []string{"one", "two"} {
			write("/run/node.yaml", "{apiVersion: v1, kind: Node, metadata: {name: "+name+"}}", 0o644)
			kubectl("create", "-f", "/run/node.yaml")
		}
		finish := steps("unattended='' gate='await_nodes fairlead.dev/first-boot!=new'", "step p live set_kube_proxy_server "+adminConf+" https://127.0.0.1:6443")
		hasMoved := func() bool {
			return strings.Contains(kubectl("get", "configmap", "kube-proxy", "-o", "yaml"), "//127.0.0.1")
		}

		sh.install("uname", "curl")
		label("one", "new")
		label("two", "old")
		sh.uninstall("curl")
		sh.install("kubectl")
		equal(t, "it names the node", strings.Contains(sh.exits(3, finish), "waiting for node/two to"), true)
		equal(t, "kube-proxy has moved too early", hasMoved(), false)
		label("two", "new")
		sh.exits(0, finish)
		equal(t, "kube-proxy has moved", hasMoved(), true)
		equal(t, "labelled nodes", kubectl("get", "nodes", "-l", "fairlead.dev/first-boot", "-o", "name"), "")
		sh.exits(0, finish)

		checkHTTPProxyOfNewServer(t, sh)
	})
}

func checkHTTPProxyOfNewServer(t *testing.T, sh *shell) {
	shorter := read("../../guest/src/script/new_machine.sh")
	script := steps(shorter, "step n probe check_no_proxy kubelet https://kubernetes:6443")
	sh.uninstall("systemctl")
	for variables, status := range map[string]int{
		"A=b": 0, "HTTPS_PROXY=http://127.0.0.1:9;NO_PROXY=a, kubernetes": 0, "https_proxy=http://127.0.0.1:9;NO_PROXY=a": 2,
	} {
		kubelet := exec.Command("sleep", "600")
		kubelet.Env = strings.Split(variables, ";")
		check(kubelet.Start())
		write(filepath.Join(sh.bin, "systemctl"), fmt.Sprintf("#!/bin/sh\necho %d\n", kubelet.Process.Pid), 0o755)
		sh.exits(status, script)
	}
}

func TestFirstBoot_fitsWithATemplateThatKnowsNoEncoding(t *testing.T) {
	onShell(t, "dash", func(t *testing.T, sh *shell) {
		const template = "#cloud-config\nwrite_files:\n{% for file in files %}\n- {path: {{ file.path }}, content: {{ file.content }}}\n{% endfor %}\n"
		own := haproxy.with("templates", object{"user-data.yaml": template}).with("cluster.cloudInit.platform", "ec2")
		root, sh := sh.scratchRoot()
		sh.install("gzip")
		write(root+kubeletConf, "server: https://old\n", 0o600)
		sh.converges(own.lastFile(t, "worker-1").Content, "joined")
		equal(t, "it has written its proxy's config", exists(root+proxyConfig), true)
	})
}

func TestFirstBoot_shellcheck(t *testing.T) {
	t.Parallel()
	for _, life := range lives {
		shellcheck(t, life.cluster.bootScript(t, life.host, "generic"))
	}
}
