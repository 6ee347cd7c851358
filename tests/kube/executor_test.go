package kube_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/fairlead-lb/fairlead/executors/kube"
	fairlead "github.com/fairlead-lb/fairlead/go"
	"github.com/fairlead-lb/fairlead/tests/lab/apiserver"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
)

var (
	yes     = "yes"
	claim   = map[string]*string{"claimed": &yes}
	release = map[string]*string{"claimed": nil}
)

func (f fixture) wantKind(err, kind error) {
	f.Helper()
	if !errors.Is(err, kind) {
		f.Errorf("want an error of the kind %q, have %v", kind, err)
	}
}

func owner(name string) kube.Option {
	isController := true
	return kube.WithOwner(metav1.OwnerReference{APIVersion: "test.example/v1", Kind: "Tenant", Name: name, UID: types.UID(name), Controller: &isController})
}

func TestApply_changesOnlyWhatDiffers(t *testing.T) {
	f := start(t)
	both := applying(f.manifest("ConfigMap", "one", "data: {a: x, b: z}"), "# nothing", f.manifest("Secret", "two", "stringData: {a: x}"))
	write := f.prepare(both)
	f.want("get configmaps,secrets -o name", "")
	f.check(write(t.Context()))
	f.wantNoChange(both)
	f.want("get configmap/one secret/two -o jsonpath={..manager},{..operation}", "fairlead fairlead,Apply Apply")

	f.kubectl("", "annotate configmap one theirs=kept")
	f.wantNoChange(both)
	f.kubectl("", `patch configmap one -p {"data":{"a":"edited"}}`)
	f.kubectl("", `patch secret two -p {"stringData":{"a":"edited"}}`)
	f.change(both)
	f.want("get configmap/one secret/two -o jsonpath={..data.a}", "x eA==")

	f.change(applying(f.manifest("ConfigMap", "one", "data: {a: x}")))
	f.want("get configmap one -o jsonpath={.data}{.metadata.annotations}", `{"a":"x"}{"theirs":"kept"}`)
}

func TestApply_leavesAnotherObjectAlone(t *testing.T) {
	f := start(t)
	wanted := applying(f.manifest("ConfigMap", "one", "data: {a: ours}"))
	write := f.prepare(wanted)
	f.kubectl("", "create configmap one --from-literal a=theirs")
	f.wantKind(write(t.Context()), kube.ErrNameTaken)
	f.wantKind(f.refusal(wanted, "ConfigMap "+f.namespace+"/one exists and is not fairlead's"), kube.ErrNameTaken)
	f.want("get configmap one -o jsonpath={.data.a}", "theirs")
}

func TestApply_dryRunFindsATakenPort(t *testing.T) {
	f := start(t)
	const spec = "spec: {type: NodePort, ports: [{port: 443, nodePort: 31001}]}"
	f.change(applying(f.manifest("Service", "first", spec)))
	f.wantKind(f.refusal(applying(f.manifest("Service", "second", spec)), "already allocated"), kube.ErrRejected)
}

func TestApply_keepsSecretsOutOfErrors(t *testing.T) {
	f := start(t)
	for _, c := range []struct{ manifest, secret, phrase string }{
		{f.manifest("Service", "one", "spec: {ports: [{port: 443, name: Hunter_2}]}"), "Hunter_2", "422 Unprocessable Entity at spec.ports[0].name"},
		{f.manifest("ConfigMap", "one", "data: {password: 7654321}"), "7654321", "is left out"},
		{"password: Hunter_2", "Hunter_2", "document 1 of the artifact objects"},
	} {
		// Unless the artifact is marked, each of these errors quotes the value.
		j := applying(c.manifest)
		f.refusal(j, c.secret)
		j.artifact.Secret = true
		if err := f.refusal(j, c.phrase); strings.Contains(fmt.Sprintf("%+v", err), c.secret) {
			t.Errorf("the secret is in %v", err)
		}
	}
	err := f.refusal(applying(f.manifest("Secret", "one", "type: kubernetes.io/tls\nstringData: {a: x}")), "is left out")
	f.wantKind(err, kube.ErrRejected)
	if !apierrors.IsInvalid(err) {
		t.Errorf("the server's reason is lost: %v", err)
	}
}

