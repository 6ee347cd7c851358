package script_test

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const (
	manifests   = "/etc/kubernetes/manifests"
	proxyConfig = "/etc/fairlead/haproxy/haproxy.cfg"
	// The stand-in kubelet copies its kubeconfig here when it starts.
	loadedConf = "/run/loaded.conf"
)

// joinedWorker sets the machine up as a worker that dials one control-plane host, and returns a function that puts
// it back in that state. The stand-in proxy shows its config on the health port whenever its manifest is there.
func joinedWorker(t *testing.T, sh *shell) (reset func()) {
	kubeadm(t)
	original := strings.Replace(read(kubeletConf), domain, "192.0.2.11", 1)
	sh.install("curl")
	sh.standIn("runtime", "crictl")
	sh.seesNoListeners()
	unit("kubelet", "cat "+kubeletConf+" >"+loadedConf)
	serveAPI(t, "127.0.0.1:6443")
	serve(t, must(net.Listen("tcp", "127.0.0.1:8081")), func(w http.ResponseWriter, _ *http.Request) {
		if exists(manifests + "/haproxy.yaml") {
			fmt.Fprint(w, read(proxyConfig))
		}
	})
	reset = func() {
		for _, path := range []string{manifests, "/etc/fairlead", "/run/images", "/run/calls"} {
			check(os.RemoveAll(path))
		}
		write(kubeletConf, original, 0o600)
		write(loadedConf, original, 0o600)
		write("/etc/hosts", otherHosts, 0o644)
		write("/run/containers/kube-proxy", "", 0o644)
	}
	reset()
	return reset
}

// impatient shortens the time that each wait gets.
func impatient(script string) string {
	return regexp.MustCompile(`( probe .*limit=)\d+`).ReplaceAllString(script, "${1}0")
}

func TestWorker_killedAtEachCall(t *testing.T) {
	onShell(t, "dash", func(t *testing.T, sh *shell) {
		reset := joinedWorker(t, sh)
		script := haproxy.script(t, "worker-1")
		before := contents("/etc")
		sh.converges(script)
		after := contents("/etc")
		equal(t, "restarts", strings.Count(takeLog("/run/calls"), "restart kubelet"), 1)

		afterKill := func() {
			for path, got := range contents("/etc") {
				if !strings.Contains(filepath.Base(path), ".fairlead-") && got != before[path] && got != after[path] {
					t.Errorf("%s is neither old nor new: %s", path, got)
				}
			}
			wantPrivate(t, "client-key-data", "/etc", "/var/lib")
			if read(loadedConf) != read(kubeletConf) {
				sh.exits(1, script, "--check")
			}
		}
		sh.killAtEachCall(script, reset, afterKill, func() {
			sameTree(t, "after the next run", contents("/etc"), after)
			equal(t, "kubelet has read its file", read(loadedConf), read(kubeletConf))
			equal(t, "the old kube-proxy runs", exists("/run/containers/kube-proxy"), false)
		})
	})
}

func TestWorker_keepsWorkingWhenTheAPIFails(t *testing.T) {
	onShells(t, func(t *testing.T, sh *shell) {
		reset := joinedWorker(t, sh)
		script := impatient(haproxy.script(t, "worker-1"))
		original := read(kubeletConf)
		isAsBefore := func() {
			t.Helper()
			equal(t, "kubelet.conf", read(kubeletConf), original)
			equal(t, "what kubelet has read", read(loadedConf), original)
			equal(t, "hosts", read("/etc/hosts"), otherHosts)
			check(os.Remove(apiDown))
			reset()
		}

		write(apiDown, "", 0o644)
		sh.fails(script, "it answered 503")
		equal(t, "kubelet restarted", strings.Contains(takeLog("/run/calls"), "systemctl"), false)
		equal(t, "the proxy stayed", exists(manifests+"/haproxy.yaml"), false)
		isAsBefore()

		unit("kubelet", "cat "+kubeletConf+" >"+loadedConf+"; : >"+apiDown)
		sh.fails(script, "put back "+kubeletConf)
		isAsBefore()

		// This time the run dies before it can notice, and the next one fails long before that step.
		unit("kubelet", "cat "+kubeletConf+" >"+loadedConf+"; [ -e "+apiDown+" ] || { : >"+apiDown+"; kill -9 -$SCRIPT_GROUP; }")
		sh.exits(-1, script)
		sh.fails(script, "put back "+kubeletConf)
		isAsBefore()

		unit("kubelet", "cat "+kubeletConf+" >"+loadedConf)
		sh.converges(script)
	})
}

func TestWorker_keepsTheAPIIfTakeoverFails(t *testing.T) {
	onShell(t, "dash", func(t *testing.T, sh *shell) {
		joinedWorker(t, sh)
		const path, pod = manifests + "/nginx-proxy.yml", "spec:\n  containers: [{name: nginx-proxy, image: nginx}]\n"
		script := impatient(haproxy.with("observed", object{"files": object{"worker-1": object{path: pod}}}).script(t, "worker-1"))
		write(path, pod, 0o640)
		write("/run/containers/nginx-proxy", "", 0o644)
		sh.fails(script, path+" is still there", "joined")
		// The stand-in for the API listens on loopback alone.
		sh.fails(script, "it still runs", "--skip=bypass-wait-for-api", "--skip=bypass-verify-client")
		equal(t, "kubelet dials a server", strings.Contains(read(kubeletConf), "https://192.0.2.11:6443"), true)
		equal(t, "the new proxy was started", exists(manifests+"/haproxy.yaml"), false)

		check(os.Remove("/run/containers/nginx-proxy"))
		sh.converges(script)
		equal(t, "the old manifest stayed", exists(path), false)
	})
}
