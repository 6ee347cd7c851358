package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
)

const dhcp = `{"links": [{"id": "nic", "type": "phy", "name": "eno1"}], "networks": [{"id": "oam", "link": "nic", "type": "ipv4_dhcp"}]}`

func static(address string) string {
	return strings.Replace(dhcp, `"ipv4_dhcp"`, fmt.Sprintf(`"ipv4", "ip_address": %q, "netmask": "255.255.255.0"`, address), 1)
}

var counter atomic.Int64

func freePort() int { return 30000 + int(counter.Add(1)) }

// A tenant is a namespace, and a balancer in it.
type tenant struct {
	*testing.T
	namespace, name string
	nodePort        int
}

// newTenant makes a namespace with the control-plane hosts cp-1 to cp-3, at 192.0.2.11 to 13, and no balancer yet.
func newTenant(t *testing.T) tenant {
	t.Helper()
	n := tenant{t, fmt.Sprint("tenant-", counter.Add(1)), "harbour", freePort()}
	check(t, admin.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: n.namespace}}))
	for i := 1; i <= 3; i++ {
		n.addHost(fmt.Sprint("cp-", i), "control-plane", static(fmt.Sprint("192.0.2.1", i)))
	}
	return n
}

// readyTenant also makes the balancer, and waits for it.
func readyTenant(t *testing.T) tenant {
	t.Helper()
	n := newTenant(t)
	n.create()
	n.await("Applied")
	return n
}

// sibling is another balancer in the same namespace.
func (n tenant) sibling(name string) tenant { return tenant{n.T, n.namespace, name, freePort()} }

func (n tenant) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: n.namespace, Name: name}
}

func role(name string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"role": name}}
}

func (n tenant) create(changes ...func(*Spec)) {
	n.Helper()
	spec := Spec{NodePort: n.nodePort, Domain: "api.harbour.example", Interface: "oam", ControlPlane: *role("control-plane"), Workers: role("worker")}
	for _, change := range changes {
		change(&spec)
	}
	check(n.T, admin.Create(n.Context(), &HostedBalancer{ObjectMeta: n.meta(n.name), Spec: spec}))
	// The operators of later tests should find no work here.
	n.Cleanup(func() {
		ctx, balancer := context.Background(), n.stub()
		check(n.T, client.IgnoreNotFound(admin.Delete(ctx, balancer)))
		check(n.T, client.IgnoreNotFound(admin.Patch(ctx, balancer, mergePatch(`{"metadata": {"finalizers": null}}`))))
	})
}

// addHost makes a host whose Secret has the same name.
func (n tenant) addHost(name, role, networkData string) {
	n.Helper()
	check(n.T, admin.Create(n.Context(), &corev1.Secret{ObjectMeta: n.meta(name), StringData: map[string]string{"networkData": networkData}}))
	host := n.host(name)
	host.SetLabels(map[string]string{"role": role})
	host.Object["spec"] = map[string]any{"networkData": map[string]any{"name": name}}
	check(n.T, admin.Create(n.Context(), host))
}

func (n tenant) stub() *HostedBalancer { return &HostedBalancer{ObjectMeta: n.meta(n.name)} }

func (n tenant) secret(name string) *corev1.Secret { return &corev1.Secret{ObjectMeta: n.meta(name)} }

func (n tenant) host(name string) *unstructured.Unstructured {
	host := newHost()
	host.SetNamespace(n.namespace)
	host.SetName(name)
	return host
}

func mergePatch(text string) client.Patch { return client.RawPatch(types.MergePatchType, []byte(text)) }

func (n tenant) patch(object client.Object, format string, args ...any) {
	n.Helper()
	check(n.T, admin.Patch(n.Context(), object, mergePatch(fmt.Sprintf(format, args...))))
}

func (n tenant) setNetworkData(host, text string) {
	n.Helper()
	n.patch(n.secret(host), `{"stringData": {"networkData": %q}}`, text)
}

// get fills in the object that has this one's name.
func get[T client.Object](n tenant, object T) T {
	n.Helper()
	check(n.T, admin.Get(n.Context(), client.ObjectKeyFromObject(object), object))
	return object
}

func (n tenant) apiMeta() metav1.ObjectMeta { return n.meta("fairlead-api-" + n.name) }

func (n tenant) config() string {
	n.Helper()
	return get(n, &corev1.ConfigMap{ObjectMeta: n.apiMeta()}).Data["haproxy.cfg"]
}

func (n tenant) awaitConfig(with, without string) {
	n.Helper()
	eventually(n.T, func() error {
		if config := n.config(); !strings.Contains(config, with) || strings.Contains(config, without) {
			return fmt.Errorf("want %s and not %s in:\n%s", with, without, config)
		}
		return nil
	})
}

// await waits until Ready has this reason for the present spec, and each of the phrases in its message.
func (n tenant) await(reason string, phrases ...string) *HostedBalancer {
	n.Helper()
	return n.awaitCondition(conditionReady, reason, phrases...)
}

