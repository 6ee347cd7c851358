// Package observe gathers the facts that the engine cannot find out for itself. It judges none of them.
package observe

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/pager"
)

// NodeList is the value of `observed.nodes`.
type NodeList struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Items      []node `json:"items"`
}

// node keeps only what the engine reads: whole Nodes, with their lists of images, would pass its input limit.
type node struct {
	Metadata struct {
		Name   string            `json:"name"`
		Labels map[string]string `json:"labels,omitempty"`
	} `json:"metadata"`
	Status struct {
		Addresses  []corev1.NodeAddress `json:"addresses,omitempty"`
		Conditions []condition          `json:"conditions,omitempty"`
		NodeInfo   struct {
			KubeletVersion string `json:"kubeletVersion,omitempty"`
		} `json:"nodeInfo"`
	} `json:"status"`
}

type condition struct {
	Type   corev1.NodeConditionType `json:"type"`
	Status corev1.ConditionStatus   `json:"status"`
}

// Nodes lists all of a cluster's Nodes, pageSize at a time.
func Nodes(ctx context.Context, config *rest.Config, pageSize int64) (*NodeList, error) {
	client, err := coreclient.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return client.Nodes().List(ctx, options)
	})
	pages.PageSize = pageSize

	list := &NodeList{APIVersion: "v1", Kind: "NodeList", Items: []node{}}
	err = pages.EachListItem(ctx, metav1.ListOptions{}, func(object runtime.Object) error {
		whole := object.(*corev1.Node)
		var item node
		item.Metadata.Name = whole.Name
		item.Metadata.Labels = whole.Labels
		item.Status.Addresses = whole.Status.Addresses
		item.Status.NodeInfo.KubeletVersion = whole.Status.NodeInfo.KubeletVersion
		for _, each := range whole.Status.Conditions {
			item.Status.Conditions = append(item.Status.Conditions, condition{each.Type, each.Status})
		}
		list.Items = append(list.Items, item)
		return nil
	})
	return list, err
}
