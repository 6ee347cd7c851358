package kube

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
)

// resource gives the client for objects of o's kind and namespace.
func (e *Executor) resource(ctx context.Context, o object) (dynamic.ResourceInterface, error) {
	mapping, err := e.mapping(ctx, o.GroupVersionKind())
	if err != nil {
		return nil, fmt.Errorf("look up the kind of %s: %w", o, err)
	}
	resource, isNamespaced := e.client.Resource(mapping.Resource), mapping.Scope.Name() == meta.RESTScopeNameNamespace
	switch {
	case isNamespaced && o.GetNamespace() == "":
		return nil, fail(ErrUnsupported, "%s has no namespace", o)
	case isNamespaced:
		return resource.Namespace(o.GetNamespace()), nil
	// The server would ignore the namespace that such an object states.
	case e.namespace != "":
		return nil, e.outside(o)
	}
	return resource, nil
}

// mapping returns as soon as ctx is done, which client-go's discovery does not.
func (e *Executor) mapping(ctx context.Context, kind schema.GroupVersionKind) (*meta.RESTMapping, error) {
	var mapping *meta.RESTMapping
	found := make(chan error, 1)
	go func() {
		var err error
		if mapping, err = e.mapper.RESTMapping(kind.GroupKind(), kind.Version); meta.IsNoMatchError(err) {
			// Its CRD may be newer than the mapper's list.
			e.mapper.Reset()
			mapping, err = e.mapper.RESTMapping(kind.GroupKind(), kind.Version)
		}
		found <- err
	}()
	select {
	case err := <-found:
		return mapping, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// read gives the live object of o's name, or nil.
func read(ctx context.Context, resource dynamic.ResourceInterface, o object) (*unstructured.Unstructured, error) {
	live, err := resource.Get(ctx, o.GetName(), metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("read %s: %w", o, err)
	}
	return live, nil
}

func ignoreNotFound(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
