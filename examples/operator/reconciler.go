package main

import (
	"context"
	"fmt"
	"time"

	"github.com/fairlead-lb/fairlead/executors/kube"
	fairlead "github.com/fairlead-lb/fairlead/go"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

// Hosts are not the balancer's to own, so garbage collection would leave their labels.
const finalizer = "fairlead.dev/release-hosts"

type reconciler struct {
	client  client.Client
	cluster *kube.Executor
	events  events.EventRecorder
	engine  *fairlead.Engine
	site    []fairlead.Source
}

func (r *reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	err := r.reconcile(ctx, request.NamespacedName)
	if apierrors.IsConflict(err) {
		return ctrl.Result{RequeueAfter: time.Second}, nil
	}
	return ctrl.Result{}, err
}

func (r *reconciler) reconcile(ctx context.Context, key client.ObjectKey) error {
	balancer := &HostedBalancer{}
	if err := r.client.Get(ctx, key, balancer); err != nil {
		return client.IgnoreNotFound(err)
	}
	if !balancer.DeletionTimestamp.IsZero() {
		if !controllerutil.ContainsFinalizer(balancer, finalizer) {
			return nil
		}
		if diagnostics, err := r.remove(ctx, balancer); err != nil || hasErrors(diagnostics) {
			return r.report(ctx, balancer, balancer.DeepCopy(), diagnostics, err)
		}
		return r.changeFinalizer(ctx, balancer, controllerutil.RemoveFinalizer)
	}
	if err := r.changeFinalizer(ctx, balancer, controllerutil.AddFinalizer); err != nil {
		return err
	}
	before := balancer.DeepCopy()
	diagnostics, err := r.install(ctx, balancer)
	return r.report(ctx, balancer, before, diagnostics, err)
}

// install renders the balancer and, unless anything is wrong, puts it in place and notes that in its status.
func (r *reconciler) install(ctx context.Context, balancer *HostedBalancer) ([]fairlead.Diagnostic, error) {
	wanted, err := choices(balancer.Spec)
	if err != nil {
		return nil, err
	}
	found, err := r.findHosts(ctx, balancer, wanted)
	if err != nil {
		return nil, err
	}
	described, diagnostics, err := r.describeHosts(ctx, balancer, found)
	if err != nil {
		return nil, err
	}
	response, err := r.engine.Render(ctx, fairlead.Input{Sources: r.site, Document: document(balancer, described)})
	if err != nil {
		return diagnostics, fmt.Errorf("render: %w", err)
	}
	if diagnostics = append(diagnostics, response.Diagnostics...); hasErrors(diagnostics) {
		return diagnostics, nil
	}
	if err := r.follow(ctx, balancer, found, response); err != nil {
		return diagnostics, err
	}
	status := &balancer.Status
	status.Revision, status.URL, status.CertSANs = response.Revision, response.Endpoint.URL, response.Endpoint.CertSANs
	return diagnostics, nil
}

// remove needs no Secret, no site document and nothing of the spec, so a broken balancer can still be deleted.
func (r *reconciler) remove(ctx context.Context, balancer *HostedBalancer) ([]fairlead.Diagnostic, error) {
	held, err := r.findHosts(ctx, balancer, nil)
	if err != nil {
		return nil, err
	}
	described, _, err := r.describeHosts(ctx, balancer, held)
	if err != nil {
		return nil, err
	}
	response, err := r.engine.Remove(ctx, fairlead.Input{Document: fairlead.Document{Cluster: identity(balancer), Hosts: described}}, fairlead.Teardown())
	if err != nil {
		return nil, fmt.Errorf("plan the removal: %w", err)
	}
	if hasErrors(response.Diagnostics) {
		return response.Diagnostics, nil
	}
	return response.Diagnostics, r.follow(ctx, balancer, held, response)
}

func (r *reconciler) changeFinalizer(ctx context.Context, balancer *HostedBalancer, change func(client.Object, string) bool) error {
	patch := client.MergeFromWithOptions(balancer.DeepCopy(), client.MergeFromWithOptimisticLock{})
	if !change(balancer, finalizer) {
		return nil
	}
	return r.client.Patch(ctx, balancer, patch)
}
