package native

import (
	"cmp"
	"slices"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

func installed(v variables, url string, artifacts []fairlead.Artifact, nodes []string) *fairlead.Installed {
	config, pod, kubeadm := artifacts[0], artifacts[1], artifacts[2]
	owned := func(file fairlead.Artifact) fairlead.OwnedFile {
		return fairlead.OwnedFile{Path: file.Path, Purpose: file.Purpose, SHA256: file.SHA256}
	}
	loopback := []string{"127.0.0.1"}
	names := []fairlead.HostsEntry{{Name: v.Domain, Address: loopback[0]}}
	var servers []fairlead.Server
	var apiServers []fairlead.APIServer
	for _, server := range v.Servers {
		servers = append(servers, fairlead.Server{Address: server.Address})
		apiServers = append(apiServers, fairlead.APIServer{Host: server.Name, Address: server.Address, Port: v.Port})
	}
	slices.SortFunc(servers, func(a, b fairlead.Server) int { return cmp.Compare(a.Address, b.Address) })
	proxy := fairlead.Program{
		Name: "haproxy", Runner: "static-pod", Manifest: pod.Path, Container: "haproxy", Image: v.Image, Claims: []fairlead.Claim{},
		Listeners: []fairlead.Listener{
			{Port: v.Port, Addresses: loopback, Servers: servers},
			{Port: v.HealthPort, Addresses: loopback, Servers: []fairlead.Server{}},
		},
	}
	groups := []fairlead.HostGroup{{
		Hosts: kubeadm.Hosts, Files: []fairlead.OwnedFile{owned(kubeadm)}, Programs: []fairlead.Program{}, Names: names,
		Clients: []fairlead.ClientDial{{Client: "kubelet", URL: url}, {Client: "admin", URL: url}},
	}, {
		Hosts: pod.Hosts, Files: []fairlead.OwnedFile{owned(config), owned(pod)}, Programs: []fairlead.Program{proxy}, Names: names,
		Clients: []fairlead.ClientDial{{Client: "kubelet", URL: url}},
	}}
	return &fairlead.Installed{
		Cluster: fairlead.Members{
			Distribution: "kubeadm", Nodes: nodes, OtherHosts: []string{}, Servers: apiServers, CertificateNames: []string{v.Domain},
			Entrance: &fairlead.Entrance{Kind: "local-proxy", Domain: v.Domain, Port: v.Port, URL: url},
		},
		Hosts: groups, Objects: []fairlead.OwnedObject{}, Listeners: []fairlead.Listener{},
		Clients: []fairlead.ClientDial{
			{Client: "kube-proxy", URL: url}, {Client: "cluster-info", URL: url},
			{Client: "joining", URL: url, Address: v.Servers[0].Address},
		},
	}
}
