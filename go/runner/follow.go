package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

// Follow carries out a plan that the caller has had made, for a balancer that is off the hosts. It prepares all of
// neighbouring steps before it makes the first of their changes.
//
// A plan with scripts, or one that waits for a provider, needs [Runner.Apply].
func (r *Runner) Follow(ctx context.Context, plan *fairlead.Response) (*Result, error) {
	j := &job{Runner: r, result: Result{Hosts: map[string]HostState{}}}
	if !plan.OK {
		return &j.result, &Invalid{plan}
	}
	if err := j.adopt(plan); err != nil {
		return &j.result, err
	}
	if slices.ContainsFunc(plan.Runs, j.isWait) {
		return &j.result, errors.New("the plan waits for a provider, which only Apply can do")
	}
	_, err := j.follow(ctx)
	return &j.result, err
}

// adopt makes this the job's plan, unless the runner could not follow it to its end.
func (j *job) adopt(plan *fairlead.Response) error {
	j.plan, j.result.Plan, j.scripts, j.runsLeft = plan, plan, map[string]string{}, map[string]int{}
	for _, script := range plan.Scripts {
		for _, host := range script.Hosts {
			j.scripts[host] = script.Content
		}
	}
	for _, run := range plan.Runs {
		switch run.Kind {
		case fairlead.RunKindManual:
		case fairlead.RunKindStep:
			if j.executor(run) == nil {
				return fmt.Errorf("the step %s is for the %s, and the runner has nothing to reach that with", run.Step, run.Target)
			}
		case fairlead.RunKindScript:
			for _, host := range run.Hosts {
				if j.scripts[host] == "" {
					return fmt.Errorf("the plan has work on %s, which only Apply can do", host)
				}
				j.runsLeft[host]++
				j.result.Hosts[host] = cmp.Or(j.result.Hosts[host], Untouched)
			}
		default:
			return fmt.Errorf("the plan has a run of the unknown kind %q", run.Kind)
		}
	}
	return nil
}

// follow gives the step at which the plan must be made again, if there is one.
func (j *job) follow(ctx context.Context) (*fairlead.Step, error) {
	for at := 0; at < len(j.plan.Runs); {
		runs := leading(j.plan.Runs[at:], func(run fairlead.Run) bool { return run.Kind == j.plan.Runs[at].Kind })
		var err error
		switch runs[0].Kind {
		case fairlead.RunKindScript:
			runs = runs[:1]
			err = j.runScripts(ctx, j.started(at), runs[0])
		case fairlead.RunKindManual:
			err = j.leaveToPerson(ctx, at, runs)
		case fairlead.RunKindStep:
			err = j.runSteps(ctx, at, runs)
			if wait := slices.IndexFunc(runs, j.isWait); err == nil && wait >= 0 {
				step := j.step(runs[wait])
				return &step, nil
			}
		}
		if err != nil {
			return nil, err
		}
		at += len(runs)
	}
	return nil, nil
}

// started reports that a run starts, and gives the event on which its later ones are built.
func (j *job) started(at int) Event {
	event := j.eventOf(at)
	event.Kind, event.Hosts = RunStarted, j.plan.Runs[at].Hosts
	j.report(event)
	return j.eventOf(at)
}

func (j *job) eventOf(at int) Event {
	return Event{Run: at + 1, Runs: len(j.plan.Runs), Name: nameOf(j.plan.Runs[at])}
}

func nameOf(run fairlead.Run) string {
	return cmp.Or(string(run.Phase), run.Step, string(run.Task))
}

// leading gives the runs up to the first that is not alike.
func leading(runs []fairlead.Run, isAlike func(fairlead.Run) bool) []fairlead.Run {
	if end := slices.IndexFunc(runs, func(run fairlead.Run) bool { return !isAlike(run) }); end >= 0 {
		return runs[:end]
	}
	return runs
}
