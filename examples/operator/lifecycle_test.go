package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var apiObjects = []string{"ConfigMap/fairlead-api-harbour", "DaemonSet/fairlead-api-harbour", "Service/fairlead-api-harbour"}

func TestCreate(t *testing.T) {
	o, n := startOperator(t), newTenant(t)
	n.addHost("spare", "storage", static("192.0.2.31"))
	n.addHost("worker-1", "worker", dhcp)
	_, err := kubectl("", "apply", "-n", n.namespace, "-f", "sample.yaml")
	check(t, err)
	balancer := n.await("Applied")

	if s := balancer.Status; s.Revision < 1 || s.URL != "https://api.harbour.example:31443" || !slices.Contains(s.CertSANs, "api.harbour.example") {
		t.Errorf("status: %+v", s)
	}
	for _, server := range []string{"192.0.2.11:6443", "192.0.2.12:6443", "192.0.2.13:6443"} {
		n.awaitConfig(server, "192.0.2.31")
	}
	service := &corev1.Service{ObjectMeta: n.apiMeta()}
	for _, object := range []client.Object{service, &corev1.ConfigMap{ObjectMeta: n.apiMeta()}, &appsv1.DaemonSet{ObjectMeta: n.apiMeta()}} {
		managers := get(n, object).GetManagedFields()
		if !metav1.IsControlledBy(object, balancer) || len(managers) != 1 || managers[0].Manager != "fairlead" || managers[0].Operation != "Apply" {
			t.Errorf("%T has the owners %v and the managers %v", object, object.GetOwnerReferences(), managers)
		}
	}
	if port := service.Spec.Ports[0].NodePort; port != 31443 {
		t.Errorf("the node port is %d", port)
	}
	n.awaitClaims("cp-1", "cp-2", "cp-3", "worker-1")
	n.awaitEvent("Normal", "Applied", "")
	check(t, compare("the order of writes", o.writesIn(n.namespace)[:9], []string{
		"PATCH hostedbalancers/harbour",
		"PATCH configmaps/fairlead-api-harbour", "PATCH daemonsets/fairlead-api-harbour", "PATCH services/fairlead-api-harbour",
		"PATCH baremetalhosts/worker-1", "PATCH baremetalhosts/cp-1", "PATCH baremetalhosts/cp-2", "PATCH baremetalhosts/cp-3",
		"PUT hostedbalancers/harbour/status",
	}))
	check(t, admin.Delete(t.Context(), balancer))
	n.awaitGone()
}

func TestReconcile_writesNothing(t *testing.T) {
	for _, workload := range []string{"DaemonSet", "Deployment"} {
		t.Run(workload, func(t *testing.T) {
			site := withSite(t, fmt.Sprintf("cluster: {balancer: {type: hosted, workload: %s}}", workload))
			first, n := startOperator(t, site), newTenant(t)
			n.addHost("worker-1", "worker", static("192.0.2.21"))
			n.create(func(spec *Spec) { spec.WorkerPorts = []int{freePort()} })
			n.await("Applied")
			first.stop()

			second := startOperator(t, site)
			n.reconcile(second)
			check(t, compare("writes", second.writesIn(n.namespace), nil))
			if requests := second.requestsIn(n.namespace); !slices.Contains(requests, "GET services/fairlead-workers-harbour") {
				t.Errorf("it did not get as far as the plan: %q", requests)
			}
		})
	}
}

func TestAddressChange(t *testing.T) {
	startOperator(t)
	n := readyTenant(t)
	checksum := func() string {
		return get(n, &appsv1.DaemonSet{ObjectMeta: n.apiMeta()}).Spec.Template.Annotations["cfg-checksum"]
	}
	before := checksum()
	n.setNetworkData("cp-2", static("192.0.2.52"))
	n.awaitConfig("192.0.2.52:6443", "192.0.2.12")
	eventually(t, func() error {
		if checksum() == before {
			return fmt.Errorf("the pods would not restart: the checksum is still %q", before)
		}
		return nil
	})

	// Cluster API points a host at a Secret of its own, in YAML.
	netplan := "version: 2\nethernets:\n  oam: {addresses: [192.0.2.62/24]}\n"
	check(t, admin.Create(t.Context(), &corev1.Secret{ObjectMeta: n.meta("other"), StringData: map[string]string{"value": netplan}}))
	n.patch(n.host("cp-2"), `{"spec": {"networkData": {"name": "other", "namespace": %q}}}`, n.namespace)
	n.awaitConfig("192.0.2.62:6443", "192.0.2.52")

	n.patch(n.host("cp-2"), `{"spec": {"networkData": null, "preprovisioningNetworkDataName": "cp-2"}}`)
	n.awaitConfig("192.0.2.52:6443", "192.0.2.62")
	if generation := n.await("Applied").Generation; generation != 1 {
		t.Errorf("the balancer was delivered %d times", generation)
	}
}

