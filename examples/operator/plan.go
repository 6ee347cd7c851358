package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	fairlead "github.com/fairlead-lb/fairlead/go"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

// The digest of what was last applied. It shows that a field is no longer wanted, which the object itself cannot.
const digestAnnotation = "fairlead.dev/applied-sha256"

// madeByFairlead matches the objects that the engine renders.
var madeByFairlead = labels.SelectorFromSet(labels.Set{"app.kubernetes.io/managed-by": "fairlead"})

// An executor carries out the engine's plans for one balancer, within its namespace and on its hosts.
type executor struct {
	client   client.Client
	balancer *HostedBalancer
	hosts    hosts
}

// A write is one change that a step needs.
type write func() error

// carryOut works out every write before it makes the first, so a plan that cannot succeed changes nothing, and one
// that is already in place costs no write.
func (e executor) carryOut(ctx context.Context, response *fairlead.Response) error {
	var writes []write
	for _, step := range response.Plan {
		needed, err := e.prepare(ctx, step, response.Artifacts)
		if err != nil {
			return fmt.Errorf("step %s: %w", step.ID, err)
		}
		writes = append(writes, needed...)
	}
	for _, write := range writes {
		if write == nil {
			continue
		}
		if err := write(); err != nil {
			return err
		}
	}
	return nil
}

// prepare gives a write for each of the step's objects: nil for one that is already right.
func (e executor) prepare(ctx context.Context, step fairlead.Step, artifacts []fairlead.Artifact) ([]write, error) {
	if step.Target != fairlead.TargetManagementCluster || step.When != fairlead.WhenAlways || step.OnFailure != fairlead.OnFailureStop {
		return nil, fail(codeUnsupportedPlan, "this operator cannot run a step with target %q, when %q and onFailure %q", step.Target, step.When, step.OnFailure)
	}
	objects, err := objectsOf(step, artifacts)
	if err != nil {
		return nil, failure{codeUnsupportedPlan, err}
	}
	var prepareOne func(*unstructured.Unstructured) (write, error)
	switch step.Action {
	case fairlead.ActionApply:
		prepareOne = func(object *unstructured.Unstructured) (write, error) { return e.apply(ctx, object) }
	case fairlead.ActionDelete:
		prepareOne = func(object *unstructured.Unstructured) (write, error) { return e.delete(ctx, object) }
	case fairlead.ActionLabel:
		prepareOne = func(object *unstructured.Unstructured) (write, error) { return e.label(ctx, object, step.Labels) }
	default:
		return nil, fail(codeUnsupportedPlan, "this operator does not know the action %q", step.Action)
	}
	writes := make([]write, len(objects))
	for i, object := range objects {
		if object.GetNamespace() != e.balancer.Namespace {
			return nil, fail(codeUnsupportedPlan, "%s is outside the namespace %s", nameOf(object), e.balancer.Namespace)
		}
		if writes[i], err = prepareOne(object); err != nil {
			return nil, err
		}
	}
	return writes, nil
}

func (e executor) apply(ctx context.Context, wanted *unstructured.Unstructured) (write, error) {
	if err := e.stamp(wanted); err != nil {
		return nil, err
	}
	live, err := e.read(ctx, wanted)
	if err != nil {
		return nil, err
	}
	if live != nil && !metav1.IsControlledBy(live, e.balancer) {
		// One of fairlead's that has no owner was applied by hand or orphaned, and is adopted.
		if metav1.GetControllerOf(live) != nil || !madeByFairlead.Matches(labels.Set(live.GetLabels())) {
			return nil, fail(codeNameTaken, "%s exists and is not this balancer's. Delete it, or use another name.", nameOf(live))
		}
	}
	if live != nil && equality.Semantic.DeepDerivative(wanted.Object, live.Object) {
		return nil, nil
	}
	apply := func(options ...client.ApplyOption) error {
		options = append(options, client.FieldOwner("fairlead"), client.ForceOwnership)
		err := e.client.Apply(ctx, client.ApplyConfigurationFromUnstructured(wanted.DeepCopy()), options...)
		return writeError("apply", wanted, err)
	}
	// Only the API server knows that a node port is taken, or that an admission policy objects.
	return func() error { return apply() }, apply(client.DryRunAll)
}

