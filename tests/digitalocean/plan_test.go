// These tests drive DigitalOcean plans through the real godo client, against a stand-in on loopback.
package digitalocean_test

import (
	"context"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/digitalocean/godo"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

const (
	name = "api-prod"
	tag  = "KubernetesCluster-Master:prod"
)

var (
	loadEngine = sync.OnceValues(func() (*fairlead.Engine, error) { return fairlead.New(context.Background()) })

	apiRule   = godo.ForwardingRule{EntryProtocol: "https", EntryPort: 443, TargetProtocol: "https", TargetPort: 443, TlsPassthrough: true}
	httpRule  = godo.ForwardingRule{EntryProtocol: "http", EntryPort: 80, TargetProtocol: "http", TargetPort: 80}
	kopsRule  = godo.ForwardingRule{EntryProtocol: "https", EntryPort: 3988, TargetProtocol: "https", TargetPort: 3988, TlsPassthrough: true}
	kopsCheck = godo.HealthCheck{Protocol: "tcp", Port: 443, CheckIntervalSeconds: 60, ResponseTimeoutSeconds: 5, UnhealthyThreshold: 3, HealthyThreshold: 5}
)

type fixture struct {
	*testing.T
	*account
	engine   *fairlead.Engine
	executor executor
}

func start(t *testing.T) fixture {
	engine, err := loadEngine()
	if err != nil {
		t.Fatal(err)
	}
	account, client := newAccount(t)
	return fixture{t, account, engine, executor{client, account.elapse}}
}

// document has the required fields of the balancer, and others.
func document(others map[string]any) fairlead.Input {
	set := map[string]any{
		"cluster.balancer": map[string]any{"type": "digitalocean", "name": name, "region": "ams3", "dropletTag": tag},
	}
	for field, value := range others {
		set["cluster.balancer."+field] = value
	}
	hosts := []fairlead.Host{{Name: "cp-1", Roles: []fairlead.Role{fairlead.RoleControlPlane}}}
	return fairlead.Input{Document: fairlead.Document{Hosts: hosts}, Set: set}
}

// settle expects exactly these requests for a change, and returns the responses on the way and the last one.
func (f fixture) settle(plan operation, input fairlead.Input, changes ...string) ([]*fairlead.Response, *fairlead.Response) {
	f.Helper()
	f.changes = nil
	responses, err := f.executor.settle(f.Context(), plan, input)
	if err != nil {
		f.Fatal(err)
	}
	last := responses[len(responses)-1]
	if !slices.Equal(f.changes, changes) {
		f.Fatalf("sent %v, want %v; diagnostics: %v", f.changes, changes, last.Diagnostics)
	}
	return responses[:len(responses)-1], last
}

func (f fixture) newest() *balancer {
	return f.balancers[len(f.balancers)-1]
}

func (f fixture) want(what string, got, want any) {
	f.Helper()
	if !reflect.DeepEqual(got, want) {
		f.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func errorCodes(response *fairlead.Response) (codes []string) {
	for _, diagnostic := range response.Diagnostics {
		if diagnostic.Severity == fairlead.SeverityError {
			codes = append(codes, string(diagnostic.Code))
		}
	}
	return codes
}

func TestPlan_createsWaitsAndSettles(t *testing.T) {
	f := start(t)
	earlier, last := f.settle(f.engine.Render, document(nil), "POST")
	f.want("rounds of 10 seconds", len(earlier), 4)
	for _, response := range earlier {
		f.want("address before it is ready", response.Endpoint.Address, "")
	}
	f.want("endpoint", *last.Endpoint, fairlead.Endpoint{
		URL: "https://" + assignedAddress + ":443", Address: assignedAddress, CertSANs: []string{assignedAddress},
	})
	f.want("rules", f.newest().ForwardingRules, []godo.ForwardingRule{kopsRule, httpRule, apiRule})
	f.want("check", *f.newest().HealthCheck,
		godo.HealthCheck{Protocol: "tcp", Port: 443, CheckIntervalSeconds: 5, ResponseTimeoutSeconds: 3, UnhealthyThreshold: 2, HealthyThreshold: 2})
	f.settle(f.engine.Render, document(map[string]any{"id": f.newest().ID}))
}

func TestPlan_everySettingReachesTheAPIAndSettles(t *testing.T) {
	f := start(t)
	const vpc = "00000000-0000-4000-8000-00000000000f"
	input := document(map[string]any{
		"vpcId": vpc, "network": "internal", "networkStack": "dualstack", "sizeUnit": 2,
		"allowedClients":  "[10.0.0.0/8, 'fd00::/8']",
		"forwardingRules": "[{entryProtocol: tcp, entryPort: 443}, {entryProtocol: tcp, entryPort: 3988}]",
		"healthCheck":     "{protocol: https, path: /readyz}",
	})
	input.Set["cluster.anonymousAuth"] = true
	_, last := f.settle(f.engine.Render, input, "POST")
	made := f.newest()
	f.want("errors", errorCodes(last), []string(nil))
	f.want("settings", []any{made.VPCUUID, made.Network, made.NetworkStack, made.SizeUnit, made.HealthCheck.Path},
		[]any{vpc, "INTERNAL", "DUALSTACK", uint32(2), "/readyz"})
	f.want("firewall", made.Firewall.Allow, []string{"cidr:10.0.0.0/8", "cidr:fd00::/8"})

	input = document(map[string]any{"allowedClients": "[0.0.0.0/0]"})
	input.Set["cluster.anonymousAuth"] = true
	f.settle(f.engine.Render, input, "PUT")
	f.want("firewall", len(f.newest().Firewall.Allow), 0)
	f.want("the check, which is no longer stated", f.newest().HealthCheck.Path, "/readyz")
}

func TestPlan_adoptsAndKeepsWhatItDoesNotManage(t *testing.T) {
	f := start(t)
	existing := f.add(godo.LoadBalancerRequest{
		Name: name, Tag: tag, Region: "ams3", SizeUnit: 4, ProjectID: "shop", HTTPIdleTimeoutSeconds: godo.PtrTo(uint64(600)),
		ForwardingRules: []godo.ForwardingRule{apiRule, httpRule, kopsRule}, HealthCheck: &kopsCheck,
		Firewall: &godo.LBFirewall{Deny: []string{"ip:192.0.2.66"}},
	})
	_, last := f.settle(f.engine.Render, document(nil))
	f.want("address", last.Endpoint.Address, assignedAddress)

	// Somebody else's change is still going on.
	existing.Status, existing.coming = "new", []state{{"active", assignedAddress}}
	f.settle(f.engine.Render, document(map[string]any{"healthCheck.interval": "5s"}), "PUT")
	want, check := existing.LoadBalancer, kopsCheck
	check.CheckIntervalSeconds = 5
	want.HealthCheck = &check
	// The stand-in turns the rules round whenever it saves them.
	want.ForwardingRules = []godo.ForwardingRule{apiRule, httpRule, kopsRule}
	f.want("balancer", f.newest().LoadBalancer, want)
}

func TestPlan_leavesAnotherClustersBalancerAlone(t *testing.T) {
	f := start(t)
	f.add(godo.LoadBalancerRequest{Name: name, Tag: tag + "uction", Region: "ams3"})
	for _, plan := range []operation{f.engine.Render, f.engine.Remove} {
		_, last := f.settle(plan, document(nil))
		f.want("errors", errorCodes(last), []string{"foreign-balancer"})
	}
}

func TestPlan_refusesToCreateFromOnePageOfSeveral(t *testing.T) {
	f := start(t)
	firstPageOnly := func(ctx context.Context, input fairlead.Input, _ ...fairlead.CallOption) (*fairlead.Response, error) {
		input.Observed.DigitalOcean = input.Observed.DigitalOcean.([]any)[0]
		return f.engine.Render(ctx, input)
	}
	_, last := f.settle(firstPageOnly, document(nil))
	f.want("errors", errorCodes(last), []string{"incomplete-listing"})
}

func TestRemove_deletesOursAloneAndARecordedIDStopsARecreation(t *testing.T) {
	f := start(t)
	others := slices.Clone(f.balancers)
	recorded := document(map[string]any{"id": f.add(godo.LoadBalancerRequest{Name: name, Tag: tag, Region: "ams3"}).ID})
	_, last := f.settle(f.engine.Remove, recorded, "DELETE")
	f.want("errors", errorCodes(last), []string(nil))
	f.want("the others are all that is left", slices.Equal(f.balancers, others), true)

	_, last = f.settle(f.engine.Render, recorded)
	f.want("errors", errorCodes(last), []string{"balancer-gone"})
}
