package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

const defaultProviderWait = 15 * time.Minute

// A job is one call of Apply or Follow.
type job struct {
	*Runner
	change Change
	survey *fairlead.Survey
	logins map[string]fairlead.Login
	isHost map[string]bool
	// observed is what the plan was made from.
	observed fairlead.Observed
	plan     *fairlead.Response
	scripts  map[string]string
	lease    *lease
	// approved has the names of the runs that Approve has seen.
	approved []string

	reporting sync.Mutex
	pausing   sync.Mutex
	// progress guards the rest.
	progress sync.Mutex
	result   Result
	// runsLeft counts each host's scripts that have yet to run.
	runsLeft map[string]int
}

// Apply brings the hosts, and whatever else has the balancer, to what the change wants. It starts from what it finds, so
// after any failure it can be called again, and a second call for the same change does nothing.
//
// Before its first change it reaches every host and runs each script's checks. It stops at the first failure.
func (r *Runner) Apply(ctx context.Context, change Change) (*Result, error) {
	j := &job{Runner: r, change: change, logins: map[string]fairlead.Login{}, isHost: map[string]bool{}, result: Result{Hosts: map[string]HostState{}}}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	j.lease = &lease{job: j, stop: stop}
	defer j.lease.release(ctx)

	err := j.apply(ctx)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return &j.result, err
}

func (j *job) apply(ctx context.Context) error {
	answer, err := j.ask(ctx, "survey")
	if err != nil {
		return err
	}
	j.survey = answer.Survey
	for _, login := range j.survey.Logins {
		j.logins[login.Host], j.isHost[login.Host] = login, true
	}

	limit := cmp.Or(j.ProviderWait, defaultProviderWait)
	for waited := time.Duration(0); ; {
		if goesOn, err := j.prepare(ctx); err != nil || !goesOn {
			return err
		}
		wait, err := j.follow(ctx)
		if wait == nil || err != nil {
			return err
		}
		if waited >= limit {
			return fmt.Errorf("the provider's balancer is not ready after %s; apply again to go on waiting", limit)
		}
		pause := time.Duration(max(wait.Seconds, 1)) * time.Second
		j.report(Event{Kind: Waiting, Name: wait.ID, Text: "the provider"})
		if err := j.sleep(ctx, pause); err != nil {
			return err
		}
		waited += pause
	}
}

// prepare does all that comes before a change, and tells whether to make one.
func (j *job) prepare(ctx context.Context) (bool, error) {
	if err := j.observe(ctx); err != nil {
		return false, err
	}
	plan, err := j.ask(ctx, "plan")
	if err != nil {
		return false, err
	}
	if err := j.adopt(plan); err != nil {
		return false, err
	}
	if len(j.scripts) > 0 {
		if err := j.lease.take(ctx); err != nil {
			return false, err
		}
	}
	changed, err := j.check(ctx)
	if err != nil {
		return false, err
	}

	isNew := func(run fairlead.Run) bool {
		return !run.Advice && !j.isWait(run) && !slices.Contains(j.approved, nameOf(run))
	}
	needsApproval := !j.result.Changed || changed && slices.ContainsFunc(plan.Runs, isNew)
	j.result.Changed = j.result.Changed || changed
	if !needsApproval {
		return true, nil
	}
	j.report(Event{Kind: Planned, Changed: changed, Plan: plan})
	if !changed || j.change.DryRun {
		return false, nil
	}
	if j.Approve != nil {
		if isApproved, err := j.Approve(ctx, plan); err != nil || !isApproved {
			return false, cmp.Or(err, ErrDeclined)
		}
	}
	for _, run := range plan.Runs {
		j.approved = append(j.approved, nameOf(run))
	}
	return true, nil
}

func (j *job) observe(ctx context.Context) error {
	if j.survey.NeedsListing {
		if j.Provider == nil {
			return errors.New("the balancer is a provider's, and the runner has no Provider")
		}
		if err := j.Provider.Observe(ctx, &j.observed); err != nil {
			return err
		}
	}
	if j.survey.Script == "" {
		return nil
	}
	// The survey names every host that cannot be reached, where the lease knows only of a server.
	leaseErr := j.lease.take(ctx)
	if hostErr := new(HostError); leaseErr != nil && !errors.As(leaseErr, &hostErr) {
		return leaseErr
	}
	return cmp.Or(j.surveyAll(ctx), leaseErr)
}

func (j *job) ask(ctx context.Context, op string) (*fairlead.Response, error) {
	change := j.change
	request := fairlead.Request{
		Op: op, Input: change.Input, Remove: change.Remove, Teardown: change.Teardown, Strict: change.Strict,
		SSH: change.SSH, SSHByName: change.SSHByName, Format: "text", Color: change.Color,
	}
	observed := &request.Observed
	observed.Files, observed.Facts, observed.Skipped = j.observed.Files, j.observed.Facts, change.SkipHosts
	if change.From != nil {
		old := *change.From
		request.Old = &old
		if listing := j.observed.DigitalOcean; listing != nil {
			old.Observed.DigitalOcean = listing
		}
	}
	if listing := j.observed.DigitalOcean; listing != nil {
		observed.DigitalOcean = listing
	}
	response, err := j.Engine.Do(ctx, request)
	if err == nil && !response.OK {
		err = &Invalid{response}
	}
	return response, err
}
