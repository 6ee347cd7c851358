package runner_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	fairlead "github.com/fairlead-lb/fairlead/go"
	"github.com/fairlead-lb/fairlead/go/runner"
)

// connector is an installer's own. tests/kubectl has the real scripts.
type connector func(fairlead.Login, runner.Command) (int, error)

func (c connector) Run(_ context.Context, host fairlead.Login, command runner.Command) (int, error) {
	return c(host, command)
}

func TestApply_stopsBeforeItReadsOrChangesAnything(t *testing.T) {
	engine, err := fairlead.New(t.Context(), fairlead.WithInterpreter())
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	change := runner.Change{Input: fairlead.Input{Document: fairlead.Document{
		Cluster: fairlead.Cluster{Balancer: fairlead.Balancer{Type: fairlead.BalancerTypeHAProxy}},
		Hosts:   []fairlead.Host{{Name: "cp-1", Roles: []fairlead.Role{fairlead.RoleControlPlane}, Address: "192.0.2.11"}},
	}}}
	apply := func(hosts connector) error {
		r := runner.Runner{Engine: engine, Hosts: hosts, Sleep: func(context.Context, time.Duration) error { return nil }}
		result, err := r.Apply(t.Context(), change)
		if result.Plan != nil {
			t.Error("it came to a plan")
		}
		return err
	}

	err = apply(func(_ fairlead.Login, command runner.Command) (int, error) {
		if len(command.Arguments) == 0 {
			t.Error("it read a host without the lease")
		}
		fmt.Fprintln(command.Stdout, "fairlead-lease somebody\x1b[2J")
		return 1, nil
	})
	if busy := new(runner.Busy); !errors.As(err, &busy) || busy.Owner != "somebody [2J" {
		t.Errorf("while another keeps the lease: %v", err)
	}

	// An answer with no end would pass for a bare machine's.
	err = apply(func(fairlead.Login, runner.Command) (int, error) { return 0, nil })
	if failure := new(runner.HostError); !errors.As(err, &failure) || failure.Host != "cp-1" {
		t.Errorf("with an empty answer: %v", err)
	}
}

// executor notes what it prepares and writes, and refuses the step "bad".
type executor struct{ calls []string }

func (e *executor) Prepare(_ context.Context, step fairlead.Step, _ *fairlead.Artifact) (func(context.Context) error, error) {
	e.calls = append(e.calls, "prepare "+step.ID)
	if step.ID == "bad" {
		return nil, errors.ErrUnsupported
	}
	return func(context.Context) error {
		e.calls = append(e.calls, "write "+step.ID)
		return nil
	}, nil
}

func TestFollow_changesNothingUnlessItCanGoToTheEnd(t *testing.T) {
	step := func(id string) fairlead.Run {
		return fairlead.Run{Kind: fairlead.RunKindStep, Step: id, Target: fairlead.TargetManagementCluster}
	}
	for name, test := range map[string]struct {
		last  fairlead.Run
		calls []string
	}{
		"":                {step("b"), []string{"prepare a", "prepare b", "write a", "write b"}},
		"a bad step":      {step("bad"), []string{"prepare a", "prepare bad"}},
		"an unknown kind": {fairlead.Run{Kind: "new"}, nil},
		"no provider":     {fairlead.Run{Kind: fairlead.RunKindStep, Step: "b", Target: fairlead.TargetProvider}, nil},
		"a script":        {fairlead.Run{Kind: fairlead.RunKindScript, Hosts: []string{"cp-1"}}, nil},
	} {
		cluster := &executor{}
		r := runner.Runner{Cluster: cluster}
		_, err := r.Follow(t.Context(), &fairlead.Response{OK: true, Runs: []fairlead.Run{step("a"), test.last}})
		if (err == nil) != (name == "") || !slices.Equal(cluster.calls, test.calls) {
			t.Errorf("with %q: %v, after %q", name, err, cluster.calls)
		}
	}
}
