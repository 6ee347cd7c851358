package main

import (
	"context"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
)

const secretIndex = "networkDataSecret"

// madeByFairlead matches the objects that the engine renders.
var madeByFairlead = labels.SelectorFromSet(labels.Set{"app.kubernetes.io/managed-by": "fairlead"})

var ownedKinds = []client.Object{
	&corev1.ConfigMap{}, &corev1.Service{}, &appsv1.DaemonSet{}, &appsv1.Deployment{}, &policyv1.PodDisruptionBudget{},
}

func cacheOptions() cache.Options {
	byObject := map[client.Object]cache.ByObject{&corev1.Secret{}: {Transform: keepOnlyName}}
	for _, kind := range ownedKinds {
		byObject[kind] = cache.ByObject{Label: madeByFairlead}
	}
	return cache.Options{ByObject: byObject, DefaultTransform: cache.TransformStripManagedFields()}
}

// keepOnlyName matters because `kubectl apply` copies a Secret's data into an annotation.
func keepOnlyName(object any) (any, error) {
	if secret, ok := object.(*metav1.PartialObjectMetadata); ok {
		secret.Annotations, secret.Labels, secret.ManagedFields = nil, nil, nil
	}
	return object, nil
}

// watch reconciles a balancer whenever its spec, one of its objects, one of its hosts or a host's Secret changes.
func watch(ctx context.Context, manager ctrl.Manager, r *reconciler) error {
	err := manager.GetFieldIndexer().IndexField(ctx, newHost(), secretIndex, func(host client.Object) []string {
		return []string{secretOf(host.(*unstructured.Unstructured)).String()}
	})
	if err != nil {
		return err
	}
	routes := router{manager.GetCache()}
	// Metal3 writes a host's status often, and none of it matters here.
	specOrLabels := builder.WithPredicates(predicate.Or[client.Object](predicate.GenerationChangedPredicate{}, predicate.LabelChangedPredicate{}))
	watches := ctrl.NewControllerManagedBy(manager).
		For(&HostedBalancer{}, specOrLabels).
		Watches(newHost(), handler.EnqueueRequestsFromMapFunc(routes.fromHost), specOrLabels).
		WatchesMetadata(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(routes.fromSecret)).
		WithOptions(controller.Options{
			// The priority queue of controller-runtime 0.23 can deadlock at shutdown, while it hands an item out.
			UsePriorityQueue: ptr.To(false),

			MaxConcurrentReconciles: 8,
			// No event tells of a node port or a name that has become free, so retries stay close together.
			RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[ctrl.Request](time.Second/4, time.Minute),
		})
	for _, kind := range ownedKinds {
		watches.Owns(kind, builder.OnlyMetadata)
	}
	return watches.Complete(r)
}

// A router finds the balancers that an event concerns.
type router struct{ cache client.Reader }

// fromHost is called with both the old and the new host, so a balancer also hears of one that stops matching.
func (r router) fromHost(ctx context.Context, host client.Object) []ctrl.Request {
	var balancers HostedBalancerList
	if err := r.cache.List(ctx, &balancers, client.InNamespace(host.GetNamespace()), client.UnsafeDisableDeepCopy); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot list balancers", "namespace", host.GetNamespace())
	}
	var requests []ctrl.Request
	marks := labels.Set(host.GetLabels())
	for _, balancer := range balancers.Items {
		// A selector that is refused matches nothing, and Reconcile reports it.
		wanted, _ := choices(balancer.Spec)
		if heldBy(&balancer).Matches(marks) || slices.ContainsFunc(wanted, func(c choice) bool { return c.selector.Matches(marks) }) {
			requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(&balancer)})
		}
	}
	return requests
}

func (r router) fromSecret(ctx context.Context, secret client.Object) []ctrl.Request {
	users, key := newHostList(), client.ObjectKeyFromObject(secret)
	if err := r.cache.List(ctx, users, client.InNamespace(key.Namespace), client.MatchingFields{secretIndex: key.String()}); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot list hosts", "secret", key)
	}
	var requests []ctrl.Request
	for _, host := range users.Items {
		requests = append(requests, r.fromHost(ctx, &host)...)
	}
	return requests
}
