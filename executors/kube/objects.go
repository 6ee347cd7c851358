package kube

import (
	"errors"
	"io"
	"path"
	"strings"

	fairlead "github.com/fairlead-lb/fairlead/go"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// An object is one that a step names, or one of its artifact.
type object struct {
	*unstructured.Unstructured
	// Whether its content must stay out of errors.
	secret bool
}

func (o object) String() string {
	return o.GetKind() + " " + path.Join(o.GetNamespace(), o.GetName())
}

type identity struct {
	kind            schema.GroupVersionKind
	namespace, name string
}

func identityOf(o *unstructured.Unstructured) identity {
	return identity{o.GroupVersionKind(), o.GetNamespace(), o.GetName()}
}

func objectsOf(step fairlead.Step, artifact *fairlead.Artifact) ([]object, error) {
	if step.Action == fairlead.ActionApply {
		if artifact == nil {
			return nil, fail(ErrUnsupported, "there is no artifact %s", step.Artifact)
		}
		return decode(artifact)
	}
	objects := make([]object, len(step.Objects))
	for i, ref := range step.Objects {
		named := &unstructured.Unstructured{}
		named.SetAPIVersion(ref.APIVersion)
		named.SetKind(ref.Kind)
		named.SetNamespace(ref.Namespace)
		named.SetName(ref.Name)
		objects[i] = object{named, ref.Kind == "Secret"}
	}
	return objects, nil
}

func decode(artifact *fairlead.Artifact) ([]object, error) {
	var objects []object
	for decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(artifact.Content)); ; {
		var decoded *unstructured.Unstructured
		switch err := decoder.Decode(&decoded); {
		case errors.Is(err, io.EOF):
			return objects, nil
		// The decoder's errors quote the text.
		case err != nil && artifact.Secret:
			return nil, fail(ErrUnsupported, "document %d of the artifact %s is not a Kubernetes object", len(objects)+1, artifact.ID)
		case err != nil:
			return nil, fail(ErrUnsupported, "read the artifact %s: %w", artifact.ID, err)
		case decoded != nil:
			objects = append(objects, object{decoded, artifact.Secret || decoded.GetKind() == "Secret"})
		}
	}
}