func (n tenant) awaitCondition(kind, reason string, phrases ...string) (balancer *HostedBalancer) {
	n.Helper()
	eventually(n.T, func() error {
		balancer = get(n, n.stub())
		c := meta.FindStatusCondition(balancer.Status.Conditions, kind)
		lacks := func(phrase string) bool { return !strings.Contains(c.Message, phrase) }
		if c == nil || c.ObservedGeneration != balancer.Generation || c.Reason != reason || slices.ContainsFunc(phrases, lacks) {
			return fmt.Errorf("%s/%s: want %s to be %s with %q, have %+v", n.namespace, n.name, kind, reason, phrases, balancer.Status.Conditions)
		}
		return nil
	})
	if meta.IsStatusConditionTrue(balancer.Status.Conditions, kind) != (reason == "Applied" || kind == conditionWarnings && reason != "None") {
		n.Fatalf("%s has the wrong status: %+v", kind, balancer.Status.Conditions)
	}
	return balancer
}

func (n tenant) awaitEvent(kind, reason, phrase string) {
	n.Helper()
	eventually(n.T, func() error {
		var events eventsv1.EventList
		check(n.T, admin.List(n.Context(), &events, client.InNamespace(n.namespace)))
		for _, event := range events.Items {
			if event.Regarding.Name == n.name && event.Type == kind && event.Reason == reason && strings.Contains(event.Note, phrase) {
				return nil
			}
		}
		return fmt.Errorf("no %s event %s with %q among %+v", kind, reason, phrase, events.Items)
	})
}

func (n tenant) awaitGone() {
	n.Helper()
	eventually(n.T, func() error {
		balancer := n.stub()
		if err := admin.Get(n.Context(), client.ObjectKeyFromObject(balancer), balancer); !apierrors.IsNotFound(err) {
			return fmt.Errorf("the balancer is still there (%v): %+v", err, balancer.Status)
		}
		return nil
	})
}

// claims lists the namespace's hosts that have any of SIP's labels, as HOST=NAMESPACE/CLUSTER/TYPE.
func (n tenant) claims() []string {
	n.Helper()
	list := newHostList()
	check(n.T, admin.List(n.Context(), list, client.InNamespace(n.namespace)))
	var claims []string
	for _, host := range list.Items {
		label := func(key string) string { return host.GetLabels()["sip.airshipit.org/"+key] }
		if claim := label("cluster-namespace") + "/" + label("cluster-name") + "/" + label("node-type"); claim != "//" {
			claims = append(claims, host.GetName()+"="+claim)
		}
	}
	return claims
}

// holding gives the claims of this balancer on these hosts. Their names tell their types.
func (n tenant) holding(hosts ...string) []string {
	var claims []string
	for _, host := range hosts {
		nodeType := "Worker"
		if strings.HasPrefix(host, "cp-") {
			nodeType = "ControlPlane"
		}
		claims = append(claims, fmt.Sprintf("%s=%s/%s/%s", host, n.namespace, n.name, nodeType))
	}
	return claims
}

func (n tenant) awaitClaims(hosts ...string) {
	n.Helper()
	eventually(n.T, func() error { return compare("claims", n.claims(), n.holding(hosts...)) })
}

// objects maps KIND/NAME to the resource version, for all that the namespace has of the kinds that fairlead makes.
func (n tenant) objects() map[string]string {
	n.Helper()
	versions := map[string]string{}
	for _, kind := range ownedKinds {
		gvk, err := apiutil.GVKForObject(kind, admin.Scheme())
		check(n.T, err)
		var list metav1.PartialObjectMetadataList
		list.SetGroupVersionKind(gvk)
		check(n.T, admin.List(n.Context(), &list, client.InNamespace(n.namespace)))
		for _, item := range list.Items {
			versions[gvk.Kind+"/"+item.Name] = item.ResourceVersion
		}
	}
	return versions
}

func (n tenant) wantObjects(names ...string) {
	n.Helper()
	check(n.T, compare("objects", slices.Sorted(maps.Keys(n.objects())), names))
}

// unchanged returns a test that no object and no claim has changed since this call.
func (n tenant) unchanged() func() {
	objects, claims := n.objects(), n.claims()
	return func() {
		n.Helper()
		if now := n.objects(); !maps.Equal(now, objects) {
			n.Errorf("the objects were %v, and are %v", objects, now)
		}
		check(n.T, compare("claims", n.claims(), claims))
	}
}

// reconcile returns once a whole new reconcile has run: each starts by reading the balancer, and none overlap.
func (n tenant) reconcile(o *operator) {
	n.Helper()
	starts := func() int {
		return len(slices.DeleteFunc(o.requestsIn(n.namespace), func(request string) bool { return request != "GET hostedbalancers/"+n.name }))
	}
	for range 2 {
		before := starts()
		n.patch(n.stub(), `{"metadata": {"labels": {"touched": "%d"}}}`, counter.Add(1))
		eventually(n.T, func() error {
			if starts() == before {
				return fmt.Errorf("%s was not reconciled", n.namespace)
			}
			return nil
		})
	}
}

func compare(what string, got, want []string) error {
	if !slices.Equal(got, want) {
		return fmt.Errorf("%s:\n got %q\nwant %q", what, got, want)
	}
	return nil
}