func TestHostsComeAndGo(t *testing.T) {
	startOperator(t)
	n := readyTenant(t)
	n.addHost("cp-4", "control-plane", static("192.0.2.14"))
	n.awaitCondition(conditionWarnings, "EvenControlPlane")
	n.awaitEvent("Warning", "EvenControlPlane", "")
	n.await("Applied")
	n.awaitClaims("cp-1", "cp-2", "cp-3", "cp-4")

	n.patch(n.host("cp-1"), `{"metadata": {"labels": {"role": "storage"}}}`)
	n.awaitClaims("cp-2", "cp-3", "cp-4")
	n.awaitConfig("192.0.2.14", "192.0.2.11")
	n.awaitCondition(conditionWarnings, "None")
	if labels := get(n, n.host("cp-1")).GetLabels(); len(labels) != 1 || labels["role"] != "storage" {
		t.Errorf("cp-1 has the labels %v", labels)
	}

	check(t, admin.Delete(t.Context(), n.host("cp-2")))
	n.awaitConfig("192.0.2.13", "192.0.2.12")
}

func TestSettingsChange(t *testing.T) {
	o, n, port := startOperator(t), newTenant(t), freePort()
	n.addHost("worker-1", "worker", static("192.0.2.21"))
	n.create(func(spec *Spec) { spec.WorkerPorts = []int{port, freePort()} })
	n.await("Applied")

	n.patch(n.stub(), `{"spec": {"workerPorts": [%d], "distribution": "k3s", "anonymousAuth": false}}`, port)
	n.await("Applied")
	n.awaitConfig("192.0.2.11", "/readyz")
	if ports := get(n, &corev1.Service{ObjectMeta: n.meta("fairlead-workers-harbour")}).Spec.Ports; len(ports) != 1 || int(ports[0].NodePort) != port {
		t.Errorf("the workers' ports are %v", ports)
	}

	n.patch(n.stub(), `{"spec": {"workerPorts": null, "workers": null}}`)
	n.await("Applied")
	n.wantObjects(apiObjects...)
	n.awaitClaims("cp-1", "cp-2", "cp-3")

	o.stop()
	o = startOperator(t, withSite(t, "cluster: {balancer: {type: hosted, workload: Deployment, image: mirror.example/haproxy:3.2}}"))
	n.reconcile(o)
	n.wantObjects(apiObjects[0], "Deployment/fairlead-api-harbour", "PodDisruptionBudget/fairlead-api-harbour", apiObjects[2])
	if image := get(n, &appsv1.Deployment{ObjectMeta: n.apiMeta()}).Spec.Template.Spec.Containers[0].Image; image != "mirror.example/haproxy:3.2" {
		t.Errorf("the image is %s", image)
	}
}

func TestDriftIsUndone(t *testing.T) {
	startOperator(t)
	n := readyTenant(t)
	n.patch(&corev1.ConfigMap{ObjectMeta: n.apiMeta()}, `{"data": {"haproxy.cfg": "edited"}}`)
	n.awaitConfig("192.0.2.11", "edited")

	service := &corev1.Service{ObjectMeta: n.apiMeta()}
	check(t, admin.Delete(t.Context(), service))
	eventually(t, func() error { return admin.Get(t.Context(), client.ObjectKeyFromObject(service), service) })

	n.patch(n.host("cp-1"), `{"metadata": {"labels": {"sip.airshipit.org/cluster-name": null}}}`)
	n.awaitClaims("cp-1", "cp-2", "cp-3")
}

