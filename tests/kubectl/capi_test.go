package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	controlplane "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	"sigs.k8s.io/cluster-api/cmd/clusterctl/client/yamlprocessor"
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
	sh.run(0, "kubectl", "create", "-f", filepath.Join(module, "controlplane/kubeadm/config/crd/bases"))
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
	testCAPIObjects(sh)
}

// testCAPIObjects does the same for the user's own objects, as one balancer follows another.
func testCAPIObjects(sh shell) {
	const config = "kubeadmConfigSpec:\n  files: [{path: /etc/mine, content: mine}]\n  preKubeadmCommands: [swapoff -a]\n"
	indented := func(indent string) string { return indent + strings.ReplaceAll(config, "\n", "\n"+indent) + "\n" }
	const machines = "kind: Metal3MachineTemplate, name: prod"
	for kind, spec := range map[string]string{
		"v1beta1 KubeadmControlPlane": indented("  ") + "  version: v1.33.4\n  machineTemplate: {infrastructureRef: {" + machines + "}}\n",
		"v1beta2 KubeadmControlPlane": indented("  ") + "  version: v1.33.4\n  machineTemplate: {spec: {infrastructureRef: {" +
			machines + ", apiGroup: infrastructure.cluster.x-k8s.io}}}\n",
		"v1beta1 KubeadmControlPlaneTemplate": "  template:\n    spec:\n" + indented("      "),
		"v1beta2 KubeadmControlPlaneTemplate": "  template:\n    spec:\n" + indented("      "),
	} {
		version, kind, _ := strings.Cut(kind, " ")
		object := "apiVersion: controlplane.cluster.x-k8s.io/" + version + "\nkind: " + kind + "\nmetadata: {name: prod}\nspec:\n" + spec
		for _, balancer := range []string{"{type: keepalived, authPass: sesame}", "{type: kube-vip}", "{type: external}"} {
			port := map[bool]string{true: "8443", false: "6443"}[strings.Contains(balancer, "keepalived")]
			object = sh.withStdin(object).fairlead(0, "render", "-", "-o", "capi", "--set=cluster.interface=eth0",
				"--set=cluster.endpoint={address: 192.0.2.10, port: "+port+"}", "--set=cluster.balancer="+balancer).stdout.text
			sh.withStdin(object).run(0, "kubectl", "create", "--dry-run=server", "--validate=strict", "-o", "yaml", "-f", "-").
				stdout.has("/etc/mine", "swapoff -a", "192.0.2.10")
		}
	}
	object, _ := json.Marshal(generated(sh, renderExample(sh)))
	sh.withStdin(string(object)).run(0, "kubectl", "create", "--dry-run=server", "--validate=strict", "-f", "-")
}

func example(name string) string { return filepath.Join(repository, "examples/cluster-api", name) }

func renderExample(sh shell, flags ...string) string {
	sh.t.Helper()
	args := []string{"render", example("balancer.yaml"), example("cluster-template.yaml"), "-o", "capi"}
	return sh.fairlead(0, append(args, flags...)...).stdout.text
}

// generated fills a template in with clusterctl's own code, and gives its control plane.
func generated(sh shell, template string) (object controlplane.KubeadmControlPlane) {
	sh.t.Helper()
	values := map[string]string{
		"CLUSTER_NAME": "harbour", "CONTROL_PLANE_ENDPOINT_IP": "192.0.2.10", "KUBERNETES_VERSION": "v1.33.4",
	}
	text, err := yamlprocessor.NewSimpleProcessor().Process([]byte(template), func(name string) (string, error) {
		if value, isSet := values[name]; isSet {
			return value, nil
		}
		return "", os.ErrNotExist
	})
	check(sh.t, err)
	for document := range strings.SplitSeq(string(text), "\n---\n") {
		if strings.Contains(document, "\nkind: KubeadmControlPlane\n") {
			check(sh.t, yaml.UnmarshalStrict([]byte(document), &object))
		}
	}
	if len(object.Spec.KubeadmConfigSpec.Files) < 2 {
		sh.t.Fatalf("no control plane has the balancer in\n%s", text)
	}
	return object
}

