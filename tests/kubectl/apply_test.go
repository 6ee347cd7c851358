package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

var (
	withKubeVIP    = []string{"--set=cluster.balancer.type=kube-vip", "--set=cluster.endpoint.address=192.0.2.100", "--set=cluster.interface=eth0"}
	withKeepalived = []string{"--set=cluster.balancer.type=keepalived", "--set=cluster.endpoint.address=192.0.2.100",
		"--set=cluster.interface=eth0", "--set=cluster.endpoint.port=8443"}
)

func yes(more ...string) []string { return append([]string{"cluster.yaml", "--yes"}, more...) }

func TestApply_installsAndThenHasNothingToDo(t *testing.T) {
	s := newSite(t)
	before := s.files()
	s.apply(1, "cluster.yaml", "--dry-run").stdout.has("+++ new"+proxyConfig, "Plan:", "nothing was changed")
	s.apply(2, "cluster.yaml").stderr.has("no terminal", "--yes")
	s.hasFiles(before)

	s.apply(0, yes()...).stdout.has("Done. The API is at https://api.prod.example:6443.").lacks("\x1b")
	s.fairlead(0, "render", "cluster.yaml", "--out", "out")
	s.on(worker2, proxyConfig).has("backend").is(s.read("out/hosts/worker-2" + proxyConfig).text)
	s.on(worker2, "/etc/kubernetes/kubelet.conf").has("https://api.prod.example:6443", "c2VjcmV0LWtleQ==")

	after := s.files()
	s.apply(0, "cluster.yaml").stdout.has("Nothing to do.").lacks("Plan:")
	s.apply(0, "cluster.yaml", "--dry-run")
	s.hasFiles(after)
	s.read("sudo.log").is("")
}

func TestApply_mendsDrift(t *testing.T) {
	s := newSite(t)
	s.apply(0, yes()...)
	good := s.files()
	for path, text := range map[string]string{"/etc/hosts": "127.0.0.1 localhost\n", proxyConfig: good[worker1+proxyConfig] + "# mine\n"} {
		s.put(worker1, path, text)
		s.apply(1, "cluster.yaml", "--dry-run").stdout.has("worker-1").lacks("worker-2")
		s.on(worker1, path).is(text)
		s.apply(0, yes()...)
		s.hasFiles(good)
	}
}

func TestApply_changesWhatItFindsAsIfItWereNew(t *testing.T) {
	s := newSite(t)
	for _, edits := range [][]string{nil, withKubeVIP, withKeepalived, {"--set=cluster.endpoint.domain=other.example"}} {
		edits = append(yes(edits...), "--done=change-dns,update-clients")
		fresh := newSite(t)
		fresh.apply(0, edits...)
		s.apply(0, edits...)
		s.hasFiles(fresh.files())
	}
	s.apply(0, yes("--remove", "--set=cluster.endpoint.domain=other.example")...)
	s.on(worker1, proxyConfig).is("")
	s.on(worker1, "/etc/kubernetes/kubelet.conf").has("https://192.0.2.11:6443")
	s.apply(0, "cluster.yaml", "--remove", "--set=cluster.endpoint.domain=other.example").stdout.has("Nothing to do.")
}

func TestApply_stopsBeforeOutsideClientsLoseTheirEndpoint(t *testing.T) {
	s := newSite(t)
	s.apply(0, yes(withKubeVIP...)...)
	for range 2 {
		s.apply(3, yes()...).stdout.has("Yours to do: update-clients", "with --done update-clients")
		s.on(cp1, "/etc/kubernetes/manifests/kube-vip.yaml").has("192.0.2.100")
	}
	s.apply(0, yes("--done=update-clients")...)
	s.on(cp1, "/etc/kubernetes/manifests/kube-vip.yaml").is("")
}

func TestApply_cleansUpAHostThatOnlyTheOldInputNames(t *testing.T) {
	s := newSite(t, "new.yaml", cluster[:strings.Index(cluster, "  - {name: worker-2")])
	s.apply(0, yes()...)
	s.apply(0, "new.yaml", "--from=cluster.yaml", "--yes")
	s.on(worker2, proxyConfig).is("")
	s.on(worker1, proxyConfig).has("backend")
	s.apply(0, "new.yaml", "--from=cluster.yaml").stdout.has("Nothing to do.")
}

func TestApply_startsANewClusterWithTheTasksThatItAsksFor(t *testing.T) {
	s := site{newShell(t)}
	addresses := map[string]string{"cp-1": cp1, "cp-2": cp2, "cp-3": cp3, "worker-1": worker1, "worker-2": worker2}
	for _, address := range addresses {
		s.put(address, "/etc/hosts", "127.0.0.1 localhost\n")
	}
	tasks := s.apply(3, yes("-o=json")...).stdout.lastEvent().Tasks
	if !strings.HasPrefix(tasks[0].Command, "kubeadm init") || !slices.Equal(tasks[0].Hosts, []string{"cp-1"}) {
		t.Fatalf("the first task is %+v", tasks[0])
	}
	s.on(worker1, "/etc/hosts").has("192.0.2.11 api.prod.example")

	s.join(cp1, true)
	s.apply(3, yes()...).stdout.has("Yours to do: join, as root on cp-2", "kubeadm token create").lacks("kubeadm init --config")
	s.apply(2, yes("--done=invite,join")...).stderr.has("cp-2: it has not joined")
	for name, address := range addresses {
		s.join(address, strings.HasPrefix(name, "cp"))
	}
	s.apply(0, yes()...)
	s.on(worker1, "/etc/hosts").has("127.0.0.1 api.prod.example")
}

