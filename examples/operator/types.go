package main

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/utils/ptr"
)

var groupVersion = schema.GroupVersion{Group: "fairlead.dev", Version: "v1alpha1"}

// HostedBalancer is a haproxy in this cluster for one tenant cluster. config/crd.yaml describes its fields.
type HostedBalancer struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec   Spec   `json:"spec"`
	Status Status `json:"status,omitzero"`
}

// Spec is all that a tenant may set. Whatever decides what runs on this cluster's nodes belongs in the site document.
type Spec struct {
	NodePort      int                   `json:"nodePort"`
	ControlPlane  metav1.LabelSelector  `json:"controlPlane"`
	Workers       *metav1.LabelSelector `json:"workers,omitempty"`
	WorkerPorts   []int                 `json:"workerPorts,omitempty"`
	Interface     string                `json:"interface,omitempty"`
	Domain        string                `json:"domain,omitempty"`
	Distribution  string                `json:"distribution,omitempty"`
	AnonymousAuth *bool                 `json:"anonymousAuth,omitempty"`
	Revision      int                   `json:"revision,omitempty"`
}

// Status describes the balancer that was last applied. Only its conditions follow a spec that was refused.
type Status struct {
	Revision   int                `json:"revision,omitempty"`
	URL        string             `json:"url,omitempty"`
	CertSANs   []string           `json:"certSANs,omitempty"`
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// HostedBalancerList is a list of HostedBalancers.
type HostedBalancerList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []HostedBalancer `json:"items"`
}

// DeepCopy returns a copy that shares no memory.
func (b *HostedBalancer) DeepCopy() *HostedBalancer {
	out := *b
	b.ObjectMeta.DeepCopyInto(&out.ObjectMeta)
	b.Spec.ControlPlane.DeepCopyInto(&out.Spec.ControlPlane)
	out.Spec.Workers = b.Spec.Workers.DeepCopy()
	out.Spec.WorkerPorts = slices.Clone(b.Spec.WorkerPorts)
	if b.Spec.AnonymousAuth != nil {
		out.Spec.AnonymousAuth = ptr.To(*b.Spec.AnonymousAuth)
	}
	out.Status.CertSANs = slices.Clone(b.Status.CertSANs)
	out.Status.Conditions = slices.Clone(b.Status.Conditions)
	return &out
}

// DeepCopyObject implements [runtime.Object].
func (b *HostedBalancer) DeepCopyObject() runtime.Object { return b.DeepCopy() }

// DeepCopyObject implements [runtime.Object].
func (l *HostedBalancerList) DeepCopyObject() runtime.Object {
	out := HostedBalancerList{TypeMeta: l.TypeMeta, ListMeta: *l.ListMeta.DeepCopy()}
	for i := range l.Items {
		out.Items = append(out.Items, *l.Items[i].DeepCopy())
	}
	return &out
}

func newScheme() (*runtime.Scheme, error) {
	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(groupVersion, &HostedBalancer{}, &HostedBalancerList{})
	metav1.AddToGroupVersion(scheme, groupVersion)
	return scheme, clientgoscheme.AddToScheme(scheme)
}
