package node

import (
	"errors"

	"go.yaml.in/yaml/v3"
)

// A Pod is the part of a manifest that the lab acts on.
type Pod struct {
	HostNetwork bool            `yaml:"hostNetwork"`
	GracePeriod int             `yaml:"terminationGracePeriodSeconds"`
	Security    securityContext `yaml:"securityContext"`
	Containers  []containerSpec
	Volumes     []struct {
		Name     string
		HostPath struct{ Path string } `yaml:"hostPath"`
	}
}

type containerSpec struct {
	Name, Image   string
	Command, Args []string
	Security      securityContext `yaml:"securityContext"`
	Mounts        []struct {
		Name string
		Path string `yaml:"mountPath"`
	} `yaml:"volumeMounts"`
	Liveness  probe `yaml:"livenessProbe"`
	Readiness probe `yaml:"readinessProbe"`
}

type securityContext struct {
	User         *int `yaml:"runAsUser"`
	ReadOnly     bool `yaml:"readOnlyRootFilesystem"`
	Capabilities struct{ Add, Drop []string }
}

type probe struct {
	HTTP struct {
		Host, Port, Path string
	} `yaml:"httpGet"`
}

// ParsePod reads the manifest of a pod with one container on the host's network.
func ParsePod(manifest string) (Pod, error) {
	document := struct{ Spec Pod }{Pod{GracePeriod: 30}}
	if err := yaml.Unmarshal([]byte(manifest), &document); err != nil {
		return Pod{}, err
	}
	if len(document.Spec.Containers) != 1 || !document.Spec.HostNetwork {
		return Pod{}, errors.New("want one container, on the host's network")
	}
	return document.Spec, nil
}