func TestRevisionIsKept(t *testing.T) {
	o := startOperator(t)
	n := readyTenant(t)
	revision, unchanged := n.await("Applied").Status.Revision, n.unchanged()

	// As after a downgrade of the operator: it must not fall back to a revision that it does have.
	check(t, admin.Status().Patch(t.Context(), n.stub(), mergePatch(`{"status": {"revision": 9999}}`)))
	n.reconcile(o)
	if kept := n.await("InvalidValue", "9999").Status.Revision; kept != 9999 {
		t.Errorf("the revision became %d", kept)
	}
	unchanged()

	n.patch(n.stub(), `{"spec": {"revision": %d}}`, revision)
	if moved := n.await("Applied").Status.Revision; moved != revision {
		t.Errorf("the revision is %d, not %d", moved, revision)
	}
}

func TestDelete(t *testing.T) {
	startOperator(t)
	t.Run("after the Secrets, with a broken spec", func(t *testing.T) {
		n := newTenant(t)
		n.addHost("worker-1", "worker", static("192.0.2.21"))
		n.create(func(spec *Spec) { spec.WorkerPorts = []int{freePort()} })
		n.await("Applied")
		check(t, admin.DeleteAllOf(t.Context(), &corev1.Secret{}, client.InNamespace(n.namespace)))
		n.await("MissingStaticAssignment", "cp-1", "cp-2", "cp-3")
		n.patch(n.stub(), `{"spec": {"domain": "not a name", "revision": 9999, "controlPlane": {"matchLabels": {"not a key": ""}}}}`)

		check(t, admin.Delete(t.Context(), n.stub()))
		n.awaitGone()
		check(t, compare("claims", n.claims(), nil))
		n.wantObjects()
	})
	t.Run("after the hosts", func(t *testing.T) {
		n := readyTenant(t)
		check(t, admin.DeleteAllOf(t.Context(), newHost(), client.InNamespace(n.namespace)))
		check(t, admin.Delete(t.Context(), n.stub()))
		n.awaitGone()
		n.wantObjects()
	})
	t.Run("orphaning, then adoption", func(t *testing.T) {
		n := readyTenant(t)
		check(t, admin.Delete(t.Context(), n.stub(), client.PropagationPolicy(metav1.DeletePropagationOrphan)))
		eventually(t, func() error { return compare("finalizers", get(n, n.stub()).Finalizers, []string{"orphan"}) })
		n.wantObjects(apiObjects...)

		// The garbage collector's part.
		service := &corev1.Service{ObjectMeta: n.apiMeta()}
		for _, object := range []client.Object{service, &corev1.ConfigMap{ObjectMeta: n.apiMeta()}, &appsv1.DaemonSet{ObjectMeta: n.apiMeta()}, n.stub()} {
			n.patch(object, `{"metadata": {"ownerReferences": null, "finalizers": null}}`)
		}
		n.awaitGone()
		uid := service.UID
		n.create()
		if balancer := n.await("Applied"); !metav1.IsControlledBy(get(n, service), balancer) || service.UID != uid {
			t.Errorf("the Service was not adopted: %+v", service.ObjectMeta)
		}
	})
}

func TestManyTenants(t *testing.T) {
	tenants := make([]tenant, 200)
	address := func(i int) string { return fmt.Sprintf("198.51.100.%d", i+1) }
	for i := range tenants {
		tenants[i] = newTenant(t)
		tenants[i].setNetworkData("cp-1", static(address(i)))
		tenants[i].create()
	}
	startOperator(t)
	for i, n := range tenants {
		n.await("Applied")
		config := n.config()
		if own := strings.Count(config, address(i)+":6443"); own == 0 || own != strings.Count(config, "198.51.100.") {
			t.Fatalf("%s has not just its own hosts:\n%s", n.namespace, config)
		}
		if port := get(n, &corev1.Service{ObjectMeta: n.apiMeta()}).Spec.Ports[0].NodePort; int(port) != n.nodePort {
			t.Fatalf("%s has the node port %d, not %d", n.namespace, port, n.nodePort)
		}
		check(t, compare("claims", n.claims(), n.holding("cp-1", "cp-2", "cp-3")))
	}
	for _, n := range tenants {
		check(t, admin.Delete(t.Context(), n.stub()))
	}
	for _, n := range tenants {
		n.awaitGone()
		check(t, compare("claims", n.claims(), nil))
	}
}
