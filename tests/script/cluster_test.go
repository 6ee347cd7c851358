package script_test

import (
	"os/exec"
	"strings"
	"testing"
	"time"
)

const adminConf = "/etc/kubernetes/super-admin.conf"

// startAPIServer runs etcd and kube-apiserver. They end with the test's namespaces.
func startAPIServer(t *testing.T) {
	kubeadm(t, "certs sa", "kubeconfig super-admin")
	write("/etc/hosts", "127.0.0.1 localhost kubernetes "+domain+"\n", 0o644)
	check(exec.Command("etcd", "--data-dir=/run/etcd").Start())
	check(exec.Command("kube-apiserver", "--etcd-servers=http://127.0.0.1:2379", "--advertise-address=192.0.2.11",
		"--tls-cert-file="+pki+"apiserver.crt", "--tls-private-key-file="+pki+"apiserver.key",
		"--client-ca-file="+pki+"ca.crt", "--service-account-issuer=test", "--service-account-key-file="+pki+"sa.pub",
		"--service-account-signing-key-file="+pki+"sa.key", "--allow-privileged").Start())
	ready := func() bool {
		return exec.Command("kubectl", kubectlArgs("get", "namespace", "kube-system")...).Run() == nil
	}
	for deadline := time.Now().Add(4 * time.Minute); !ready(); time.Sleep(time.Second) {
		if time.Now().After(deadline) {
			t.Fatal("kube-apiserver did not start")
		}
	}
}

func kubectlArgs(args ...string) []string {
	return append([]string{"--kubeconfig", adminConf, "--cache-dir", "/run/cache", "-n", "kube-system"}, args...)
}

func TestClusterSteps(t *testing.T) {
	onShell(t, "busybox", func(t *testing.T, sh *shell) {
		startAPIServer(t)
		kubectl := func(args ...string) string { return command(t, "kubectl", kubectlArgs(args...)...) }
		repoint := func(limit string) string {
			return steps("step p live limit=" + limit + " set_kube_proxy_server " + adminConf + " https://127.0.0.1:6443")
		}
		sh = sh.with(deadProxies...)
		sh.fails(repoint("60"), "install kubectl")
		write("/usr/local/bin/k3s", "#!/bin/sh\n[ $1 = kubectl ] && shift && exec "+must(exec.LookPath("kubectl"))+" \"$@\"\n", 0o755)
		sh.exits(0, repoint("60"))

		command(t, "kubeadm", "init", "phase", "addon", "kube-proxy", "--config", "/run/kubeadm.yaml", "--kubeconfig", adminConf)
		data := func() string { return kubectl("get", "configmap", "kube-proxy", "-o", "jsonpath={.data}") }
		want := strings.Replace(data(), "server: https://"+domain, "server: https://127.0.0.1", 1)
		sh.fails(strings.Replace(repoint("60"), "127.0.0.1:6443", "127.0.0.1:9", 1), "p: failed")
		equal(t, "kube-proxy was pointed at a closed port", strings.Contains(data(), ":9"), false)
		kubectl("set", "env", "daemonset/kube-proxy", "HTTPS_PROXY=http://127.0.0.1:9", "NO_PROXY=a, b")
		sh.fails(strings.Replace(repoint("60"), "127.0.0.1:6443", "kubernetes:6443", 1), "kube-proxy would dial kubernetes through")
		// No controller runs, so the pods never roll.
		sh.fails(repoint("10"), "has not finished rolling")
		equal(t, "the ConfigMap", data(), want)
		equal(t, "generation", kubectl("get", "daemonset", "kube-proxy", "-o", "jsonpath={.metadata.generation}"), "3")

		kubectl("patch", "daemonset", "kube-proxy", "--subresource=status", "-p", `{"status":{"observedGeneration":4}}`)
		sh.converges(repoint("60"))

		checkClusterEndpoint(t, sh)
		checkNetworkPlugin(t, sh)

		rollout := steps("step w probe limit=0 wait_rollout " + adminConf + " m1 kube-proxy")
		sh.fails(rollout, "has not applied its file")
		kubectl("patch", "daemonset", "kube-proxy", "-p", `{"spec":{"template":{"metadata":{"labels":{"fairlead.dev/manifest":"m1"}}}}}`)
		rolled := func(available string) {
			kubectl("patch", "daemonset", "kube-proxy", "--subresource=status", "-p",
				`{"status":{"observedGeneration":5,"desiredNumberScheduled":2,"updatedNumberScheduled":2,"numberAvailable":`+available+`}}`)
		}
		rolled("1")
		sh.fails(rollout, "1 of 2 updated pods are available")
		rolled("2")
		sh.exits(0, rollout)

		label := func(value string) string {
			return steps("step l live label_objects " + adminConf + ` '{"metadata":{"labels":{"a/b":` + value + `}}}'` +
				" '' Node/absent kube-system DaemonSet.v1.apps/kube-proxy")
		}
		labels := func() string { return kubectl("get", "daemonset", "kube-proxy", "-o", "jsonpath={.metadata.labels}") }
		sh.converges(label(`"c"`))
		equal(t, "labels", labels(), `{"a/b":"c","k8s-app":"kube-proxy"}`)
		sh.converges(label("null"))
		equal(t, "labels", labels(), `{"k8s-app":"kube-proxy"}`)

		const binding = "ClusterRoleBinding.v1.rbac.authorization.k8s.io/kubeadm:node-proxier"
		const objects = " kube-system DaemonSet.v1.apps/kube-proxy kube-system ServiceAccount/absent '' " + binding
		kubectl("label", "daemonset", "kube-proxy", "app.kubernetes.io/managed-by=fairlead")
		areFree := steps("step c probe check_objects_free " + adminConf + " /etc/claimed" + objects)
		sh.fails(areFree, binding+" exists, and is not fairlead's")
		sh.exits(0, areFree, "--take-over="+binding)

		remove := steps("step d live delete_objects " + adminConf + objects)
		sh.converges(remove)
		equal(t, "another's object", kubectl("get", "-o", "jsonpath={.kind}", binding), "ClusterRoleBinding")
		sh.converges(remove, "--take-over="+binding)
		equal(t, "left", kubectl("get", "--ignore-not-found", "-o", "name", "daemonset/kube-proxy", "configmap/kube-proxy",
			"clusterrolebinding/kubeadm:node-proxier"), "configmap/kube-proxy\n")
	})
}

