package native

import (
	"fmt"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

func plan(v variables, url string, files Files, artifacts []fairlead.Artifact, all []string) []fairlead.Step {
	const kubeconfig = "/etc/kubernetes/kubelet.conf"
	const spare, sparePath = "start-spare-haproxy", "/etc/kubernetes/manifests/haproxy-spare.yaml"
	config, pod, kubeadm := artifacts[0], artifacts[1], artifacts[2]
	first, servers, workers := v.Servers[0], kubeadm.Hosts, config.Hosts
	written, repointed := []string{"write-haproxy-config", "write-haproxy-pod"}, []string{"hosts-entry", "client-server"}
	var addresses, candidates []string
	for _, server := range v.Servers {
		addresses = append(addresses, server.Address)
		candidates = append(candidates, fmt.Sprintf("%s:%d", server.Address, v.Port))
	}
	return []fairlead.Step{
		{
			ID: "prepare-write-kubeadm-config", Action: "write-file", Artifact: "kubeadm-config", Path: kubeadm.Path,
			Mode: "0644", Phase: "prepare", Target: "host", Hosts: servers, After: []string{}, When: "not-joined",
			JoinedFile: kubeconfig, OnFailure: "stop", Why: "The names that the API server's certificate needs.",
		},
		{
			ID: "prepare-hosts-entry", Action: "set-hosts-entry", Name: v.Domain, Address: first.Address,
			Candidates: candidates, Phase: "prepare",
			Target: "host", Hosts: all, After: []string{"prepare-write-kubeadm-config"}, When: "not-joined",
			JoinedFile: kubeconfig, Retries: 3, TimeoutSeconds: 120, OnFailure: "stop",
			Why: "A node has no proxy until it has joined, so it joins through a server that answers.",
		},
		{
			ID: "check-haproxy-rivals", Action: "check-no-rival", Paths: []string{"/etc/kubernetes/manifests/haproxy.yml"},
			Phase: "joined", Target: "host", Hosts: workers, After: []string{"prepare-hosts-entry"}, When: "always", Group: "proxy",
			MaxParallel: 1, OnFailure: "stop", Why: "Two pods would share the port, and one of them would not be looked after.",
		},
		{
			ID: "check-haproxy-ports", Action: "check-ports-free", Sockets: []string{"127.0.0.1:6443", "127.0.0.1:8081"},
			Phase: "joined", Target: "host", Hosts: workers, After: []string{"check-haproxy-rivals"}, When: "always",
			Group: "proxy", MaxParallel: 1, TimeoutSeconds: 30, OnFailure: "stop", Why: "It could not start on a port that is taken.",
		},
		{
			ID: "check-no-proxy", Action: "check-no-proxy", URL: url, Service: "kubelet", Phase: "joined", Target: "host",
			Hosts: all, After: []string{"prepare-hosts-entry", "check-haproxy-ports"}, When: "always", Group: "clients",
			MaxParallel: 1, TimeoutSeconds: 30, OnFailure: "stop", Why: "fairlead's own tests take no HTTP proxy, and would not notice.",
		},
		{
			ID: "write-kubeadm-config", Action: "write-file", Artifact: "kubeadm-config", Path: kubeadm.Path, Mode: "0644",
			Phase: "joined", Target: "host", Hosts: servers, After: []string{"check-no-proxy"}, When: "always",
			OnFailure: "stop", Why: "The names that the API server's certificate needs.",
		},
		{
			ID: "pull-haproxy-image", Action: "pull-image", Image: v.Image, Phase: "joined", Target: "host", Hosts: workers,
			After: []string{"check-no-proxy"}, When: "always", Group: "proxy", MaxParallel: 1, Retries: 3,
			TimeoutSeconds: 600, OnFailure: "stop", Why: "With the image at hand, replacing the pod takes seconds.",
		},
		{
			ID: "check-haproxy-config", Action: "check-proxy-config", Artifact: "haproxy-config", Path: config.Path, Mode: "0644",
			MountPath: "/usr/local/etc/haproxy", Container: "haproxy", ManifestID: files.manifestID, Phase: "joined",
			Target: "host", Hosts: workers, After: []string{"pull-haproxy-image"}, When: "always", Group: "proxy",
			MaxParallel: 1, TimeoutSeconds: 30, OnFailure: "stop", Why: "After a reboot, it could not start on a bad one.",
		},
		{
			ID: "make-haproxy-dir", Action: "make-dir", Path: "/etc/fairlead/haproxy", Mode: "0755", Phase: "joined",
			Target: "host", Hosts: workers, After: []string{"check-haproxy-config"}, When: "always", Group: "proxy",
			MaxParallel: 1, OnFailure: "stop", Why: "The proxy does not run as root, and must be able to read it.",
		},
		{
			ID: "write-haproxy-config", Action: "write-file", Artifact: "haproxy-config", Path: config.Path, Mode: "0644",
			Phase: "joined", Target: "host", Hosts: workers, After: []string{"make-haproxy-dir"}, When: "always",
			Group: "proxy", MaxParallel: 1, OnFailure: "stop", Why: "Lists every control-plane host.",
		},
		{
			ID: "reload-haproxy", Action: "reload-proxy", Container: "haproxy", ManifestID: files.manifestID,
			URL: "http://127.0.0.1:8081/healthz", ConfigID: files.id, SettingsID: files.settingsID,
			Routes: []fairlead.RouteServers{{Name: "api", Active: addresses, Draining: []string{}}}, Phase: "joined",
			Target: "host", Hosts: workers, After: []string{"write-haproxy-config"}, When: "changed", ChangedSteps: written[:1],
			Group: "proxy", MaxParallel: 1, TimeoutSeconds: 30, OnFailure: "restore", RestoreSteps: written[:1],
			Why: "A new pod would leave the node without the API for many seconds.",
		},
		{
			ID: spare, Action: "start-spare-proxy", Artifact: "haproxy-pod", Path: pod.Path, SparePath: sparePath, Mode: "0644",
			Container: "haproxy", ManifestID: files.manifestID, Phase: "joined", Target: "host", Hosts: workers,
			After: []string{"reload-haproxy"}, When: "always", Group: "proxy", MaxParallel: 1, TimeoutSeconds: 60,
			OnFailure: "restore", RestoreSteps: written[:1], Why: "kubelet ends the old pod before it starts the new one.",
		},
		{
			ID: "write-haproxy-pod", Action: "write-file", Artifact: "haproxy-pod", Path: pod.Path, Mode: "0644",
			Phase: "joined", Target: "host", Hosts: workers, After: []string{spare}, When: "always",
			Group: "proxy", MaxParallel: 1, OnFailure: "stop", Why: "kubelet starts the proxy from it.",
		},
		{
			ID: "wait-for-haproxy-pod", Action: "wait", For: "container-running", Container: "haproxy", ManifestID: files.manifestID,
			Phase: "joined", Target: "host", Hosts: workers, After: []string{"write-haproxy-pod"}, When: "changed",
			Seconds: 1, ChangedSteps: written[1:], Group: "proxy", MaxParallel: 1, TimeoutSeconds: 60, OnFailure: "restore",
			RestoreSteps: []string{written[0], spare, written[1]},
			Why:          "Until kubelet has replaced the old pod, that one would answer the tests.",
		},
		{
			ID: "remove-spare-haproxy", Action: "remove-file", Path: sparePath, Phase: "joined", Target: "host", Hosts: workers,
			After: []string{"wait-for-haproxy-pod"}, When: "changed", ChangedSteps: []string{spare}, Group: "proxy",
			MaxParallel: 1, OnFailure: "stop", Why: "The new pod serves.",
		},
		{
			ID: "wait-for-spare-haproxy-to-stop", Action: "wait", For: "container-stopped", Container: "haproxy-spare",
			Phase: "joined", Target: "host", Hosts: workers, After: []string{"remove-spare-haproxy"}, When: "changed",
			ChangedSteps: []string{spare}, Group: "proxy", MaxParallel: 1, TimeoutSeconds: 120, OnFailure: "stop",
			Why: "It would answer the tests.",
		},
		{
			ID: "wait-for-haproxy", Action: "wait", For: "http", URL: "http://127.0.0.1:8081/healthz", Contains: files.settingsID,
			Phase: "joined", Target: "host", Hosts: workers, After: []string{"wait-for-spare-haproxy-to-stop"}, When: "always",
			Group: "proxy", MaxParallel: 1, TimeoutSeconds: 120, OnFailure: "restore", RestoreSteps: written,
			Why: "The new config must be the one that runs, or the old files come back.",
		},
		{
			ID: "verify-haproxy", Action: "wait", For: "api", URL: url + "/readyz", ConnectTo: "127.0.0.1:6443",
			Kubeconfig: kubeconfig, Phase: "joined", Target: "host", Hosts: workers, After: []string{"wait-for-haproxy"},
			When: "changed", ChangedSteps: written, Group: "proxy", MaxParallel: 1, TimeoutSeconds: 120,
			OnFailure: "restore", RestoreSteps: written, Why: "The API must answer through it, or the old files come back.",
		},
		{
			ID: "wait-for-api", Action: "wait", For: "api", URL: url + "/readyz", ConnectTo: "127.0.0.1:6443",
			Kubeconfig: kubeconfig, Phase: "joined", Target: "host", Hosts: all,
			After: []string{"check-no-proxy", "write-kubeadm-config", "verify-haproxy"}, When: "always",
			Group: "clients", MaxParallel: 1, TimeoutSeconds: 120, OnFailure: "stop",
			Why: "Nothing is repointed until the API answers this way.",
		},
		{
			ID: "hosts-entry", Action: "set-hosts-entry", Name: v.Domain, Address: "127.0.0.1", Phase: "joined",
			Target: "host", Hosts: all, After: []string{"wait-for-api"}, When: "always", Group: "clients", MaxParallel: 1,
			Retries: 3, TimeoutSeconds: 120, OnFailure: "stop", Why: "Send the endpoint's domain this way.",
		},
		{
			ID: "client-server", Action: "set-kubeconfig-server", Path: kubeconfig, Server: url, Phase: "joined",
			Target: "host", Hosts: all, After: []string{"hosts-entry"}, When: "always", Group: "clients", MaxParallel: 1,
			Retries: 3, TimeoutSeconds: 120, OnFailure: "stop", Why: "Point the node at the API.",
		},
		{
			ID: "restart-client", Action: "restart-service", Service: "kubelet", Phase: "joined", Target: "host", Hosts: all,
			After: []string{"client-server"}, When: "changed", ChangedSteps: repointed, Group: "clients", MaxParallel: 1,
			Retries: 3, TimeoutSeconds: 120, OnFailure: "restore", RestoreSteps: repointed,
			Why: "It reads its server only when it starts.",
		},
		{
			ID: "verify-client", Action: "wait", For: "api", URL: url + "/readyz", Kubeconfig: kubeconfig, Phase: "joined",
			Target: "host", Hosts: all, After: []string{"restart-client"}, When: "changed", ChangedSteps: repointed,
			Group: "clients", MaxParallel: 1, TimeoutSeconds: 120, OnFailure: "restore", RestoreSteps: repointed,
			Why: "If the API no longer answers, put the old files back.",
		},
		{
			ID: "restart-kube-proxy", Action: "restart-container", Container: "kube-proxy", Phase: "joined", Target: "host",
			Hosts: all, After: []string{"verify-client"}, When: "changed", ChangedSteps: []string{"hosts-entry"},
			Group: "clients", MaxParallel: 1, Retries: 3, TimeoutSeconds: 120, OnFailure: "stop",
			Why: "Its container has a copy of /etc/hosts from when it started.",
		},
		{
			ID: "kube-proxy-server", Action: "set-kube-proxy-server", Server: url, Kubeconfig: "/etc/kubernetes/admin.conf",
			Phase: "finish", Target: "cluster", Hosts: servers[:1], After: []string{"restart-kube-proxy"}, When: "always",
			Retries: 3, TimeoutSeconds: 600, OnFailure: "stop",
			Why: "kube-proxy has one ConfigMap, so the route must already work on every node.",
		},
	}
}
