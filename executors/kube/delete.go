package kube

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func (e *Executor) delete(ctx context.Context, o object) (write, error) {
	if e.keepsObjects {
		return nil, nil
	}
	resource, err := e.resource(ctx, o)
	if meta.IsNoMatchError(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	live, err := read(ctx, resource, o)
	if live == nil || !e.mayDelete(live) || live.GetDeletionTimestamp() != nil {
		return nil, err
	}
	return tried(ctx, func(ctx context.Context, dryRun []string) error {
		// The UID spares another object that has taken the name since.
		options := metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(live.GetUID())), DryRun: dryRun}
		return writeError("delete", o, ignoreNotFound(resource.Delete(ctx, o.GetName(), options)))
	})
}