func TestApply_namesEveryHostThatItCannotReach(t *testing.T) {
	s := newSite(t)
	check(t, os.RemoveAll(s.path("hosts/"+cp2)))
	check(t, os.RemoveAll(s.path("hosts/"+worker2)))
	before := s.files()
	s.apply(2, yes()...).stderr.has("No route to host", "Cannot reach cp-2, worker-2.", "--skip-host")
	s.apply(2, yes("--skip-host=cp-9")...).stderr.has("undefined-host")
	s.hasFiles(before)
	s.apply(0, yes("--skip-host=cp-2", "--skip-host=worker-2")...).stderr.has("skipped-host")
	s.on(worker1, proxyConfig).has(cp2)
}

func TestApply_runsEveryHostsChecksBeforeAnyChange(t *testing.T) {
	s := newSite(t)
	s.put(worker2, proxyConfig+"/inside", "")
	before := s.files()
	s.apply(2, yes()...).stderr.has("worker-2:", "is a folder")
	s.hasFiles(before)
}

func TestApply_takesOneWorkerFirstThenBatches(t *testing.T) {
	for batch, want := range map[string][]int{"4": {1, 4, 4, 1}, "50%": {1, 5, 4}} {
		s := newSite(t).withWorkers(8)
		// Long enough for a batch to have started before any of it ends.
		for _, entry := range []int{21, 22, 31, 32, 33, 34, 35, 36, 37, 38} {
			s.hook(fmt.Sprint("192.0.2.", entry), `case $1 in *" sh 'joined'") sleep 1 ;; esac`)
		}
		var workers []int
		busy := 0
		for _, e := range s.apply(0, yes("-o=json", "--batch="+batch)...).stdout.events() {
			isWorker := strings.HasPrefix(e.Host, "worker") && e.Name == "joined"
			switch {
			case e.Event == "host-finished":
				busy--
			case e.Event != "host-started":
			case busy > 0 && !strings.HasPrefix(e.Host, "worker"):
				t.Errorf("%s does not go alone", e.Host)
			default:
				if isWorker && busy == 0 {
					workers = append(workers, 0)
				}
				if busy++; isWorker {
					workers[len(workers)-1]++
				}
			}
		}
		if !slices.Equal(workers, want) {
			t.Errorf("--batch %s gave %v, want %v", batch, workers, want)
		}
	}
	newSite(t).apply(2, yes("--batch=0")...).stderr.has("neither a number")
}

func TestApply_stopsAtTheFirstFailureAndTellsEachHostsState(t *testing.T) {
	s := newSite(t).withWorkers(2)
	s.apply(0, yes()...)
	edit := yes("--set=cluster.balancer.timeouts.idle=2h", "--batch=1")
	s.hook(worker2, `case $1 in *" sh 'joined'") exit 255 ;; esac`)
	s.apply(2, edit...).stderr.has("worker-2: the connection", "done: worker-1\n", "unknown: worker-2\n", "untouched: cp-1, cp-2, cp-3, worker-31, worker-32\n")

	s.hook(worker2, `case $1 in *" sh 'joined'") echo 'fairlead: rolling back' && exit 2 ;; esac`)
	s.apply(2, edit...).stderr.has("rolled back: worker-2\n")
	s.hook(worker2, "")
	s.apply(0, edit...).stdout.has("worker-32").lacks("worker-1")
}

func TestApply_takesOverAHandWrittenBalancerAndGivesItBack(t *testing.T) {
	const haproxy = "listen api\n  bind *:8443\n  mode tcp\n  server a 192.0.2.11:6443 check\n  server b 192.0.2.12:6443 check\n"
	const keepalived = "vrrp_instance api {\n  interface eth0\n  virtual_router_id 9\n  authentication {\n    auth_type PASS\n    auth_pass old-word\n  }\n  virtual_ipaddress {\n    192.0.2.100\n  }\n}\n"
	s := newSite(t)
	for _, address := range []string{cp1, cp2, cp3} {
		s.put(address, "/etc/haproxy/haproxy.cfg", haproxy+"listen web\n  bind *:80\n  server a 192.0.2.21:30080\n")
		s.put(address, "/etc/keepalived/keepalived.conf", keepalived)
	}
	arguments := append(yes(withKeepalived...), "--set=cluster.balancer.authPass=new-word")
	s.apply(2, arguments...).stderr.has("lost-on-takeover", "port 80", "router id 9", "a VRRP password").lacks("old-word")
	arguments = append(arguments, "--set=cluster.giveUp=[routerId, authPass]")

	for _, address := range []string{cp1, cp2, cp3} {
		s.put(address, "/etc/haproxy/haproxy.cfg", haproxy)
	}
	for _, result := range []result{s.apply(1, append(arguments, "--dry-run")...), s.apply(0, append(arguments, "-o=json")...)} {
		result.stdout.has("keepalived.conf", "masked").lacks("old-word", "new-word")
		result.stderr.lacks("old-word", "new-word")
	}
	s.read("ssh.log").lacks("new-word")
	s.on(cp2, "/etc/keepalived/keepalived.conf").has("new-word")

	for range 2 {
		s.apply(0, append(arguments, "--remove")...)
		s.on(cp2, "/etc/keepalived/keepalived.conf").is(keepalived)
		s.on(cp2, "/etc/haproxy/haproxy.cfg").is(haproxy)
	}
}
