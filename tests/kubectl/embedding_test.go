package e2e

import (
	"regexp"
	"strings"
	"testing"
)

func TestAdmit_printsAReviewWhateverItsVerdict(t *testing.T) {
	s := newShell(t)
	s.write("policy.yaml", "rules: [{code: no-templates, assert: not templates}]\n")
	review := s.withStdin(`{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {"uid": "u-1", "object":
		{"apiVersion": "fairlead.dev/v1", "kind": "ControlPlaneBalancer", "spec": {"templates": {"haproxy.cfg": "global"}}}}}`)
	review.fairlead(0, "admit").stdout.is(`{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","response":{"uid":"u-1","allowed":true}}` + "\n")
	review.fairlead(0, "admit", "--policy", "policy.yaml").stdout.has(`"allowed":false`, `"field":"spec.templates"`)
	s.withStdin("{}").fairlead(1, "admit").stderr.has("not one AdmissionReview")
}

func TestApply_leavesUnmanagedFilesToTheirOwner(t *testing.T) {
	const kubeconfig = "/etc/kubernetes/kubelet.conf"
	duty := regexp.MustCompile(`Yours to do: (edit-[a-z-]+), as root on ([a-z]+-\d)`)
	addresses := map[string]string{"cp-1": cp1, "cp-2": cp2, "cp-3": cp3, "worker-1": worker1, "worker-2": worker2}
	managed, s := newSite(t), newSite(t)
	managed.apply(0, yes()...)

	// Each run stops at one edit, which is then made as the managed site has it.
	arguments := yes("--set=cluster.unmanaged=[hosts-file, kubelet-config]", "--batch=1")
	for range 2 * len(addresses) {
		before := s.files()
		printed := s.apply(3, arguments...).stdout.lacks("--done").text
		stopped := duty.FindStringSubmatch(printed)
		if stopped == nil {
			t.Fatalf("apply names no duty:\n%s", printed)
		}
		for name, text := range s.files() {
			if (strings.HasSuffix(name, "/etc/hosts") || strings.HasSuffix(name, kubeconfig)) && text != before[name] {
				t.Fatalf("apply has edited %s", name)
			}
		}
		address, path := addresses[stopped[2]], map[string]string{"edit-hosts-file": "/etc/hosts", "edit-kubelet-config": kubeconfig}[stopped[1]]
		s.put(address, path, managed.on(address, path).text)
	}
	s.apply(0, arguments...)
	s.hasFiles(managed.files())
}

func TestApply_findsItsPodsInAnotherFolder(t *testing.T) {
	s, moved := newSite(t), "--set=cluster.staticPodDir=/etc/kubelet.d"
	s.apply(0, yes(moved)...)
	s.on(worker1, "/etc/kubelet.d/haproxy.yaml").has("kind: Pod")
	s.apply(0, "cluster.yaml", moved).stdout.has("Nothing to do.")
	installed := s.files()
	s.apply(2, yes()...).stderr.has("unsafe-change", "/etc/kubelet.d")
	s.hasFiles(installed)
	s.apply(0, yes(moved, "--remove")...)
	s.on(worker1, "/etc/kubelet.d/haproxy.yaml").is("")
	s.run(0, "test", "-d", "hosts/"+worker1+"/etc/kubelet.d")
}
