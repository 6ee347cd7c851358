// Package runner carries fairlead's plans out. It looks at the hosts, has the engine plan the way from what it found to
// what is wanted, and follows that plan's runs.
//
// It knows nothing of load balancers: the engine writes every script and decides every order. It makes no connection
// itself either. An installer brings its own as a [Connector], or takes that of the package runner/ssh.
package runner

import (
	"context"
	"io"
	"time"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

// A Connector reaches hosts. Several goroutines use it at once.
type Connector interface {
	// Run runs the command on the host, as root, and gives its exit status. An error means that the host could not be
	// reached, or that the connection broke.
	Run(ctx context.Context, host fairlead.Login, command Command) (status int, err error)
}

// A Command is `sh -s -- ARGUMENTS`, with the script on standard input.
type Command struct {
	// Script may hold passwords. Keep it out of logs and command lines.
	Script    string
	Arguments []string
	// What goes to Stdout may hold passwords too.
	Stdout, Stderr io.Writer
}

// An Executor carries out the steps that no host's script can.
type Executor interface {
	// Prepare finds out what a step would change, and changes nothing. It gives the function that makes the change, or
	// nil if all is as the step wants it. The artifact is the step's own, or nil.
	Prepare(ctx context.Context, step fairlead.Step, artifact *fairlead.Artifact) (func(context.Context) error, error)
}

// A Provider is a cloud that has the balancer.
type Provider interface {
	Executor
	// Observe puts the account's present listing into observed.
	Observe(ctx context.Context, observed *fairlead.Observed) error
}

// A Runner holds the means to carry plans out. Only Engine is always needed.
type Runner struct {
	Engine *fairlead.Engine
	Hosts  Connector
	// Cluster is for the steps in a management cluster.
	Cluster  Executor
	Provider Provider

	// Batch is how many workers change at once, after the first has gone alone.
	Batch Batch
	// ProviderWait bounds the wait for a provider's balancer to become active. The default is 15 minutes.
	ProviderWait time.Duration

	// Approve is asked before the first change. With none, every plan is approved.
	Approve func(ctx context.Context, plan *fairlead.Response) (bool, error)
	// Pause is given neighbouring runs that fairlead leaves to a person or an installer, and returns once they are done.
	// An edit that Cluster.Unmanaged keeps for the caller comes as such a run too, for one host and with one of Duties.
	// With no Pause, the runner stops there with a [*Paused].
	Pause func(ctx context.Context, tasks []fairlead.Run) error
	// Report is told what happens, one event at a time.
	Report func(Event)

	// Owner names this runner to another that finds the cluster taken. The default is random.
	Owner string
	// HasEnded tells whether the runner of that name is known to have ended, so that its lease need not run out first.
	HasEnded func(owner string) bool
	// Sleep replaces the waits for a provider and for a lease, in tests.
	Sleep func(context.Context, time.Duration) error
}

// A Change is what [Runner.Apply] is to bring about.
type Change struct {
	Input fairlead.Input
	// From is the input that was applied before. It tells what no host shows: hosts that Input no longer names, and a
	// balancer off the hosts that Input replaces.
	From *fairlead.Input
	// Remove takes the balancer of Input away. Teardown adds that the cluster is going away too.
	Remove, Teardown bool
	// Strict makes every warning an error.
	Strict bool
	// DryRun stops once it is known whether anything would change.
	DryRun bool

	// SkipHosts are neither reached nor changed, and the plan relies on nothing that they do.
	SkipHosts []string
	// Done are tasks that no host shows, such as change-dns, and that the runner is not to stop for.
	Done []fairlead.Task
	// ScriptOptions go to every script of the plan, such as `--take-over=PATH`.
	ScriptOptions []string

	// SSH replaces the user, the port and the key in every [fairlead.Login]. SSHByName makes its address the host's name.
	SSH       *fairlead.SSH
	SSHByName bool
	// Color lets the text in a plan's Output have a terminal's colours.
	Color bool
}

func (r *Runner) sleep(ctx context.Context, duration time.Duration) error {
	if r.Sleep != nil {
		return r.Sleep(ctx, duration)
	}
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(duration):
		return nil
	}
}
