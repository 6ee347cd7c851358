package kube

import (
	"context"
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

func (e *Executor) label(ctx context.Context, o object, changes map[string]*string) (write, error) {
	live, isLocked := e.labelTargets[identityOf(o.Unstructured)]
	if e.labelTargets != nil && !isLocked {
		return nil, fail(ErrUnsupported, "%s is not one of the objects that may be labelled", o)
	}
	// What does not exist has no labels to lose.
	onlyRemoves := hasLabels(nil, changes)
	resource, err := e.resource(ctx, o)
	if meta.IsNoMatchError(err) && onlyRemoves {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	metadata := map[string]any{"labels": changes}
	if isLocked {
		metadata["resourceVersion"] = live.GetResourceVersion()
	} else if live, err = read(ctx, resource, o); err != nil {
		return nil, err
	}
	if live == nil && !onlyRemoves {
		return nil, fmt.Errorf("label %s: it does not exist", o)
	}
	if live == nil || hasLabels(live.GetLabels(), changes) {
		return nil, nil
	}
	patch, err := json.Marshal(map[string]any{"metadata": metadata})
	if err != nil {
		return nil, err
	}
	return tried(ctx, func(ctx context.Context, dryRun []string) error {
		_, err := resource.Patch(ctx, o.GetName(), types.MergePatchType, patch, metav1.PatchOptions{FieldManager: manager, DryRun: dryRun})
		// A caller that reads the targets itself also hears of one that is deleted, and plans again.
		if onlyRemoves || isLocked {
			err = ignoreNotFound(err)
		}
		return writeError("label", o, err)
	})
}

func hasLabels(present map[string]string, changes map[string]*string) bool {
	for key, wanted := range changes {
		if value, isSet := present[key]; isSet != (wanted != nil) || (isSet && value != *wanted) {
			return false
		}
	}
	return true
}
