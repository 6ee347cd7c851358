package kube

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

const (
	managedByLabel = "app.kubernetes.io/managed-by"
	// Both that label's value and the field manager.
	manager = "fairlead"
)

// mayChange holds for what the owner controls, and for an object of fairlead's that nobody controls: one that was
// applied from a command, or orphaned.
func (s settings) mayChange(live metav1.Object) bool {
	if controller := metav1.GetControllerOfNoCopy(live); controller != nil {
		return s.owner != nil && controller.UID == s.owner.UID
	}
	return live.GetLabels()[managedByLabel] == manager
}

// mayDelete is stricter for an owner, which must not take with it what it has never adopted.
func (s settings) mayDelete(live metav1.Object) bool {
	return s.mayChange(live) && (s.owner == nil || metav1.GetControllerOfNoCopy(live) != nil)
}

// mark makes an object one that the next run may change, even if a user's template left the label out.
func (s settings) mark(wanted metav1.Object) {
	wanted.SetLabels(labels.Merge(wanted.GetLabels(), labels.Set{managedByLabel: manager}))
	if s.owner != nil {
		wanted.SetOwnerReferences(append(wanted.GetOwnerReferences(), *s.owner))
	}
}
