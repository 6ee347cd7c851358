package main

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/fairlead-lb/fairlead/executors/kube"
	fairlead "github.com/fairlead-lb/fairlead/go"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

func TestDHCP(t *testing.T) {
	first, n := startOperator(t), newTenant(t)
	n.setNetworkData("cp-2", dhcp)
	n.setNetworkData("cp-3", dhcp)
	n.create()
	n.await("MissingStaticAssignment", "cp-2", "cp-3", "DHCP")
	n.awaitEvent("Warning", "MissingStaticAssignment", "cp-2")
	n.awaitEvent("Warning", "MissingStaticAssignment", "cp-3")
	n.wantObjects()
	check(t, compare("claims", n.claims(), nil))

	first.stop()
	second := startOperator(t)
	n.reconcile(second)
	check(t, compare("writes for faults that are already reported", second.writesIn(n.namespace), nil))

	n.setNetworkData("cp-2", static("192.0.2.12"))
	n.setNetworkData("cp-3", static("192.0.2.13"))
	n.await("Applied")

	unchanged := n.unchanged()
	n.setNetworkData("cp-1", dhcp)
	n.await("MissingStaticAssignment", "cp-1")
	unchanged()
}

func TestBadUpdate(t *testing.T) {
	o := startOperator(t)
	neighbour := readyTenant(t)
	for _, c := range []struct{ name, spec, reason, phrase string }{
		{"unknown interface", `{"interface": "eth9"}`, "UnknownInterface", "eth9"},
		{"no host matches", `{"controlPlane": {"matchLabels": {"role": "typo"}}}`, "NoControlPlane", ""},
		{"bad selector", `{"workers": {"matchExpressions": [{"key": "a", "operator": "In"}]}}`, "InvalidSelector", "spec.workers"},
		{
			"selector that labelling would undo",
			`{"controlPlane": {"matchExpressions": [{"key": "sip.airshipit.org/cluster-name", "operator": "DoesNotExist"}]}}`,
			"InvalidSelector", "the operator sets",
		},
		{"text for the config", `{"domain": "a.example\nlisten other"}`, "InvalidValue", "domain"},
		// k3s changes the ConfigMap, which the plan applies before the Service.
		{"port taken", fmt.Sprintf(`{"distribution": "k3s", "nodePort": %d}`, neighbour.nodePort), "Rejected", "already allocated"},
	} {
		t.Run(c.name, func(t *testing.T) {
			n := readyTenant(t)
			url, unchanged := n.await("Applied").Status.URL, n.unchanged()
			n.patch(n.stub(), `{"spec": %s}`, c.spec)
			refused := n.await(c.reason, c.phrase)
			n.awaitEvent("Warning", c.reason, c.phrase)
			n.reconcile(o)
			unchanged()
			if refused.Status.URL != url {
				t.Errorf("the URL became %s", refused.Status.URL)
			}
		})
	}
}

func TestPortIsTakenOnceFree(t *testing.T) {
	startOperator(t)
	first, second := readyTenant(t), newTenant(t)
	second.create(func(spec *Spec) { spec.NodePort = first.nodePort })
	second.await("Rejected", "already allocated")
	second.wantObjects()
	check(t, compare("claims", second.claims(), nil))

	check(t, admin.Delete(t.Context(), first.stub()))
	second.await("Applied")
}

func TestUnreadableNetworkData(t *testing.T) {
	o := startOperator(t)
	other, n := newTenant(t), readyTenant(t)
	check(t, admin.Create(t.Context(), &corev1.Secret{ObjectMeta: n.meta("empty")}))
	unchanged := n.unchanged()
	for phrase, reference := range map[string]string{
		"is in another namespace": fmt.Sprintf(`{"name": "cp-1", "namespace": %q}`, other.namespace),
		"has neither":             `{"name": "empty", "namespace": null}`,
		"no Secret can be called": `{"name": "a/b", "namespace": null}`,
	} {
		n.patch(n.host("cp-1"), `{"spec": {"networkData": %s}}`, reference)
		n.awaitCondition(conditionWarnings, "UnreadableNetworkData", "cp-1", phrase)
		n.await("MissingStaticAssignment", "cp-1")
	}
	n.patch(n.host("cp-1"), `{"spec": {"networkData": {"name": "late", "namespace": null}}}`)
	n.awaitCondition(conditionWarnings, "UnreadableNetworkData", "late does not exist")
	unchanged()
	check(t, compare("requests in the other namespace", o.requestsIn(other.namespace), nil))

	check(t, admin.Create(t.Context(), &corev1.Secret{ObjectMeta: n.meta("late"), StringData: map[string]string{"networkData": static("192.0.2.51")}}))
	n.awaitConfig("192.0.2.51", "192.0.2.11")
}

func TestHostTaken(t *testing.T) {
	startOperator(t)
	holder := readyTenant(t)
	unchanged := holder.unchanged()
	rival := holder.sibling("rival")
	rival.create()
	rival.await("HostTaken", "cp-1 belongs to "+holder.namespace+"/harbour")
	check(t, admin.Delete(t.Context(), rival.stub()))
	rival.awaitGone()
	unchanged()

	rival.create()
	rival.await("HostTaken")
	check(t, admin.Delete(t.Context(), holder.stub()))
	rival.await("Applied")
	rival.awaitClaims("cp-1", "cp-2", "cp-3")
}