// The commands are those of docs/cluster-api.md.
func TestRender_capiExample(t *testing.T) {
	sh := newShell(t)
	printed := renderExample(sh)
	sh.withStdin(printed).fairlead(0, "render", example("balancer.yaml"), "-", "-o", "capi").stdout.is(printed)

	spec := generated(sh, printed).Spec.KubeadmConfigSpec
	if faults := spec.Validate(true, nil); len(faults) > 0 {
		t.Error(faults)
	}
	stream{t, strings.Join(spec.ClusterConfiguration.APIServer.CertSANs, " ")}.is("api.harbour.example 192.0.2.10")
	stream{t, spec.Files[0].Content}.has("A server of harbour.")
	sh.withStdin(spec.Files[1].Content).fairlead(0, "check", "-", "--strict").stdout.has("kube-vip", "192.0.2.10")
	stream{t, spec.Files[1].Content}.has(`value: "eth0"`)

	built := sh.run(0, "kustomize", "build", "--enable-alpha-plugins", "--enable-exec", example("")).stdout.has("kind: Cluster\n").text
	if fromKustomize := generated(sh, built).Spec.KubeadmConfigSpec; !reflect.DeepEqual(fromKustomize, spec) {
		t.Errorf("kustomize gives another control plane:\n%s", built)
	}
}

// clusterctl reads the object as a template, and then cloud-init does.
func TestRender_capiSurvivesTemplates(t *testing.T) {
	sh := newShell(t, "instance.json", `{"v1": {}}`)
	for _, row := range []struct{ text, address string }{
		{"plain", "${CONTROL_PLANE_ENDPOINT_IP}"},
		{"${HOME} $$ $x", "${CONTROL_PLANE_ENDPOINT_IP}"},
		{"${HOME} $$ $x", "192.0.2.10"},
		{"{{ a }} {% b %} ${#c}", "192.0.2.10"},
	} {
		sh.write("templates/kube-vip.yaml.j2", `{% extends "kube-vip.yaml" %}{% block spec %}# {% raw %}`+row.text+"{% endraw %}.\n{% endblock %}")
		printed := renderExample(sh, "--templates=templates", "--set=cluster.interface=eth0", "--set=cluster.endpoint.address="+row.address)
		spec := generated(sh, printed).Spec.KubeadmConfigSpec
		pod := spec.Files[1].Content
		all := strings.Join(slices.Concat(spec.PreKubeadmCommands, []string{pod}, spec.PostKubeadmCommands), "\n")
		sh.write("user-data", "## template: jinja\n"+all)
		sh.run(0, "cloud-init", "devel", "render", "--instance-data=instance.json", "user-data").stdout.has(all)
		if spec.Files[1].Encoding == "base64" {
			pod = sh.withStdin(pod).run(0, "base64", "-d").stdout.text
		}
		stream{t, pod}.has("# "+row.text+".\n", `"192.0.2.10"`)
	}
}

// On the first machine, kube-vip needs super-admin.conf until `kubeadm init` has given admin.conf its rights.
func TestRender_capiCommands(t *testing.T) {
	for _, machine := range []struct {
		config, kind string
		isFirst      bool
	}{
		{"run/kubeadm/kubeadm.yaml", "InitConfiguration", true},
		{"run/kubeadm/kubeadm-join-config.yaml", "JoinConfiguration", false},
		{"etc/kubeadm.yml", "InitConfiguration", true},
		{"etc/kubeadm.yml", "JoinConfiguration", false},
	} {
		sh := newShell(t, "etc/hosts", "", machine.config, "---\nkind: "+machine.kind+"\n")
		object, _ := renderCAPI(sh, "kube-vip")
		spec := object.Spec.KubeadmConfigSpec
		inScratch := strings.NewReplacer("/etc/", sh.path("etc")+"/", "/run/", sh.path("run")+"/").Replace
		const pod = "etc/kubernetes/manifests/kube-vip.yaml"
		original := inScratch(spec.Files[0].Content)
		sh.write(pod, original)
		podAfter := func(commands []string) stream {
			return sh.run(0, "sh", "-ec", inScratch(strings.Join(commands, "\n"))+"\ncat "+pod).stdout
		}

		podAfter(spec.PreKubeadmCommands)
		if before := podAfter(spec.PreKubeadmCommands); machine.isFirst {
			before.has("super-admin.conf")
		} else {
			before.is(original)
		}
		podAfter(spec.PostKubeadmCommands).is(original)
		sh.run(0, "cat", "etc/hosts").stdout.is("192.0.2.10 api.prod.example\n")
	}
}
