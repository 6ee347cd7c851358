package fairlead_test

import (
	"context"
	"fmt"
	"log"
	"path"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

func exampleCluster() fairlead.Document {
	return fairlead.Document{
		Cluster: fairlead.Cluster{
			Endpoint: fairlead.ClusterEndpoint{Domain: "api.prod.example"},
			Balancer: fairlead.Balancer{Type: fairlead.BalancerTypeHAProxy},
		},
		Hosts: []fairlead.Host{
			{Name: "cp-1", Roles: []fairlead.Role{fairlead.RoleControlPlane}, Address: "192.0.2.11"},
			{Name: "cp-2", Roles: []fairlead.Role{fairlead.RoleControlPlane}, Address: "192.0.2.12"},
			{Name: "cp-3", Roles: []fairlead.Role{fairlead.RoleControlPlane}, Address: "192.0.2.13"},
			{Name: "worker-1", Roles: []fairlead.Role{fairlead.RoleWorker}, Address: "192.0.2.21"},
		},
	}
}

// A controller renders, and then carries out the plan's steps in order.
func ExampleEngine_Render() {
	ctx := context.Background()
	engine, err := fairlead.New(ctx)
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()

	response, err := engine.Render(ctx, fairlead.Input{Document: exampleCluster()}, fairlead.ForHost("worker-1"))
	if err != nil {
		log.Fatal(err)
	}
	if !response.OK {
		log.Fatal(response.Diagnostics)
	}
	fmt.Println(response.Endpoint.URL)
	for _, step := range response.Plan {
		if step.Action == fairlead.ActionWriteFile {
			fmt.Println(response.Artifact(step.Artifact).ID, "goes to", step.Path, "on", step.Hosts)
		}
	}
	// Output:
	// https://api.prod.example:6443
	// haproxy-config goes to /etc/fairlead/haproxy/haproxy.cfg on [worker-1]
	// haproxy-pod goes to /etc/kubernetes/manifests/haproxy.yaml on [worker-1]
}

// A fault in the input is a diagnostic, not an error.
func ExampleEngine_Check() {
	ctx := context.Background()
	engine, err := fairlead.New(ctx)
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()

	response, err := engine.Check(ctx, fairlead.Input{Sources: []fairlead.Source{{Name: "cluster.yaml", Text: `
hosts:
  - name: cp-1
    roles: [control-plane]
    networkData: {version: 2, ethernets: {eth0: {dhcp4: true}}}
`}}})
	if err != nil {
		log.Fatal(err)
	}
	for _, finding := range response.Diagnostics {
		if finding.Code == fairlead.CodeMissingStaticAssignment {
			fmt.Println(finding.Host, "needs a static address, in line", finding.Location.Line)
		}
	}
	// Output: cp-1 needs a static address, in line 5
}

func ExampleEngine_Diff() {
	ctx := context.Background()
	engine, err := fairlead.New(ctx)
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()

	before := fairlead.Input{Document: exampleCluster()}
	after := fairlead.Input{Document: exampleCluster(), Set: map[string]any{"hosts[cp-3].state": fairlead.HostStateDraining}}
	response, err := engine.Diff(ctx, before, after)
	if err != nil {
		log.Fatal(err)
	}
	for _, change := range response.Changes {
		fmt.Println(change.Artifact, change.Change, change.Hosts)
	}
	// Output: haproxy-config changed [worker-1]
}

// A management cluster balances for a tenant whose hosts have plain addresses.
func Example_hosted() {
	ctx := context.Background()
	engine, err := fairlead.New(ctx)
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()

	tenant := exampleCluster()
	tenant.Cluster = fairlead.Cluster{Name: "blue", ImageRegistry: "mirror.example", Balancer: fairlead.Balancer{
		Type:             fairlead.BalancerTypeHosted,
		Namespace:        "tenants",
		ServiceType:      fairlead.ServiceTypeClusterIP,
		ImagePullSecrets: []string{"mirror-login"},
	}}
	response, err := engine.Render(ctx, fairlead.Input{Document: tenant})
	if err != nil || !response.OK {
		log.Fatal(err, response)
	}
	fmt.Println(response.Endpoint.URL, path.Dir(response.Images[0]))
	for _, run := range response.Runs {
		fmt.Println(run.Step)
	}
	// Output:
	// https://fairlead-api-blue.tenants.svc:6443 mirror.example/library
	// apply-api-config
	// apply-api-workload
	// apply-api-service
	// prune
}

// A controller fills its object's conditions from fields, and parses no message.
func Example_results() {
	ctx := context.Background()
	engine, err := fairlead.New(ctx)
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()

	object := `{"apiVersion": "fairlead.dev/v1", "kind": "ControlPlaneBalancer", "metadata": {"name": "blue"}, "spec": {"hosts": [
		{"name": "cp-1", "roles": ["control-plane"], "address": "192.0.2.11"},
		{"name": "worker-1", "roles": ["worker"], "address": "192.0.2.11"}]}}`
	response, err := engine.Check(ctx, fairlead.Input{Sources: []fairlead.Source{{Name: "blue", Text: object}}})
	if err != nil {
		log.Fatal(err)
	}
	for _, finding := range response.Diagnostics {
		if finding.Severity == fairlead.SeverityError {
			fmt.Println(finding.Code, finding.Hosts, finding.Object.Name, finding.Object.Path)
		}
	}
	// Output: duplicate-address [worker-1 cp-1] blue spec.hosts[1].address
}
