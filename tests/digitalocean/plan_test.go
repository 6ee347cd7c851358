// These tests drive DigitalOcean plans through the runner and executors/digitalocean, against a stand-in on loopback.
package digitalocean_test

import (
	"context"
	"errors"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/digitalocean/godo"

	"github.com/fairlead-lb/fairlead/executors/digitalocean"
	fairlead "github.com/fairlead-lb/fairlead/go"
	"github.com/fairlead-lb/fairlead/go/runner"
)

const (
	name = "api-prod"
	tag  = "KubernetesCluster-Master:prod"

	providerWait = 3 * time.Minute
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
	runner *runner.Runner
}

func start(t *testing.T, options ...digitalocean.Option) fixture {
	engine, err := loadEngine()
	if err != nil {
		t.Fatal(err)
	}
	account := newAccount(t)
	options = append(options, digitalocean.WithBaseURL(account.url), digitalocean.WithSleep(account.sleep))
	provider, err := digitalocean.New(token, options...)
	if err != nil {
		t.Fatal(err)
	}
	return fixture{t, account, &runner.Runner{Engine: engine, Provider: provider, ProviderWait: providerWait, Sleep: account.sleep}}
}

// document has the required fields of the balancer, and others.
func document(others map[string]any) runner.Change {
	set := map[string]any{
		"cluster.balancer": map[string]any{"type": "digitalocean", "name": name, "region": "ams3", "dropletTag": tag},
	}
	for field, value := range others {
		set["cluster.balancer."+field] = value
	}
	hosts := []fairlead.Host{{Name: "cp-1", Roles: []fairlead.Role{fairlead.RoleControlPlane}}}
	return runner.Change{Input: fairlead.Input{Document: fairlead.Document{Hosts: hosts}, Set: set}}
}

// apply expects exactly these requests for a change.
func (f fixture) apply(change runner.Change, changes ...string) (*runner.Result, error) {
	f.Helper()
	f.mutex.Lock()
	f.changes = nil
	f.mutex.Unlock()
	result, err := f.runner.Apply(f.Context(), change)
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if !slices.Equal(f.changes, changes) {
		f.Fatalf("sent %v, want %v; error: %v", f.changes, changes, err)
	}
	return result, err
}

// settle expects success, and gives the last plan.
func (f fixture) settle(change runner.Change, changes ...string) *fairlead.Response {
	f.Helper()
	result, err := f.apply(change, changes...)
	if err != nil {
		f.Fatal(err)
	}
	return result.Plan
}

// fail expects an error with the phrase.
func (f fixture) fail(phrase string, change runner.Change, changes ...string) error {
	f.Helper()
	_, err := f.apply(change, changes...)
	if err == nil || !strings.Contains(err.Error(), phrase) {
		f.Fatalf("want an error with %q, have %v", phrase, err)
	}
	return err
}

// refuse expects the engine to find this error alone, and nothing to be sent.
func (f fixture) refuse(code string, change runner.Change) {
	f.Helper()
	var invalid *runner.Invalid
	if _, err := f.apply(change); !errors.As(err, &invalid) {
		f.Fatalf("want %s, have %v", code, err)
	}
	f.want("errors", errorCodes(invalid.Response), []string{code})
}

func removal(change runner.Change) runner.Change {
	change.Remove = true
	return change
}

// addOurs makes the balancer that document(nil) describes.
func (f fixture) addOurs() *balancer {
	rules := []godo.ForwardingRule{apiRule, httpRule, kopsRule}
	return f.add(godo.LoadBalancerRequest{Name: name, Tag: tag, Region: "ams3", ForwardingRules: rules, HealthCheck: &kopsCheck})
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
	last := f.settle(document(nil), "POST")
	f.want("wait", f.elapsed, 40*time.Second)
	f.want("endpoint", *last.Endpoint, fairlead.Endpoint{
		URL: "https://" + assignedAddress + ":443", Address: assignedAddress, CertSANs: []string{assignedAddress},
	})
	f.want("rules", f.newest().ForwardingRules, []godo.ForwardingRule{kopsRule, httpRule, apiRule})
	f.want("check", *f.newest().HealthCheck,
		godo.HealthCheck{Protocol: "tcp", Port: 443, CheckIntervalSeconds: 5, ResponseTimeoutSeconds: 3, UnhealthyThreshold: 2, HealthyThreshold: 2})
	if again, err := f.apply(document(map[string]any{"id": f.newest().ID})); err != nil || again.Changed {
		t.Errorf("the second time, changed: %t; error: %v", again.Changed, err)
	}
}

func TestPlan_dryRunSendsNothing(t *testing.T) {
	f, change := start(t), document(nil)
	change.DryRun = true
	if result, err := f.apply(change); err != nil || !result.Changed {
		t.Errorf("changed: %t; error: %v", result.Changed, err)
	}
}

func TestPlan_waitForActiveIsBounded(t *testing.T) {
	f := start(t)
	f.runner.ProviderWait = 20 * time.Second
	f.fail("not ready after 20s", document(nil), "POST")
	f.want("wait", f.elapsed, 20*time.Second)
	f.want("address after a second try", f.settle(document(nil)).Endpoint.Address, assignedAddress)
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
	input.Input.Set["cluster.anonymousAuth"] = true
	f.settle(input, "POST")
	made := f.newest()
	f.want("settings", []any{made.VPCUUID, made.Network, made.NetworkStack, made.SizeUnit, made.HealthCheck.Path},
		[]any{vpc, "INTERNAL", "DUALSTACK", uint32(2), "/readyz"})
	f.want("firewall", made.Firewall.Allow, []string{"cidr:10.0.0.0/8", "cidr:fd00::/8"})

	input = document(map[string]any{"allowedClients": "[0.0.0.0/0]"})
	input.Input.Set["cluster.anonymousAuth"] = true
	f.settle(input, "PUT")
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
	last := f.settle(document(nil))
	f.want("address", last.Endpoint.Address, assignedAddress)

	// Somebody else's change is still going on.
	existing.Status, existing.coming = "new", []state{{"active", assignedAddress}}
	f.settle(document(map[string]any{"healthCheck.interval": "5s"}), "PUT")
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
	f.refuse("foreign-balancer", document(nil))
	f.refuse("foreign-balancer", removal(document(nil)))
}

func TestPlan_findsOursOnTheLastOfManyPages(t *testing.T) {
	f := start(t)
	for range 200 {
		f.add(godo.LoadBalancerRequest{Name: "other", Tag: "other", Region: "ams3"})
	}
	f.addOurs()
	f.want("address", f.settle(document(nil)).Endpoint.Address, assignedAddress)
}

func TestPlan_refusesToCreateFromPartOfTheListing(t *testing.T) {
	f := start(t)
	f.addOurs()
	emptyPage := func(exchange) (int, any) { return http.StatusOK, map[string]any{"load_balancers": []any{}} }
	f.mishaps["GET"] = []mishap{nil, emptyPage}
	f.refuse("incomplete-listing", document(nil))
}

func TestRemove_deletesOursAloneAndARecordedIDStopsARecreation(t *testing.T) {
	f := start(t)
	others := slices.Clone(f.balancers)
	recorded := document(map[string]any{"id": f.add(godo.LoadBalancerRequest{Name: name, Tag: tag, Region: "ams3"}).ID})
	f.settle(removal(recorded), "DELETE")
	f.want("the others are all that is left", slices.Equal(f.balancers, others), true)

	f.refuse("balancer-gone", recorded)
}
