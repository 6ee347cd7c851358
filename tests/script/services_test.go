package script_test

import (
	"bufio"
	"errors"
	"os"
	"strings"
	"syscall"
	"testing"
)

const reloadUnits = "systemctl daemon-reload"

// configure writes a service's file, restarts it if that changed something, and undoes both unless verify passes.
func configure(text, verify string) string {
	const restart = "step restart if-due live restart_service restart missing app"
	return steps("undo() { step w marks=restart put_back; "+restart+"; }", "recover=undo",
		"step w undoable 'marks=restart verify' write_file /etc/app.conf 640 echo "+text,
		restart, "step verify if-due probe "+verify, "verified w")
}

func TestRestart_onlyAfterChange(t *testing.T) {
	onShells(t, func(t *testing.T, sh *shell) {
		unit("app", "cat")
		sh.converges(configure("one", "true"))
		wantCalls(t, reloadUnits, "systemctl restart app")

		check(os.Chmod("/etc/app.conf", 0o666))
		sh.converges(configure("one", "true"))
		equal(t, "mode", modeOf("/etc/app.conf"), 0o640)
		wantCalls(t)

		unit("app", "exit 1")
		sh.fails(configure("two", "true"), "restart: failed")
		equal(t, "the file after a failed restart", read("/etc/app.conf"), "one\n")
		takeLog("/run/calls")
		unit("app", "")
		sh.converges(configure("one", "true"))
		wantCalls(t, reloadUnits, "systemctl restart app")
	})
}

func TestRestore(t *testing.T) {
	onShells(t, func(t *testing.T, sh *shell) {
		unit("app", "cat /etc/app.conf >/run/loaded 2>&1 || :")
		sh.fails(configure("first", "false"), "take /etc/app.conf away again")
		equal(t, "a new file stays", exists("/etc/app.conf"), false)

		write("/etc/app.conf", "good\n", 0o604)
		// Two killed runs leave versions that nothing has verified.
		sh.exits(-1, configure("bad", "kill -9 0"))
		sh.exits(-1, configure("worse", "kill -9 0"))
		sh.fails(configure("worse", "false"), "put back /etc/app.conf")
		equal(t, "what the service has loaded", read("/run/loaded"), "good\n")
		equal(t, "mode", modeOf("/etc/app.conf"), 0o604)

		sh.exits(0, configure("verified", "true"))
		write("/var/lib/fairlead/pending/verify", "", 0o600)
		sh.fails(configure("verified", "false"), "verify: failed")
		equal(t, "a verified file", read("/etc/app.conf"), "verified\n")

		sh.exits(-1, configure("bad", "kill -9 0"))
		write("/etc/app.conf", "by hand\n", 0o640)
		sh.fails(configure("bad", "false"), "put back")
		equal(t, "an edit made since the kill", read("/etc/app.conf"), "by hand\n")
	})
}

func TestServices(t *testing.T) {
	onShells(t, func(t *testing.T, sh *shell) {
		unit("app", "")
		reload := steps("step r restart_service reload app")
		sh.exits(0, reload)
		sh.exits(0, reload)
		wantCalls(t, reloadUnits, "systemctl restart app", reloadUnits, "systemctl reload app")
		sh.converges(steps("step s stop_service app", "step m stop_service missing"))
		wantCalls(t, "systemctl disable app", "systemctl stop app")
		sh.converges(steps("step s start_service app"))
		wantCalls(t, "systemctl enable app", "systemctl start app")

		unit("slow", "exec sleep 60 >/dev/null 2>&1")
		sh.fails(steps("step r limit=1 tries=2 restart_service restart slow"), "r: failed")
		wantCalls(t, reloadUnits, "systemctl restart slow", reloadUnits, "systemctl restart slow")
		sh.exits(0, steps("step r restart_service restart slow"), "--skip=r")
		wantCalls(t)
	})
}

