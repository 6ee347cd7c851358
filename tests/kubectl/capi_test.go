package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	controlplane "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	"sigs.k8s.io/yaml"

	"github.com/fairlead-lb/fairlead/tests/lab/apiserver"
)

// renderCAPI fails on any field that Cluster API's type lacks.
// A password puts its file into a Secret, which follows the object.
func renderCAPI(sh shell, balancer string) (object controlplane.KubeadmControlPlane, secret string) {
	sh.t.Helper()
	port := map[string]string{"kube-vip": "6443", "keepalived": "8443"}[balancer]
	printed := sh.fairlead(0, "render", "cluster.yaml", "-o", "capi", "--set", "cluster.balancer.type="+balancer,
		"--set", "cluster.endpoint.address=192.0.2.10", "--set", "cluster.endpoint.port="+port, "--set", "cluster.interface=eth0",
		"--set", "cluster.balancer.authPass="+map[string]string{"keepalived": "sesame"}[balancer])
	first, secret, _ := strings.Cut(printed.stdout.text, "\n---\n")
	check(sh.t, yaml.UnmarshalStrict([]byte(first), &object))
	return object, secret
}

// testCAPI has the server judge the output by Cluster API's own CRD, and Cluster API by its own checks.
func testCAPI(t *testing.T, server *apiserver.Server) {
	sh := asAdmin(t, server)
	module := strings.TrimSpace(sh.run(0, "go", "list", "-C", here, "-m", "-f", "{{.Dir}}", "sigs.k8s.io/cluster-api").stdout.text)
	crd := filepath.Join(module, "controlplane/kubeadm/config/crd/bases/controlplane.cluster.x-k8s.io_kubeadmcontrolplanes.yaml")
	sh.run(0, "kubectl", "create", "-f", crd)
	for _, command := range apiserver.WaitForCRDs {
		sh.run(0, "kubectl", strings.Fields(command)...)
	}

	for _, balancer := range []string{"kube-vip", "keepalived"} {
		object, secret := renderCAPI(sh, balancer)
		if balancer == "keepalived" {
			from := object.Spec.KubeadmConfigSpec.Files[2].ContentFrom.Secret
			sh.withStdin(secret).run(0, "kubectl", "create", "--dry-run=server", "-f", "-", "-o",
				`go-template={{.metadata.name}} {{index .data "`+from.Key+`" | base64decode}}`).stdout.has(from.Name+" ", "auth_pass sesame")
		}
		if len(object.Spec.KubeadmConfigSpec.Files) == 0 {
			t.Errorf("%s has no files", balancer)
		}
		if faults := object.Spec.KubeadmConfigSpec.Validate(true, nil); len(faults) > 0 {
			t.Errorf("%s: %v", balancer, faults)
		}
		// These are the user's part of the object.
		object.Spec.Version = "v1.33.4"
		machines := &object.Spec.MachineTemplate.Spec.InfrastructureRef
		machines.APIGroup, machines.Kind, machines.Name = "infrastructure.cluster.x-k8s.io", "Metal3MachineTemplate", "prod"
		whole, _ := json.Marshal(object)
		sh.withStdin(string(whole)).run(0, "kubectl", "create", "--dry-run=server", "--validate=strict", "-f", "-")
	}
}

// On the first machine, kube-vip needs super-admin.conf until `kubeadm init` has given admin.conf its rights.
func TestRender_capiCommands(t *testing.T) {
	sh := newShell(t, "etc/hosts", "")
	object, _ := renderCAPI(sh, "kube-vip")
	spec := object.Spec.KubeadmConfigSpec
	inScratch := strings.NewReplacer("/etc/", sh.path("etc")+"/", "/run/", sh.path("run")+"/").Replace
	const pod = "etc/kubernetes/manifests/kube-vip.yaml"
	for _, file := range spec.Files {
		sh.write(file.Path, inScratch(file.Content))
	}
	original, err := os.ReadFile(sh.path(pod))
	check(t, err)
	podAfter := func(commands []string) stream {
		return sh.run(0, "sh", "-ec", inScratch(strings.Join(commands, "\n"))+"\ncat "+pod).stdout
	}

	podAfter(spec.PreKubeadmCommands).is(string(original))
	sh.write("run/kubeadm/kubeadm.yaml", "")
	podAfter(spec.PreKubeadmCommands).has("super-admin.conf")
	podAfter(spec.PostKubeadmCommands).is(string(original))
	sh.run(0, "cat", "etc/hosts").stdout.is("192.0.2.10 api.prod.example\n")
}
