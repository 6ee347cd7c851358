package main

import (
	"regexp"
	"strings"
)

// typeNames names the type of a field, where the schema's own name would not stand alone in Go.
var typeNames = map[string]string{
	"Diagnostic.code":                "Code",
	"Response.endpoint":              "Endpoint",
	"Cluster.balancer":               "Balancer",
	"Balancer.mode":                  "KubeVIPMode",
	"BGP.peers":                      "BGPPeer",
	"Policy.severity":                "PolicySeverity",
	"HealthCheck.interval":           "string",
	"HealthCheck.timeout":            "string",
	"LocalProxySettings.healthCheck": "ProxyHealthCheck",
	"Artifact.kind":                  "ArtifactKind",
	"Host.state":                     "HostState",
	"Step.action":                    "Action",
	"Step.when":                      "When",
	"Step.onFailure":                 "OnFailure",
	"Run.kind":                       "RunKind",
	"Run.when":                       "When",
	"Response.files":                 "OutputFile",
	"Response.version":               "Versions",
	"Artifact.when":                  "ArtifactWhen",
	"Balancer.requiredToCreate":      "RequiredField",
	"Program.runner":                 "Runner",
	"Claim.election":                 "Election",
	"TopologyHost.state":             "HostState",
	"TopologyEntry.kind":             "EntryKind",
	"Step.for":                       "WaitFor",
}

// descriptions serves the types that the schema does not describe.
var descriptions = map[string]string{
	"BalancerType": "The kind of balancer, which decides which of the other fields it has.",
	"Document":     "A Kubernetes cluster, its hosts, and the load balancer that it should have.",
	"Response":     "The answer to an operation. If OK is false, it has no artifacts and no plan.",
	"RunKind":      "What a run is.",
	"Protocol":     "What a forwarding rule speaks.",
	"Action":       "What a step does. Refuse a plan that holds one that you do not know, before you start it.",
	"When":         "The condition under which a step runs on a host.",
	"OnFailure":    "What follows a step's last failed try.",
	"Runner":       "What keeps a program running.",
	"Election":     "What decides who holds an address.",
	"WaitFor":      "What a `wait` step waits for.",
}

// plainStructs are optional, but mean the same empty as absent, so they need no pointer.
var plainStructs = []string{"Document.cluster", "Document.observed", "Document.policy", "Cluster.endpoint", "Cluster.balancer"}

// leftOut are the fields that only a document in a file has.
var leftOut = []string{
	"Document.$schema", "Document.apiVersion", "Document.kind", "Document.metadata", "Document.spec",
}

var spellings = map[string]string{"digitalocean": "DigitalOcean", "dualstack": "DualStack", "haproxy": "HAProxy", "openstack": "OpenStack", "ipv4": "IPv4", "ipv6": "IPv6", "clusterip": "ClusterIP"}

var (
	initialisms = regexp.MustCompile(`^(?i:api|arp|as|bgp|ca|cidr|cpu|dhcp|ec2|dns|gid|https?|http[23]|id|ip|ipvs|mtu|ntp|ok|rke2|san|sha256|ssh|tcp|tls|udp|uid|url|vip|vpc|vrrp)$`)
	words       = regexp.MustCompile(`[A-Z]*[a-z0-9]+|[A-Z]+`)
)

// goName turns camelCase or kebab-case into an exported name.
func goName(name string) string {
	var result string
	for _, word := range words.FindAllString(name, -1) {
		switch {
		case spellings[strings.ToLower(word)] != "":
			result += spellings[strings.ToLower(word)]
		case initialisms.MatchString(word):
			result += strings.ToUpper(word)
		default:
			result += strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return result
}