func TestInstallPackages(t *testing.T) {
	onShell(t, "dash", func(t *testing.T, sh *shell) {
		sh.fails(steps("step p install_packages pkg-a"), "install pkg-a and run this again")
		sh.standIn("packages", "dnf")
		sh.converges(steps("step p install_packages pkg-a"))
		sh.standIn("packages", "apt-get", "dpkg")
		sh.converges(steps("step p install_packages pkg-a pkg-b"))
		wantCalls(t, "dnf install pkg-a, umask 0022", "apt-get install pkg-b, umask 0022")

		dropped, output, err := os.Pipe()
		check(errors.Join(err, dropped.Close()))
		install := sh.command(steps("step p install_packages pkg-c"))
		install.Stdout, install.Stderr = output, output
		check(errors.Join(install.Run(), output.Close()))
		wantCalls(t, "apt-get install pkg-c, umask 0022")
	})
}

func TestContainers(t *testing.T) {
	onShells(t, func(t *testing.T, sh *shell) {
		pull := steps("step p pull_image proxy:2 /etc/pod.yaml")
		sh.exits(0, steps("step r restart_container proxy", "step w wait_container_stopped proxy"))
		write("/run/cgroup", "0::/kubepods.slice/pod.slice\n", 0o644)
		command(t, "mount", "--bind", "/run/cgroup", "/proc/1/cgroup")
		sh.exits(0, pull)
		write("/etc/pod.yaml", "image: proxy:1\n", 0o600)
		sh.fails(pull, "install crictl")

		for _, client := range []string{"docker", "k3s", "crictl"} {
			sh.standIn("runtime", client)
			write("/run/images", "", 0o644)
			write("/run/containers/proxy", "", 0o644)
			sh.fails(steps("step w limit=0 wait_container_stopped proxy"), "it still runs")
			sh.converges(steps("step p pull_image proxy:2", "step r restart_container proxy",
				"step w probe wait_container_stopped proxy"))
			wantCalls(t, client+" pull proxy:2", client+" stop id-proxy")
		}

		const endpoint = "unix:///run/crio.sock"
		write("/var/lib/kubelet/kubeadm-flags.env", `ARGS="--container-runtime-endpoint=`+endpoint+`"`, 0o644)
		sh.exits(0, steps("step p pull_image proxy:3"))
		wantCalls(t, "crictl pull proxy:3 at "+endpoint)
		sh.fails(steps("step p pull_image missing:1"), "not found")
		sh.isConverged(steps("step p pull_image proxy:3"))
		sh.uninstall("crictl")
		sh.uninstall("k3s")
		sh.fails(steps("step r restart_container proxy"), "runtime does not answer")
	})
}

func TestTwoRunsAtOnce(t *testing.T) {
	onShells(t, func(t *testing.T, sh *shell) {
		check(syscall.Mkfifo("/run/gate", 0o600))
		// What a service leaves running must not keep the lock.
		unit("app", "cat /run/gate; sleep 600 >/dev/null 2>&1 &")
		first, second := sh.command(configure("one", "true")), sh.command(configure("one", "true"))
		firstOutput := must(first.StdoutPipe())
		check(first.Start())
		gate := must(os.OpenFile("/run/gate", os.O_WRONLY, 0))

		output := bufio.NewReader(must(second.StdoutPipe()))
		check(second.Start())
		equal(t, "the second run waits", strings.Contains(must(output.ReadString('\n')), "waiting for another run"), true)
		// The first loses its connection meanwhile, and must still finish.
		check(firstOutput.Close())
		check(first.Process.Signal(syscall.SIGHUP))
		check(gate.Close())
		check(first.Wait())
		check(second.Wait())
		wantCalls(t, reloadUnits, "systemctl restart app")
	})
}

func TestRestartForNames(t *testing.T) {
	onShell(t, "dash", func(t *testing.T, sh *shell) {
		kubeadm(t)
		sh.install("curl")
		serveAPI(t, "127.0.0.1:6443")
		unit("k3s", "")
		restart := func(names string) string {
			return steps("step r restart_for_names k3s " + kubeletConf + " 127.0.0.1:6443 " + names)
		}
		sh.exits(0, restart(domain+" 192.0.2.10"))
		wantCalls(t)
		sh.exits(0, restart(domain+" 192.0.2.9"))
		wantCalls(t, reloadUnits, "systemctl restart k3s")
	})
}
