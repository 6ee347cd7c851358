package kube

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Option configures [New] or [Executor.With]. They are for operators: a command needs none.
type Option func(*settings)

type settings struct {
	namespace    string
	owner        *metav1.OwnerReference
	keepsObjects bool
	// If nil, any object may be labelled.
	labelTargets map[identity]*unstructured.Unstructured
}

// WithNamespace refuses a step with an object in another namespace, or in none, with [ErrUnsupported].
func WithNamespace(namespace string) Option {
	return func(s *settings) { s.namespace = namespace }
}

// WithOwner makes owner, as from [metav1.NewControllerRef], the controller of each applied object. An object of
// fairlead's that has no controller is adopted. Only the objects that owner controls are deleted.
func WithOwner(owner metav1.OwnerReference) Option {
	return func(s *settings) { s.owner = &owner }
}

// WithoutDeletion makes `delete` steps do nothing, as for an owner that is deleted with --cascade=orphan.
func WithoutDeletion() Option {
	return func(s *settings) { s.keepsObjects = true }
}

// WithLabelTargets names the only objects that `label` steps may change, as the caller read them to make the plan.
// They are not read again, and labelling one that has changed since is a conflict. So two balancers cannot both claim
// a host.
func WithLabelTargets(objects ...*unstructured.Unstructured) Option {
	targets := make(map[identity]*unstructured.Unstructured, len(objects))
	for _, target := range objects {
		targets[identityOf(target)] = target
	}
	return func(s *settings) { s.labelTargets = targets }
}