// stamp adds the owner reference and the digest.
func (e executor) stamp(object *unstructured.Unstructured) error {
	text, err := json.Marshal(object)
	if err != nil {
		return err
	}
	digest := labels.Set{digestAnnotation: fmt.Sprintf("%x", sha256.Sum256(text))}
	object.SetAnnotations(labels.Merge(object.GetAnnotations(), digest))
	return controllerutil.SetControllerReference(e.balancer, object, e.client.Scheme())
}

func (e executor) delete(ctx context.Context, object *unstructured.Unstructured) (write, error) {
	// `kubectl delete --cascade=orphan` asks to keep the objects.
	if !e.balancer.DeletionTimestamp.IsZero() && controllerutil.ContainsFinalizer(e.balancer, metav1.FinalizerOrphanDependents) {
		return nil, nil
	}
	live, err := e.read(ctx, object)
	if live == nil || !metav1.IsControlledBy(live, e.balancer) || live.GetDeletionTimestamp() != nil {
		return nil, err
	}
	return func() error {
		uid := live.GetUID()
		return writeError("delete", live, client.IgnoreNotFound(e.client.Delete(ctx, live, client.Preconditions{UID: &uid})))
	}, nil
}

func (e executor) label(ctx context.Context, object *unstructured.Unstructured, changes map[string]*string) (write, error) {
	host, ok := e.hosts[object.GetName()]
	if !ok || object.GroupVersionKind() != hostKind {
		return nil, fail(codeUnsupportedPlan, "%s is not one of this balancer's hosts", nameOf(object))
	}
	marks := labels.Merge(host.GetLabels(), nil)
	for key, value := range changes {
		if value == nil {
			delete(marks, key)
		} else {
			marks[key] = *value
		}
	}
	if maps.Equal(marks, host.GetLabels()) {
		return nil, nil
	}
	return func() error {
		// The lock fails the patch if another balancer has claimed the host since it was read.
		patch := client.MergeFromWithOptions(host.Unstructured, client.MergeFromWithOptimisticLock{})
		labelled := host.DeepCopy()
		labelled.SetLabels(marks)
		return writeError("label", labelled, client.IgnoreNotFound(e.client.Patch(ctx, labelled, patch)))
	}, nil
}

// read gives the live object of that kind and name, or nil.
func (e executor) read(ctx context.Context, object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	live := &unstructured.Unstructured{}
	live.SetGroupVersionKind(object.GroupVersionKind())
	if err := e.client.Get(ctx, client.ObjectKeyFromObject(object), live); apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("read %s: %w", nameOf(object), err)
	}
	return live, nil
}

// objectsOf gives the objects that a step names, or those in its artifact.
func objectsOf(step fairlead.Step, artifacts []fairlead.Artifact) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	for _, ref := range step.Objects {
		metadata := map[string]any{"namespace": ref.Namespace, "name": ref.Name}
		objects = append(objects, &unstructured.Unstructured{Object: map[string]any{"apiVersion": ref.APIVersion, "kind": ref.Kind, "metadata": metadata}})
	}
	if step.Artifact == "" {
		return objects, nil
	}
	at := slices.IndexFunc(artifacts, func(artifact fairlead.Artifact) bool { return artifact.ID == step.Artifact })
	if at < 0 {
		return nil, fmt.Errorf("there is no artifact %s", step.Artifact)
	}
	for decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(artifacts[at].Content)); ; {
		var object *unstructured.Unstructured
		if err := decoder.Decode(&object); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, fmt.Errorf("read the artifact %s: %w", step.Artifact, err)
		}
		if object != nil {
			objects = append(objects, object)
		}
	}
}

func writeError(verb string, object *unstructured.Unstructured, err error) error {
	if err == nil {
		return nil
	}
	err = fmt.Errorf("%s %s: %w", verb, nameOf(object), err)
	if apierrors.IsInvalid(err) || apierrors.IsForbidden(err) {
		return failure{codeRejected, err}
	}
	return err
}

func nameOf(object *unstructured.Unstructured) string {
	return object.GetKind() + " " + client.ObjectKeyFromObject(object).String()
}
