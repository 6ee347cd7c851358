package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

// document is the tenant's part of the engine's input. It is laid over the site document.
func document(balancer *HostedBalancer, hosts []fairlead.Host) fairlead.Document {
	spec := balancer.Spec
	cluster := identity(balancer)
	// With neither, the engine takes its newest. From then on the status holds it.
	cluster.Revision = cmp.Or(spec.Revision, balancer.Status.Revision)
	cluster.Distribution = fairlead.Distribution(spec.Distribution)
	cluster.AnonymousAuth = spec.AnonymousAuth
	cluster.Interface = spec.Interface
	cluster.Endpoint.Domain = spec.Domain
	cluster.Balancer.NodePort = spec.NodePort
	for _, port := range spec.WorkerPorts {
		cluster.Balancer.WorkerPorts = append(cluster.Balancer.WorkerPorts, port)
	}
	return fairlead.Document{Cluster: cluster, Hosts: hosts}
}

// identity decides the names of the balancer's objects. It comes from metadata alone, so no update can move them.
func identity(balancer *HostedBalancer) fairlead.Cluster {
	return fairlead.Cluster{
		Name:     balancer.Name,
		Balancer: fairlead.Balancer{Type: fairlead.BalancerTypeHosted, Namespace: balancer.Namespace},
	}
}

// readSite reads the administrator's document, so that a mistake in it stops the operator and not each tenant.
func readSite(ctx context.Context, engine *fairlead.Engine, file string) ([]fairlead.Source, error) {
	if file == "" {
		return nil, nil
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	site := []fairlead.Source{{Name: file, Text: string(text)}}
	response, err := engine.Check(ctx, fairlead.Input{Sources: site})
	if err != nil {
		return nil, err
	}
	// It is half a document, so what it lacks is no fault.
	mistakes := []fairlead.Code{fairlead.CodeInvalidSyntax, fairlead.CodeUnknownFormat, fairlead.CodeUnknownField, fairlead.CodeInvalidValue}
	for _, diagnostic := range response.Diagnostics {
		if slices.Contains(mistakes, diagnostic.Code) {
			err = errors.Join(err, fmt.Errorf("%s: %s: %s", file, diagnostic.Path, describe(diagnostic)))
		}
	}
	return site, err
}
