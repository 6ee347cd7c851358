package script_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

const adminKubeconfig = "/etc/kubernetes/admin.conf"

// A site has a scratch root for a server and for a worker.
type site map[string]struct {
	root  string
	shell *shell
}

// newSite is a cluster that kubeadm made with its endpoint, and on which the scripts of a first install have run.
func newSite(t *testing.T, sh *shell, c cluster) site {
	answer, hosts := c.call(t, "render", object{"bundle": true}), site{}
	var endpoint string
	for _, file := range answer.Artifacts {
		if _, rest, found := strings.Cut(file.Content, "controlPlaneEndpoint: "); found {
			endpoint = strings.Trim(strings.Fields(rest)[0], `"`)
		}
	}
	for _, name := range []string{"cp-2", "worker-1"} {
		host := hosts[name]
		host.root, host.shell = sh.scratchRoot()
		hosts[name] = host
		write(host.root+"/etc/hosts", otherHosts, 0o644)
		write(host.root+kubeletConf, "server: https://"+endpoint+"\n", 0o600)
	}
	write(hosts["cp-2"].root+adminKubeconfig, "server: https://"+endpoint+"\n", 0o600)
	hosts.follow(t, answer)
	return hosts
}

func (s site) follow(t *testing.T, answer response) {
	for _, run := range answer.Runs {
		for name, host := range s {
			if run.Kind == "script" && slices.Contains(run.Hosts, name) {
				host.shell.exits(0, answer.bundled(t, name), run.Arguments...)
			}
		}
	}
}

func (s site) files() map[string]string {
	files := map[string]string{}
	for name, host := range s {
		for path, content := range contents(host.root) {
			if path = strings.TrimPrefix(path, host.root); !strings.Contains(path, "var/lib/fairlead") && !isFolder(host.root+"/"+path) {
				files[name+":"+path] = content
			}
		}
	}
	return files
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func change(t *testing.T, from, to cluster) response {
	return call(t, object{"op": "diff", "old": from.input(), "new": to.input(), "bundle": true})
}

func randomCluster(random *rand.Rand) cluster {
	c := []cluster{haproxy, haproxy.with("cluster.balancer.type", "nginx"), kubeVip, keepalived}[random.IntN(4)]
	edits := []cluster{
		{"cluster.endpoint.domain": "other.example"},
		{"cluster.endpoint.domain": nil},
		{"hosts[cp-1].state": "draining"},
		{"hosts[cp-2].state": "draining"},
	}
	switch c["cluster.balancer.type"] {
	case "kube-vip":
		edits = append(edits, cluster{"cluster.endpoint.address": "192.0.2.9"}, cluster{"cluster.balancer.lease.duration": 20})
	case "keepalived":
		edits = append(edits, cluster{"cluster.balancer.routerId": 9}, cluster{"hosts[worker-1].roles": []string{"worker", "balancer"}})
	default:
		edits = append(edits, cluster{"cluster.endpoint.port": 7443}, cluster{"cluster.balancer.configDir": "/etc/balancer"})
	}
	c = maps.Clone(c)
	for _, edit := range edits {
		if random.IntN(4) == 0 {
			maps.Copy(c, edit)
		}
	}
	return c
}

func TestChangesEndAsAFreshInstallDoes(t *testing.T) {
	onShell(t, "dash", func(t *testing.T, sh *shell) {
		random := rand.New(rand.NewPCG(1, 2))
		for range 25 {
			from, to := randomCluster(random), randomCluster(random)
			changed := newSite(t, sh, from)
			changed.follow(t, change(t, from, to))
			got, want := changed.files(), newSite(t, sh, to).files()
			for _, path := range slices.AppendSeq(slices.Collect(maps.Keys(got)), maps.Keys(want)) {
				equal(t, fmt.Sprintf("%s, from %v to %v", path, from, to), got[path], want[path])
			}
		}
	})
}

func TestScriptStopsInAnotherState(t *testing.T) {
	onShells(t, func(t *testing.T, sh *shell) {
		plan := change(t, keepalived, keepalived.with("cluster.balancer.routerId", 9))
		stops := func(hosts site, name, phase, complaint string) {
			t.Helper()
			before := hosts.files()
			hosts[name].shell.fails(plan.bundled(t, name), complaint, phase)
			equal(t, "the files are as they were", maps.Equal(hosts.files(), before), true)
		}
		hosts := newSite(t, sh, keepalived)
		stops(hosts, "cp-2", "joined", "keepalived.conf has other content")
		hosts.follow(t, plan)
		stops(hosts, "cp-2", "prepare", "keepalived.conf has other content")
		hosts["cp-2"].shell.isConverged(plan.bundled(t, "cp-2"), "joined")

		stops(newSite(t, sh, kubeVip), "cp-2", "prepare", "this host is not as the plan assumes")
		hosts = newSite(t, sh, keepalived)
		write(hosts["worker-1"].root+"/etc/hosts", otherHosts, 0o644)
		stops(hosts, "worker-1", "prepare", "/etc/hosts does not map")
		write(hosts["worker-1"].root+kubeletConf, "server: https://192.0.2.99:6443\n", 0o600)
		stops(hosts, "worker-1", "prepare", "kubelet.conf does not name https://"+domain)
	})
}

func TestInstallStopsAtKubespraysPod(t *testing.T) {
	onShell(t, "dash", func(t *testing.T, sh *shell) {
		const rival = "/etc/kubernetes/manifests/nginx-proxy.yml"
		nginx := haproxy.with("cluster.balancer.type", "nginx")
		root, sh := joinedRoot(sh, nil)
		write(root+rival, "kind: Pod\n", 0o644)
		sh.fails(nginx.script(t, "worker-1"), rival+" runs another balancer")
		sh.exits(0, nginx.call(t, "remove", object{"bundle": true}).bundled(t, "worker-1"), "--take-over="+rival)
	})
}
