package script_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

const (
	password   = "hunter22"
	otherHosts = "127.0.0.1 localhost\n192.0.2.99 old." + domain + "\n"
)

var (
	haproxy    = cluster{"cluster.balancer.type": "haproxy", "cluster.balancer.dial": "loopback"}
	kubeVip    = cluster{"cluster.balancer.type": "kube-vip", "cluster.endpoint.address": "192.0.2.10"}
	keepalived = kubeVip.with("cluster.balancer.type", "keepalived").with("cluster.endpoint.port", 8443).
			with("cluster.balancer.authPass", password)
	bgp = kubeVip.with("cluster.balancer.mode", "bgp").with("cluster.balancer.bgp",
		object{"as": 65001, "peers": []object{{"address": "192.0.2.1", "as": 65000, "password": password}}})
)

// A life is one host's way from an empty disk to a member of the cluster.
type life struct {
	cluster cluster
	host    string
	// joining holds the files that joining makes, beside kubeadm's kubelet.conf.
	joining map[string]string
	// The file at path must end up naming server, and the domain must map to address.
	path, server, address string
}

var lives = map[string]life{
	"haproxy":    {haproxy, "worker-1", nil, kubeletConf, "https://127.0.0.1:6443", "127.0.0.1"},
	"nginx":      {cluster{"cluster.balancer.type": "nginx", "cluster.endpoint.port": 7443}, "cp-2", nil, kubeletConf, "https://" + domain + ":7443", "127.0.0.1"},
	"kube-vip":   {bgp.with("cluster.initHost", "cp-1"), "cp-1", nil, kubeletConf, "https://192.0.2.11:6443", "192.0.2.10"},
	"keepalived": {keepalived, "cp-1", nil, kubeletConf, "https://192.0.2.11:6443", "192.0.2.10"},
	"k3s": {kubeVip.with("cluster.distribution", "k3s"), "worker-1", map[string]string{
		"/var/lib/rancher/k3s/agent/kubelet.kubeconfig": "",
		"/etc/systemd/system/k3s-agent.service.env":     "K3S_URL='https://192.0.2.13:6443'\n",
	}, "/etc/systemd/system/k3s-agent.service.env", "https://" + domain + ":6443", "192.0.2.10"},
	"rke2": {bgp.with("cluster.distribution", "rke2"), "cp-1", map[string]string{
		"/var/lib/rancher/rke2/agent/kubelet.kubeconfig": "",
	}, "", "", "192.0.2.10"},
}

func TestLifeOnScratchRoot(t *testing.T) {
	onShells(t, func(t *testing.T, sh *shell) {
		kubeadm(t)
		original := strings.NewReplacer(domain, "192.0.2.13", "192.0.2.11", "192.0.2.13").Replace(read(kubeletConf))
		for name, life := range lives {
			t.Log(name)
			root, sh := sh.scratchRoot()
			script := life.cluster.script(t, life.host)
			write(root+"/etc/hosts", otherHosts, 0o644)
			output := sh.converges(script)
			equal(t, "the phase before joining", strings.HasSuffix(output, "prepare is complete\n"), true)

			write(root+kubeletConf, original, 0o600)
			for path, text := range life.joining {
				write(root+path, text, 0o600)
			}
			output += sh.converges(script)
			sh.isConverged(script, "prepare")
			sh.isConverged(script, "finish")

			for _, file := range life.cluster.joinedFiles(t, life.host) {
				equal(t, file.Path, read(root+file.Path), file.Content)
				equal(t, file.Path, fmt.Sprintf("%04o", modeOf(root+file.Path)), file.Mode)
			}
			equal(t, "hosts", read(root+"/etc/hosts"), otherHosts+life.address+" "+domain+"\n")
			if life.path != "" {
				before := map[bool]string{true: original, false: life.joining[life.path]}[life.path == kubeletConf]
				equal(t, life.path, read(root+life.path), strings.Replace(before, "https://192.0.2.13:6443", life.server, 1))
			}
			output += life.remove(t, sh, root)
			equal(t, "the output holds the password", strings.Contains(output, password), false)
			wantPrivate(t, password, root)
			wantPrivate(t, "client-key-data", root)
			wantCalls(t)
			check(os.RemoveAll(root))
		}
	})
}

// remove takes the balancer off the host, and returns what the script printed.
func (l life) remove(t *testing.T, sh *shell, root string) string {
	output := sh.converges(l.removal(t))
	for _, file := range l.cluster.joinedFiles(t, l.host) {
		equal(t, file.Path+" is still there", exists(root+file.Path), file.ID == "tls-san-config")
	}
	equal(t, "a folder of fairlead's is still there", exists(root+"/etc/fairlead") || exists(root+"/usr/libexec"), false)
	if l.path != "" {
		// A worker gets the first server, and a server its own.
		server := map[bool]string{true: "https://192.0.2.12:6443", false: "https://192.0.2.11:6443"}[l.host == "cp-2"]
		equal(t, l.path+" names "+server, strings.Contains(read(root+l.path), server), true)
	}
	return output
}

func (l life) removal(t *testing.T) string {
	return l.cluster.call(t, "remove", object{"bundle": true}).bundled(t, l.host)
}

func TestShellcheck(t *testing.T) {
	t.Parallel()
	for _, life := range lives {
		shellcheck(t, life.cluster.script(t, life.host))
	}
	shellcheck(t, lives["keepalived"].removal(t))
	shellcheck(t, lives["rke2"].removal(t))
}

func TestSameStepsSameScript(t *testing.T) {
	t.Parallel()
	equal(t, "another worker's script", haproxy.script(t, "worker-2"), haproxy.script(t, "worker-1"))
}

func TestAnyTextArrives(t *testing.T) {
	text := "-n $(touch /run/ran) `touch /run/ran` '; touch /run/ran; '\nEOF\nEND\n}\n%s \\n \\c \\0101 \"é“😀\x00\x01\x7f\r\n\\"
	onShells(t, func(t *testing.T, sh *shell) {
		overridden := haproxy.with("templates", object{"haproxy.cfg": text})
		script := overridden.script(t, "worker-1")
		root, sh := sh.scratchRoot()
		write(root+kubeletConf, "server: https://old\n", 0o600)
		sh.converges(script)
		config := overridden.joinedFiles(t, "worker-1")[0]
		equal(t, "the override is used", strings.Contains(config.Content, "\x00\x01"), true)
		equal(t, "content", read(root+config.Path), config.Content)
		equal(t, "text ran as a command", exists("/run/ran"), false)
		if strings.HasSuffix(t.Name(), "dash") {
			shellcheck(t, script)
		}
	})
}

func TestCutShortOrMisused(t *testing.T) {
	onShells(t, func(t *testing.T, sh *shell) {
		script := haproxy.script(t, "worker-1")
		root, sh := sh.scratchRoot()
		for end := len(script) - 2; end > 0; end -= 1 + (len(script)-end)/8 {
			sh.try(script[:end])
		}
		for _, args := range [][]string{{"joind"}, {"--chek"}, {"joined", "prepare"}, {"joined", ""}, {"x--check"}} {
			sh.fails(script, "usage:", args...)
		}
		equal(t, "files made", len(must(os.ReadDir(root))), 0)
	})
}
