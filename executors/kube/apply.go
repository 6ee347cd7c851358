package kube

import (
	"context"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
)

func (e *Executor) apply(ctx context.Context, wanted object) (write, error) {
	resource, err := e.resource(ctx, wanted)
	if err != nil {
		return nil, err
	}
	e.mark(wanted)
	// Only the API server knows its defaults, that a node port is taken, or that an admission policy objects.
	before, after, err := e.applyIfOurs(ctx, resource, wanted, []string{metav1.DryRunAll})
	if err != nil || (before != nil && reflect.DeepEqual(substance(before), substance(after))) {
		return nil, err
	}
	return func(ctx context.Context) error {
		_, _, err := e.applyIfOurs(ctx, resource, wanted, nil)
		return err
	}, nil
}

// applyIfOurs looks each time, since a person may take minutes to approve what was prepared.
func (e *Executor) applyIfOurs(ctx context.Context, resource dynamic.ResourceInterface, wanted object, dryRun []string) (before, after *unstructured.Unstructured, err error) {
	if before, err = read(ctx, resource, wanted); err != nil {
		return nil, nil, err
	}
	if before != nil && !e.mayChange(before) {
		if controller := metav1.GetControllerOfNoCopy(before); controller != nil {
			return nil, nil, fail(ErrNameTaken, "%s exists and belongs to the %s %s. Use another name.", wanted, controller.Kind, controller.Name)
		}
		return nil, nil, fail(ErrNameTaken, "%s exists and is not fairlead's. Delete it, or use another name.", wanted)
	}
	after, err = resource.Apply(ctx, wanted.GetName(), wanted.Unstructured, metav1.ApplyOptions{FieldManager: manager, Force: true, DryRun: dryRun})
	return before, after, writeError("apply", wanted, err)
}

// substance leaves out the server's own records, and what controllers write between two requests.
func substance(live *unstructured.Unstructured) map[string]any {
	live = live.DeepCopy()
	live.SetManagedFields(nil)
	live.SetResourceVersion("")
	delete(live.Object, "status")
	return live.Object
}
