package main

import (
	"context"
	"errors"

	"github.com/fairlead-lb/fairlead/executors/kube"
	fairlead "github.com/fairlead-lb/fairlead/go"
	"github.com/fairlead-lb/fairlead/go/runner"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

// follow carries out a plan for one balancer. Every write is worked out before the first is made, so a plan that cannot
// succeed changes nothing.
func (r *reconciler) follow(ctx context.Context, balancer *HostedBalancer, found hosts, plan *fairlead.Response) error {
	for _, run := range plan.Runs {
		if run.Kind != fairlead.RunKindManual && run.Target != fairlead.TargetManagementCluster {
			return fail(codeUnsupportedPlan, "this operator cannot follow a run of kind %q with target %q", run.Kind, run.Target)
		}
	}
	follower := runner.Runner{
		Engine:  r.engine,
		Cluster: r.cluster.With(limits(balancer, found)...),
		// Starting the cluster and joining its hosts are Cluster API's tasks.
		Pause: func(context.Context, []fairlead.Run) error { return nil },
	}
	_, err := follower.Follow(ctx, plan)
	switch {
	case errors.Is(err, kube.ErrUnsupported):
		return failure{codeUnsupportedPlan, err}
	case errors.Is(err, kube.ErrNameTaken):
		return failure{codeNameTaken, err}
	case errors.Is(err, kube.ErrRejected):
		return failure{codeRejected, err}
	}
	return err
}

// limits keep a plan to the balancer's namespace, its own objects, and its hosts as they were read.
func limits(balancer *HostedBalancer, found hosts) []kube.Option {
	var targets []*unstructured.Unstructured
	for _, host := range found {
		targets = append(targets, host.Unstructured)
	}
	options := []kube.Option{
		kube.WithNamespace(balancer.Namespace),
		kube.WithOwner(*metav1.NewControllerRef(balancer, groupVersion.WithKind("HostedBalancer"))),
		kube.WithLabelTargets(targets...),
	}
	// `kubectl delete --cascade=orphan` asks to keep the objects.
	if !balancer.DeletionTimestamp.IsZero() && controllerutil.ContainsFinalizer(balancer, metav1.FinalizerOrphanDependents) {
		options = append(options, kube.WithoutDeletion())
	}
	return options
}
