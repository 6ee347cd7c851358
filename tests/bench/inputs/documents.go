// Package inputs makes clusters of any size: three control-plane hosts, and workers.
package inputs

import (
	"encoding/json"
	"fmt"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

const servers = 3

// Maker gives the render request for a cluster of so many hosts.
type Maker struct {
	Name    string
	Request func(hosts int) []byte
}

// Balancers has an inline JSON document for each type.
var Balancers = []Maker{
	balancer(fairlead.Balancer{Type: fairlead.BalancerTypeHAProxy}),
	balancer(fairlead.Balancer{Type: fairlead.BalancerTypeNginx}),
	balancer(fairlead.Balancer{Type: fairlead.BalancerTypeKubeVIP}),
	balancer(fairlead.Balancer{Type: fairlead.BalancerTypeKeepalived, RouterID: 7}),
	balancer(fairlead.Balancer{Type: fairlead.BalancerTypeHosted, Namespace: "tenant", NodePort: 30001}),
	balancer(fairlead.Balancer{Type: fairlead.BalancerTypeDigitalOcean, Name: "api", Region: "ams3", DropletTag: "servers"}),
	balancer(fairlead.Balancer{Type: fairlead.BalancerTypeExternal}),
}

func balancer(settings fairlead.Balancer) Maker {
	return Maker{string(settings.Type), func(hosts int) []byte { return Request("render", Document(settings, hosts)) }}
}

// Document is a cluster with no error in it.
func Document(balancer fairlead.Balancer, hosts int) fairlead.Document {
	cluster := fairlead.Cluster{
		Name: "bench", KubernetesVersion: "v1.34.3", Balancer: balancer, Interface: "eth0",
		Endpoint:   fairlead.ClusterEndpoint{Domain: "api.bench.example"},
		PodSubnets: []string{"10.244.0.0/16"}, ServiceSubnets: []string{"10.96.0.0/12"},
	}
	switch balancer.Type {
	case fairlead.BalancerTypeKubeVIP, fairlead.BalancerTypeKeepalived, fairlead.BalancerTypeExternal:
		cluster.Endpoint.Address = "10.0.0.1"
	}
	if balancer.Type == fairlead.BalancerTypeKeepalived {
		cluster.Endpoint.Port = 8443
	}
	document := fairlead.Document{Cluster: cluster}
	for _, m := range machines(hosts) {
		host := fairlead.Host{Name: m.Name, Roles: []fairlead.Role{fairlead.Role(m.Role)}, Address: m.Address}
		if balancer.Type == fairlead.BalancerTypeHosted {
			host.NetworkData = map[string]any{"version": 2, "ethernets": map[string]any{"eth0": map[string]any{"addresses": []string{m.Address + "/8"}}}}
		}
		document.Hosts = append(document.Hosts, host)
	}
	return document
}

// Request has the document inline.
func Request(op string, document fairlead.Document) []byte {
	return encode(struct {
		Op string `json:"op"`
		fairlead.Document
	}{op, document})
}

type machine struct {
	Name, Role, Address string
	IsServer            bool
}

// The numbers in names have no leading zeros, so the hosts are not already in the order of their names.
func machines(count int) []machine {
	all := make([]machine, count)
	for i := range all {
		all[i] = machine{Name: fmt.Sprint("worker-", i-servers+1), Role: "worker", Address: fmt.Sprintf("10.%d.%d.%d", 1+i/250/256, i/250%256, i%250+1)}
		if i < servers {
			all[i].Name, all[i].Role, all[i].IsServer = fmt.Sprint("server-", i+1), "control-plane", true
		}
	}
	return all
}

func encode(value any) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}
