package native

import (
	"encoding/json"
	"fmt"
	"slices"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

// Call answers a render request with fairlead's response. It borrows only the response's structs.
func Call(request []byte) ([]byte, error) {
	var document Document
	if err := json.Unmarshal(request, &document); err != nil {
		return nil, err
	}
	if err := checkDuplicates(document.Hosts); err != nil {
		return nil, err
	}
	servers, workers := split(document.Hosts)
	v := variablesOf(document, servers)
	files, err := renderFiles(v)
	if err != nil {
		return nil, err
	}
	kubeadm, err := render("kubeadm.yaml.tmpl", v)
	if err != nil {
		return nil, err
	}

	serverNames, workerNames, all := names(servers), names(workers), names(document.Hosts)
	artifacts := []fairlead.Artifact{
		file("haproxy-config", "proxy-config", workerNames, "/etc/fairlead/haproxy/haproxy.cfg", files.Config),
		file("haproxy-pod", "static-pod", workerNames, "/etc/kubernetes/manifests/haproxy.yaml", files.Pod),
		file("kubeadm-config", "certificate-names", serverNames, "/etc/fairlead/kubeadm.yaml", kubeadm),
	}
	artifacts[0].When, artifacts[1].When, artifacts[2].When = "after-join", "after-join", "before-join"
	endpoint := &fairlead.Endpoint{URL: fmt.Sprintf("https://%s:%d", v.Domain, v.Port), CertSANs: []string{v.Domain}}
	return json.Marshal(fairlead.Response{
		OK: true, Balancer: "haproxy", Revision: 2, Diagnostics: []fairlead.Diagnostic{}, Artifacts: artifacts, Endpoint: endpoint,
		Plan: plan(v, endpoint.URL, files, artifacts, all), Runs: runs(v, workerNames),
		Installed: installed(v, endpoint.URL, artifacts, all), Interruptions: []fairlead.Interruption{},
		Ports: ports(v, serverNames, workerNames, all), Images: []string{v.Image},
	})
}

func ports(v variables, servers, workers, all []string) *fairlead.Ports {
	loopback := []string{"127.0.0.1"}
	return &fairlead.Ports{
		Free: []fairlead.NeededPort{
			{Hosts: workers, Port: v.Port, Addresses: loopback, What: "haproxy, for the API"},
			{Hosts: workers, Port: v.HealthPort, Addresses: loopback, What: "haproxy, for health checks"},
		},
		Open: []fairlead.Opening{{
			Protocol: "tcp", Port: v.Port, What: "the API",
			From: fairlead.Party{Hosts: all, Others: []string{}}, To: fairlead.Party{Hosts: servers, Others: []string{}},
		}},
	}
}

func checkDuplicates(hosts []Host) error {
	seen := make(map[string]bool, 2*len(hosts))
	for _, host := range hosts {
		if seen[host.Name] || seen[host.Address] {
			return fmt.Errorf("%s repeats a name or an address", host.Name)
		}
		seen[host.Name], seen[host.Address] = true, true
	}
	return nil
}

func names(hosts []Host) []string {
	names := make([]string, len(hosts))
	for i, host := range hosts {
		names[i] = host.Name
	}
	slices.Sort(names)
	return names
}

func file(id string, purpose fairlead.Purpose, hosts []string, path, content string) fairlead.Artifact {
	return fairlead.Artifact{ID: id, Kind: "file", Purpose: purpose, Hosts: hosts, Path: path, Mode: "0644", Content: content, SHA256: checksum(content)}
}