func TestDelete_takesOnlyFairleads(t *testing.T) {
	f := start(t)
	f.change(applying(f.manifest("ConfigMap", "ours", ""), f.manifest("ConfigMap", "replaced", "")))
	f.kubectl("", "create configmap theirs")
	j := f.onConfigMaps(fairlead.ActionDelete, nil, "ours", "theirs", "missing")
	j.Objects = append(j.Objects, fairlead.ObjectRef{APIVersion: "unknown.example/v1", Kind: "Thing", Namespace: f.namespace, Name: "a"})
	f.with(kube.WithoutDeletion()).wantNoChange(j)
	f.prepare(j)
	f.want("get configmaps -o jsonpath={..name}", "ours replaced theirs")
	f.change(j)

	write := f.prepare(f.onConfigMaps(fairlead.ActionDelete, nil, "replaced"))
	f.kubectl(f.manifest("ConfigMap", "replaced", ""), "replace --force -f -")
	if err := write(t.Context()); !apierrors.IsConflict(err) {
		t.Errorf("want a conflict, have %v", err)
	}
	f.want("get configmaps -o jsonpath={..name}", "replaced theirs")
}

func TestLabel_changesOnlyItsLabels(t *testing.T) {
	f := start(t)
	f.kubectl("", "create configmap host")
	const labels = "get configmap host -o jsonpath={.metadata.labels}"
	write := f.prepare(f.onConfigMaps(fairlead.ActionLabel, claim, "host"))
	f.kubectl("", "label configmap host rack=1")
	f.want(labels, `{"rack":"1"}`)
	f.check(write(t.Context()))
	f.want(labels, `{"claimed":"yes","rack":"1"}`)
	f.wantNoChange(f.onConfigMaps(fairlead.ActionLabel, claim, "host"))

	f.refusal(f.onConfigMaps(fairlead.ActionLabel, claim, "missing"), "missing: it does not exist")
	f.change(f.onConfigMaps(fairlead.ActionLabel, release, "missing", "host"))
	f.want(labels, `{"rack":"1"}`)
}

func TestPrepare_findsMissingRights(t *testing.T) {
	f := start(t)
	f.change(applying(f.manifest("ConfigMap", "one", "")))
	f.kubectl("", "create role reader --verb get --resource configmaps")
	f.kubectl("", "create rolebinding reader --role reader --user reader")
	f.want("get configmap one --as reader -o name", "configmap/one")
	reader := rest.CopyConfig(config)
	reader.Impersonate.UserName = "reader"
	var err error
	f.executor, err = kube.New(reader)
	f.check(err)
	for _, j := range []job{
		applying(f.manifest("ConfigMap", "two", "")), f.onConfigMaps(fairlead.ActionLabel, claim, "one"), f.onConfigMaps(fairlead.ActionDelete, nil, "one"),
	} {
		f.wantKind(f.refusal(j, `User "reader" cannot`), kube.ErrRejected)
	}
}

func TestPrepare_refusesWhatItDoesNotKnow(t *testing.T) {
	f := start(t)
	for phrase, change := range map[string]func(*job){
		`action "reboot"`:     func(j *job) { j.Action = "reboot" },
		`target "cluster"`:    func(j *job) { j.Target = fairlead.TargetCluster },
		`when "changed"`:      func(j *job) { j.When = fairlead.WhenChanged },
		`onFailure "restore"`: func(j *job) { j.OnFailure = fairlead.OnFailureRestore },
		"no artifact":         func(j *job) { j.artifact = nil },
		"has no namespace":    func(j *job) { j.artifact.Content = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: one}" },
	} {
		j := applying(f.manifest("ConfigMap", "one", ""))
		change(&j)
		f.wantKind(f.refusal(j, phrase), kube.ErrUnsupported)
	}
}

