package main

import (
	"flag"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/utils/ptr"
)

func TestDeployment_arguments(t *testing.T) {
	n, system := newTenant(t), tenant{T: t, namespace: "fairlead-system"}
	pod := get(system, &appsv1.Deployment{ObjectMeta: system.meta("fairlead-operator")}).Spec.Template.Spec
	startOperator(t, func(s *settings) {
		flags := flag.NewFlagSet("operator", flag.ContinueOnError)
		s.addFlags(flags)
		check(t, flags.Parse(pod.Containers[0].Args))
		// In place of what the pod provides.
		s.siteFile = strings.Replace(s.siteFile, pod.Containers[0].VolumeMounts[0].MountPath, "config", 1)
		s.manager.HealthProbeBindAddress, s.manager.LeaderElectionNamespace = "127.0.0.1:0", system.namespace
		s.manager.LeaseDuration, s.manager.RenewDeadline = ptr.To(2*patience), ptr.To(patience)
	})
	n.create()
	n.await("Applied")
	if lease := get(system, &coordinationv1.Lease{ObjectMeta: system.meta("fairlead-operator")}); ptr.Deref(lease.Spec.HolderIdentity, "") == "" {
		t.Errorf("nobody holds the lease: %+v", lease.Spec)
	}
}

func TestTenantRole(t *testing.T) {
	n := newTenant(t)
	_, err := kubectl("", "create", "rolebinding", "tenant", "-n", n.namespace, "--clusterrole=fairlead-tenant", "--user=tenant")
	check(t, err)
	asTenant := func(command string) (string, error) {
		return kubectl("", append([]string{"--as=tenant", "-n", n.namespace}, strings.Fields(command)...)...)
	}
	eventually(t, func() error {
		_, err := asTenant("apply --dry-run=server -f sample.yaml")
		return err
	})
	for _, action := range []string{"update hostedbalancers --subresource=status", "patch daemonsets", "patch configmaps", "create hostedbalancers -n default"} {
		if answer, _ := asTenant("auth can-i " + action); !strings.HasPrefix(answer, "no") {
			t.Errorf("can a tenant %s? %s", action, answer)
		}
	}
}

func TestCRD_refuses(t *testing.T) {
	ports := make([]string, 33)
	for i := range ports {
		ports[i] = fmt.Sprint(30000 + i)
	}
	for _, c := range []struct {
		name, fields string
		phrases      []string
	}{
		{
			"harbour", "image: a, nodeSelector: {}, namespace: a, replicas: 9, templates: {}, policy: {}",
			[]string{`"spec.image"`, `"spec.nodeSelector"`, `"spec.namespace"`, `"spec.replicas"`, `"spec.templates"`, `"spec.policy"`},
		},
		{"harbour", "workerPorts: [" + strings.Join(ports, ", ") + "]", []string{"at most 32"}},
		{"har.bour", "", []string{"no dots"}},
		{strings.Repeat("a", 47), "", []string{"at most 46"}},
	} {
		const manifest = "apiVersion: fairlead.dev/v1alpha1\nkind: HostedBalancer\nmetadata: {name: %s}\nspec: {nodePort: 31443, controlPlane: {}, %s}"
		output, err := kubectl(fmt.Sprintf(manifest, c.name, c.fields), "create", "--dry-run=server", "-f", "-")
		for _, phrase := range c.phrases {
			if err == nil || !strings.Contains(output, phrase) {
				t.Errorf("want a refusal with %s, have: %s", phrase, output)
			}
		}
	}
}

func TestCRD_longestName(t *testing.T) {
	startOperator(t)
	n := newTenant(t).sibling(strings.Repeat("9", 46))
	n.addHost("worker-1", "worker", static("192.0.2.21"))
	n.create(func(spec *Spec) { spec.WorkerPorts = []int{freePort()} })
	n.await("Applied")
	n.awaitClaims("cp-1", "cp-2", "cp-3", "worker-1")
}

func TestSite_mistakes(t *testing.T) {
	for text, phrase := range map[string]string{
		"cluster: {balancer: {type: hosted, imag: haproxy}}": "imag",
		"cluster: {balancer: {type: hosted, workload: Job}}": "workload",
		"cluster: {balancer: {type: hosted, workload: Job":   "invalid-syntax",
	} {
		var s settings
		withSite(t, text)(&s)
		if _, err := readSite(t.Context(), engine, s.siteFile); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%s: want an error with %q, have %v", text, phrase, err)
		}
	}
}

func TestModule_notAnEngine(t *testing.T) {
	for _, file := range []string{"sample.yaml", filepath.Join(t.TempDir(), "missing.wasm")} {
		if _, err := newEngine(t.Context(), file); err == nil {
			t.Errorf("%s was not refused", file)
		}
	}
}