func checkClusterEndpoint(t *testing.T, sh *shell) {
	kubectl := func(args ...string) string { return command(t, "kubectl", kubectlArgs(args...)...) }
	kubectl("create", "configmap", "cluster-info", "-n", "kube-public", "--from-literal=kubeconfig=clusters:\n- cluster:\n    server: https://old:1\n")
	kubectl("create", "configmap", "kubeadm-config", "--from-literal=ClusterConfiguration=a: b\ncontrolPlaneEndpoint: \"old:1\"\nc: d\n")
	sh.converges(steps("step e live set_cluster_endpoint " + adminConf + " https://127.0.0.1:6443"))
	equal(t, "cluster-info", kubectl("get", "configmap", "cluster-info", "-n", "kube-public", "-o", "jsonpath={.data.kubeconfig}"),
		"clusters:\n- cluster:\n    server: https://127.0.0.1:6443\n")
	equal(t, "kubeadm-config", kubectl("get", "configmap", "kubeadm-config", "-o", "jsonpath={.data.ClusterConfiguration}"),
		"a: b\ncontrolPlaneEndpoint: 127.0.0.1:6443\nc: d\n")
}

// Calico takes the two variables from a ConfigMap, and Cilium has them in each of its containers.
func checkNetworkPlugin(t *testing.T, sh *shell) {
	kubectl := func(args ...string) string { return command(t, "kubectl", kubectlArgs(args...)...) }
	kubectl("create", "configmap", "kubernetes-services-endpoint", "--from-literal=KUBERNETES_SERVICE_HOST=localhost", "--from-literal=KUBERNETES_SERVICE_PORT=8443")
	variables := func(host string) string {
		return `env: [{name: KUBERNETES_SERVICE_HOST, value: ` + host + `}, {name: KUBERNETES_SERVICE_PORT, value: "8443"}, {name: B, value: b}]`
	}
	for name, settings := range map[string]string{
		"calico": "envFrom: [{configMapRef: {name: kubernetes-services-endpoint}}]", "cilium": variables("localhost"), "other": variables("elsewhere"),
	} {
		write("/run/plugin.yaml", strings.NewReplacer("NAME", name, "SETTINGS", settings).Replace(`---
{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: NAME},
spec: {selector: {matchLabels: {a: NAME}}, template: {metadata: {labels: {a: NAME}},
spec: {initContainers: [{name: i, image: i, SETTINGS}], containers: [{name: c, image: c, SETTINGS}]}}}}`), 0o600)
		kubectl("create", "-f", "/run/plugin.yaml")
		// No controller runs, so this stands for a rollout that has ended.
		kubectl("patch", "daemonset", name, "--subresource=status", "-p", `{"status":{"observedGeneration":9}}`)
	}
	sh.converges(steps("step n live set_network_plugin_server " + adminConf + " https://127.0.0.1:6443 here 'a:1 localhost:8443'"))
	found := func(name string) string {
		return kubectl("get", "daemonset", name, "-o", `jsonpath={..env[*].value}/{.spec.template.metadata.annotations.fairlead\.dev/api}`)
	}
	equal(t, "Calico's ConfigMap", kubectl("get", "configmap", "kubernetes-services-endpoint", "-o", "jsonpath={.data}"),
		`{"KUBERNETES_SERVICE_HOST":"127.0.0.1","KUBERNETES_SERVICE_PORT":"6443"}`)
	equal(t, "Calico", found("calico"), "/here")
	equal(t, "Cilium", found("cilium"), "127.0.0.1 6443 b 127.0.0.1 6443 b/here")
	equal(t, "a workload that dials something else", found("other"), "elsewhere 8443 b elsewhere 8443 b/")
}