func TestPrepare_endsWithItsContext(t *testing.T) {
	f := start(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	j := applying(f.manifest("ConfigMap", "one", ""))
	_, err := f.executor.Prepare(ctx, j.Step, j.artifact)
	f.wantKind(err, context.Canceled)
}

func TestWithNamespace(t *testing.T) {
	f, other := start(t), start(t)
	f = f.with(kube.WithNamespace(f.namespace))
	for _, j := range []job{
		applying(other.manifest("ConfigMap", "one", "")),
		other.onConfigMaps(fairlead.ActionDelete, nil, "one"),
		other.onConfigMaps(fairlead.ActionLabel, claim, "one"),
		// It states the namespace, but its kind has none.
		applying(f.manifest("Namespace", "escaped", "")),
	} {
		f.wantKind(f.refusal(j, "outside the namespace"), kube.ErrUnsupported)
	}
	f.change(applying(f.manifest("ConfigMap", "one", "")))
}

func TestWithOwner(t *testing.T) {
	command := start(t)
	first, second := command.with(owner("first")), command.with(owner("second"))
	wanted, unwanted := applying(command.manifest("ConfigMap", "one", "")), command.onConfigMaps(fairlead.ActionDelete, nil, "one")
	command.change(wanted)
	first.wantNoChange(unwanted)
	first.change(wanted)
	first.want("get configmap one -o jsonpath={..ownerReferences[*].name}", "first")
	for _, rival := range []fixture{second, command} {
		rival.wantKind(rival.refusal(wanted, "belongs to the Tenant first"), kube.ErrNameTaken)
		rival.wantNoChange(unwanted)
	}
	first.change(unwanted)
	first.want("get configmaps -o name", "")
}

func TestWithLabelTargets(t *testing.T) {
	f := start(t)
	f.kubectl("", "create configmap host")
	j := f.onConfigMaps(fairlead.ActionLabel, claim, "host")
	f.wantKind(f.with(kube.WithLabelTargets()).refusal(j, "may be labelled"), kube.ErrUnsupported)

	write := f.with(kube.WithLabelTargets(f.get("configmap/host"))).prepare(j)
	f.kubectl("", "label configmap host claimed=quicker")
	if err := write(t.Context()); !apierrors.IsConflict(err) {
		t.Errorf("want a conflict, have %v", err)
	}
	f.want("get configmap host -o jsonpath={..claimed}", "quicker")

	f.check(f.with(kube.WithLabelTargets(f.get("configmap/host"))).prepare(j)(t.Context()))
	f.with(kube.WithLabelTargets(f.get("configmap/host"))).wantNoChange(j)
}

func TestHostedExample(t *testing.T) {
	f := start(t)
	engine, err := fairlead.New(t.Context(), fairlead.WithInterpreter())
	f.check(err)
	defer engine.Close()
	text, err := os.ReadFile("../../examples/hosted.yaml")
	f.check(err)
	input := fairlead.Input{Sources: []fairlead.Source{{Name: "hosted.yaml", Text: string(text)}}, Set: map[string]any{"cluster.balancer.namespace": f.namespace}}
	jobs := func(response *fairlead.Response, err error) (jobs []job) {
		f.check(err)
		for _, step := range response.Plan {
			jobs = append(jobs, job{step, response.Artifact(step.Artifact)})
		}
		return jobs
	}
	install, removal := jobs(engine.Render(t.Context(), input)), jobs(engine.Remove(t.Context(), input, fairlead.Teardown()))
	for _, j := range removal {
		f.wantNoChange(j)
	}
	f.refusal(install[len(install)-1], `no matches for kind "BareMetalHost"`)

	// The same executor learns of the new kind.
	f.kubectl("", "apply -f ../../examples/operator/testdata/baremetalhost-crd.yaml")
	for _, command := range apiserver.WaitForCRDs {
		f.kubectl("", command)
	}
	for number := range 3 {
		f.kubectl(fmt.Sprintf("apiVersion: metal3.io/v1alpha1\nkind: BareMetalHost\nmetadata: {name: server-%d}", number+1), "create --validate=false -f -")
	}
	const objects = "get configmaps,deployments,poddisruptionbudgets,services -o jsonpath={.items[*].kind}"
	const claimed = "get baremetalhosts -l sip.airshipit.org/cluster-name=harbour -o jsonpath={.items[*].metadata.name}"
	for _, j := range install {
		if j.Action == fairlead.ActionDelete {
			f.wantNoChange(j)
		} else {
			f.change(j)
		}
	}
	f.want(objects, "ConfigMap Deployment PodDisruptionBudget Service")
	f.want(claimed, "server-1 server-2 server-3")
	for _, j := range removal {
		f.change(j)
	}
	f.want(objects, "")
	f.want(claimed, "")
}