func TestNameTaken(t *testing.T) {
	startOperator(t)
	n := newTenant(t)
	check(t, admin.Create(t.Context(), &corev1.ConfigMap{ObjectMeta: n.apiMeta()}))
	unchanged := n.unchanged()
	n.create()
	n.await("NameTaken", "ConfigMap")
	check(t, admin.Delete(t.Context(), n.stub()))
	n.awaitGone()
	unchanged()
}

func TestSitePolicy(t *testing.T) {
	startOperator(t, withSite(t, `
cluster: {endpoint: {address: 203.0.113.100}}
policy: {severity: {even-control-plane: error}}`))
	n := newTenant(t)
	n.create(func(spec *Spec) { spec.Domain = "" })
	if url := n.await("Applied").Status.URL; url != fmt.Sprint("https://203.0.113.100:", n.nodePort) {
		t.Errorf("the URL is %s", url)
	}
	n.addHost("cp-4", "control-plane", static("192.0.2.14"))
	n.await("EvenControlPlane")
}

func TestManyFaults(t *testing.T) {
	startOperator(t)
	n := newTenant(t)
	for i := range maxReported + 5 {
		n.addHost(fmt.Sprint("cp-dhcp-", i), "control-plane", dhcp)
	}
	n.create()
	n.await("MissingStaticAssignment", "and 5 more")
}

func newReconciler(t *testing.T) *reconciler {
	cluster, err := kube.New(adminConfig)
	check(t, err)
	return &reconciler{client: admin, cluster: cluster, engine: engine}
}

// Each plan starts with a good step, which must not run.
func TestFollow_refusesPlan(t *testing.T) {
	n, other := newTenant(t), newTenant(t)
	n.create()
	r, balancer := newReconciler(t), get(n, n.stub())
	configMap := func(namespace string) string {
		return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: made, namespace: %s}\n", namespace)
	}
	artifacts := []fairlead.Artifact{{ID: "own", Content: configMap(n.namespace)}, {ID: "both", Content: configMap(n.namespace) + "---\n" + configMap(other.namespace)}}
	follow := func(steps ...fairlead.Step) error {
		plan := &fairlead.Response{OK: true, Artifacts: artifacts, Plan: steps}
		for _, step := range steps {
			plan.Runs = append(plan.Runs, fairlead.Run{Kind: fairlead.RunKindStep, Step: step.ID, Target: step.Target, When: fairlead.WhenAlways})
		}
		return r.follow(t.Context(), balancer, hosts{}, plan)
	}
	good := fairlead.Step{
		ID: "good", Action: fairlead.ActionApply, Artifact: "own",
		Target: fairlead.TargetManagementCluster, When: fairlead.WhenAlways, OnFailure: fairlead.OnFailureStop,
	}
	for phrase, change := range map[string]func(*fairlead.Step){
		`action "reboot"`:       func(step *fairlead.Step) { step.Action, step.Artifact = "reboot", "" },
		`target "cluster"`:      func(step *fairlead.Step) { step.Target = fairlead.TargetCluster },
		`when "changed"`:        func(step *fairlead.Step) { step.When = fairlead.WhenChanged },
		"no artifact":           func(step *fairlead.Step) { step.Artifact = "lost" },
		"outside the namespace": func(step *fairlead.Step) { step.Artifact = "both" },
		"not one of the objects that may be labelled": func(step *fairlead.Step) {
			step.Action, step.Artifact = fairlead.ActionLabel, ""
			step.Objects = []fairlead.ObjectRef{{APIVersion: "metal3.io/v1alpha1", Kind: "BareMetalHost", Namespace: n.namespace, Name: "cp-1"}}
		},
	} {
		bad := good
		bad.ID = "bad"
		change(&bad)
		err := follow(good, bad)
		if known := (failure{}); !errors.As(err, &known) || known.code != codeUnsupportedPlan || !strings.Contains(err.Error(), phrase) {
			t.Errorf("want a refusal with %q, have %v", phrase, err)
		}
	}
	n.wantObjects()
	check(t, follow(good))
	n.wantObjects("ConfigMap/made")
}

func TestFollow_losesRaceForHost(t *testing.T) {
	n := newTenant(t)
	n.create()
	r, balancer := newReconciler(t), get(n, n.stub())
	wanted, err := choices(balancer.Spec)
	check(t, err)
	found, err := r.findHosts(t.Context(), balancer, wanted)
	check(t, err)
	described, _, err := r.describeHosts(t.Context(), balancer, found)
	check(t, err)
	response, err := engine.Render(t.Context(), fairlead.Input{Document: document(balancer, described)})
	check(t, err)

	n.patch(n.host("cp-1"), `{"metadata": {"labels": {"sip.airshipit.org/cluster-name": "quicker"}}}`)
	if err := r.follow(t.Context(), balancer, found, response); !apierrors.IsConflict(err) {
		t.Errorf("want a conflict, have %v", err)
	}
	check(t, compare("claims", n.claims(), []string{"cp-1=/quicker/"}))
}
