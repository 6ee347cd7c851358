// Package kube carries out the steps of a fairlead plan whose target is the management cluster: apply, delete and
// label. Its [Executor] is the Cluster of a Runner of the package runner.
package kube

import (
	"context"
	"fmt"

	fairlead "github.com/fairlead-lb/fairlead/go"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
)

// An Executor works on one cluster. Any number of goroutines may share one.
type Executor struct {
	client dynamic.Interface
	mapper *restmapper.DeferredDiscoveryRESTMapper
	settings
}

// New sends nothing: the cluster is first asked for its kinds when a step needs them.
func New(config *rest.Config, options ...Option) (*Executor, error) {
	config = rest.CopyConfig(config)
	if config.QPS == 0 {
		// A step's requests go one at a time, and the default of five a second would take minutes over many hosts.
		config.QPS = -1
	}
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("make a client for the cluster: %w", err)
	}
	kinds, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("make a client for the cluster: %w", err)
	}
	e := &Executor{client: client, mapper: restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(kinds))}
	return e.With(options...), nil
}

// With gives an executor with further options, which shares e's connections and its list of kinds. It is cheap enough
// for each reconcile of an operator.
func (e *Executor) With(options ...Option) *Executor {
	derived := *e
	for _, option := range options {
		option(&derived.settings)
	}
	return &derived
}

// A write changes one object.
type write func(context.Context) error

// tried gives send as a write, once the API server has accepted it as a dry run.
func tried(ctx context.Context, send func(ctx context.Context, dryRun []string) error) (write, error) {
	if err := send(ctx, []string{metav1.DryRunAll}); err != nil {
		return nil, err
	}
	return func(ctx context.Context) error { return send(ctx, nil) }, nil
}

// Prepare changes nothing. It gives the function that makes the step's changes, each of which the API server has
// accepted as a dry run, or nil if all is as the step wants it.
func (e *Executor) Prepare(ctx context.Context, step fairlead.Step, artifact *fairlead.Artifact) (func(context.Context) error, error) {
	prepare, err := e.preparer(step)
	if err != nil {
		return nil, err
	}
	objects, err := objectsOf(step, artifact)
	if err != nil {
		return nil, err
	}
	var writes []write
	for _, o := range objects {
		if e.namespace != "" && o.GetNamespace() != e.namespace {
			return nil, e.outside(o)
		}
		needed, err := prepare(ctx, o)
		if err != nil {
			return nil, err
		}
		if needed != nil {
			writes = append(writes, needed)
		}
	}
	if len(writes) == 0 {
		return nil, nil
	}
	return func(ctx context.Context) error {
		for _, write := range writes {
			if err := write(ctx); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

// preparer gives what finds the write that one of the step's objects needs.
func (e *Executor) preparer(step fairlead.Step) (func(context.Context, object) (write, error), error) {
	if step.Target != fairlead.TargetManagementCluster || step.When != fairlead.WhenAlways || step.OnFailure != fairlead.OnFailureStop {
		return nil, fail(ErrUnsupported, "cannot run a step with target %q, when %q and onFailure %q", step.Target, step.When, step.OnFailure)
	}
	switch step.Action {
	case fairlead.ActionApply:
		return e.apply, nil
	case fairlead.ActionDelete:
		return e.delete, nil
	case fairlead.ActionLabel:
		return func(ctx context.Context, o object) (write, error) { return e.label(ctx, o, step.Labels) }, nil
	}
	return nil, fail(ErrUnsupported, "cannot carry out the action %q in a cluster", step.Action)
}
