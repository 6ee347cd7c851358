package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	fairlead "github.com/fairlead-lb/fairlead/go"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var hostKind = schema.GroupVersionKind{Group: "metal3.io", Version: "v1alpha1", Kind: "BareMetalHost"}

// The labels that the engine's plan puts on hosts. They are the only record of which balancer holds a host.
const (
	holderNamespaceLabel = "sip.airshipit.org/cluster-namespace"
	holderNameLabel      = "sip.airshipit.org/cluster-name"
	nodeTypeLabel        = "sip.airshipit.org/node-type"
)

// A host is a BareMetalHost that a balancer selects or holds. One that it only holds has no roles.
type host struct {
	*unstructured.Unstructured
	roles []fairlead.Role
}

// hosts are by name, since all are in the balancer's namespace.
type hosts map[string]host

// A choice gives a role to the hosts that match.
type choice struct {
	role     fairlead.Role
	selector labels.Selector
}

func choices(spec Spec) ([]choice, error) {
	var all []choice
	for _, stated := range []struct {
		field    string
		role     fairlead.Role
		selector *metav1.LabelSelector
	}{{"controlPlane", fairlead.RoleControlPlane, &spec.ControlPlane}, {"workers", fairlead.RoleWorker, spec.Workers}} {
		if stated.selector == nil {
			continue
		}
		selector, err := metav1.LabelSelectorAsSelector(stated.selector)
		if err != nil {
			return nil, fail(codeInvalidSelector, "spec.%s: %v", stated.field, err)
		}
		// Such a selector could match a host only until it is labelled, and so claim and release it for ever.
		requirements, _ := selector.Requirements()
		for _, requirement := range requirements {
			if key := requirement.Key(); key == holderNamespaceLabel || key == holderNameLabel || key == nodeTypeLabel {
				return nil, fail(codeInvalidSelector, "spec.%s uses %s, which the operator sets. Select by another label.", stated.field, key)
			}
		}
		all = append(all, choice{stated.role, selector})
	}
	return all, nil
}

func heldBy(balancer *HostedBalancer) labels.Selector {
	return labels.SelectorFromSet(labels.Set{holderNamespaceLabel: balancer.Namespace, holderNameLabel: balancer.Name})
}

// findHosts lists the hosts that the balancer holds, and those that the choices match.
func (r *reconciler) findHosts(ctx context.Context, balancer *HostedBalancer, choices []choice) (hosts, error) {
	found := hosts{}
	for _, choice := range append([]choice{{selector: heldBy(balancer)}}, choices...) {
		list := newHostList()
		matching := client.MatchingLabelsSelector{Selector: choice.selector}
		if err := r.client.List(ctx, list, client.InNamespace(balancer.Namespace), matching); err != nil {
			return nil, fmt.Errorf("list the hosts: %w", err)
		}
		for _, item := range list.Items {
			roles := found[item.GetName()].roles
			if choice.role != "" {
				roles = append(roles, choice.role)
			}
			found[item.GetName()] = host{&item, roles}
		}
	}
	return found, nil
}

// describeHosts puts hosts in the engine's terms. It reads the Secrets of selected hosts only.
func (r *reconciler) describeHosts(ctx context.Context, balancer *HostedBalancer, found hosts) ([]fairlead.Host, []fairlead.Diagnostic, error) {
	var described []fairlead.Host
	var diagnostics []fairlead.Diagnostic
	for _, name := range slices.Sorted(maps.Keys(found)) {
		host := found[name]
		if len(host.roles) == 0 {
			// The plan takes the labels off an absent node, whatever its role was.
			described = append(described, fairlead.Host{Name: name, Roles: []fairlead.Role{fairlead.RoleWorker}, State: fairlead.HostStateAbsent})
			continue
		}
		marks := labels.Set(host.GetLabels())
		if marks.Has(holderNameLabel) && !heldBy(balancer).Matches(marks) {
			diagnostics = append(diagnostics, fairlead.Diagnostic{
				Code: codeHostTaken, Severity: fairlead.SeverityError, Host: name,
				Message: fmt.Sprintf("%s belongs to %s/%s", name, marks[holderNamespaceLabel], marks[holderNameLabel]),
				Hint:    "Narrow the selector, or take the host out of that cluster first.",
			})
		}
		data, obstacle, err := r.networkData(ctx, host)
		if err != nil {
			return nil, nil, err
		}
		// Only a warning: the engine knows whether this host needs an address.
		if obstacle != "" {
			diagnostics = append(diagnostics, fairlead.Diagnostic{
				Code: codeUnreadableNetworkData, Severity: fairlead.SeverityWarning, Host: name,
				Message: fmt.Sprintf("the network data of %s cannot be read: %s", name, obstacle),
			})
		}
		described = append(described, fairlead.Host{Name: name, Roles: host.roles, Labels: marks, NetworkData: data})
	}
	return described, diagnostics, nil
}

// networkData looks where Metal3 does. It gives the text, or nil and perhaps what stands in the way.
func (r *reconciler) networkData(ctx context.Context, host host) (data any, obstacle string, err error) {
	key := secretOf(host.Unstructured)
	if key.Name == "" {
		return nil, "", nil
	}
	if key.Namespace != host.GetNamespace() {
		return nil, fmt.Sprintf("Secret %s is in another namespace", key), nil
	}
	// The client would refuse such a name with an error that looks like a passing failure.
	if len(validation.IsDNS1123Subdomain(key.Name)) > 0 {
		return nil, fmt.Sprintf("no Secret can be called %q", key.Name), nil
	}
	var secret corev1.Secret
	if err := r.client.Get(ctx, key, &secret); apierrors.IsNotFound(err) {
		return nil, fmt.Sprintf("Secret %s does not exist", key), nil
	} else if err != nil {
		return nil, "", fmt.Errorf("read Secret %s: %w", key, err)
	}
	for _, field := range []string{"networkData", "value"} {
		if text, ok := secret.Data[field]; ok {
			return string(text), "", nil
		}
	}
	return nil, fmt.Sprintf("Secret %s has neither `networkData` nor `value`", key), nil
}

func secretOf(host *unstructured.Unstructured) client.ObjectKey {
	field := func(path ...string) string {
		value, _, _ := unstructured.NestedString(host.Object, path...)
		return value
	}
	if name := field("spec", "networkData", "name"); name != "" {
		return client.ObjectKey{Namespace: cmp.Or(field("spec", "networkData", "namespace"), host.GetNamespace()), Name: name}
	}
	return client.ObjectKey{Namespace: host.GetNamespace(), Name: field("spec", "preprovisioningNetworkDataName")}
}

func newHost() *unstructured.Unstructured {
	host := &unstructured.Unstructured{}
	host.SetGroupVersionKind(hostKind)
	return host
}

func newHostList() *unstructured.UnstructuredList {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(hostKind.GroupVersion().WithKind(hostKind.Kind + "List"))
	return list
}
