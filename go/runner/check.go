package runner

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

// check runs all that can fail before a change, and tells whether there is anything to do.
func (j *job) check(ctx context.Context) (bool, error) {
	if err := j.preflight(ctx); err != nil {
		return false, err
	}
	if j.plan.Changed {
		return true, nil
	}
	return j.findWork(ctx)
}

// preflight has each host test what its first phase needs. One that must first join or be reset cannot tell yet.
func (j *job) preflight(ctx context.Context) error {
	phases, isSeen := map[string]fairlead.Phase{}, map[string]bool{}
	cycles := []fairlead.Task{fairlead.TaskInit, fairlead.TaskJoin, fairlead.TaskReset, fairlead.TaskMoveServer}
	for _, run := range j.plan.Runs {
		for _, host := range run.Hosts {
			if run.Kind == fairlead.RunKindScript && !isSeen[host] {
				phases[host] = run.Phase
			}
			isSeen[host] = isSeen[host] || run.Kind == fairlead.RunKindScript || slices.Contains(cycles, run.Task)
		}
	}
	hosts := slices.Sorted(maps.Keys(phases))
	if len(hosts) > 0 {
		j.report(Event{Kind: Checking, Hosts: hosts})
	}
	return onEach(hosts, readsAtOnce, func(host string) error {
		result, err := j.run(ctx, host, j.scripts[host], j.arguments("--preflight", string(phases[host])), nil, nil)
		if err == nil && result.status != 0 {
			return result.failure()
		}
		return err
	})
}

// findWork asks for what no file shows, such as a service that has stopped. It ends with the first phase that has work,
// since a later one expects that to be done.
func (j *job) findWork(ctx context.Context) (bool, error) {
	var hasWork atomic.Bool
	for runs := j.plan.Runs; len(runs) > 0 && !hasWork.Load(); {
		first := runs[0]
		alike := leading(runs, func(run fairlead.Run) bool { return run.Kind == first.Kind && run.Phase == first.Phase })
		runs = runs[len(alike):]
		switch first.Kind {
		case fairlead.RunKindScript:
			if err := j.checkPhase(ctx, alike, &hasWork); err != nil {
				return false, err
			}
		case fairlead.RunKindStep:
			writes, err := j.prepareSteps(ctx, alike)
			if err != nil {
				return false, err
			}
			for i, write := range writes {
				if write != nil || j.isWait(alike[i]) {
					hasWork.Store(true)
					j.report(Event{Kind: Drifted, Name: alike[i].Step, Text: fmt.Sprintf("%s would run", alike[i].Step)})
				}
			}
		}
	}
	return hasWork.Load(), nil
}

func (j *job) checkPhase(ctx context.Context, runs []fairlead.Run, hasWork *atomic.Bool) error {
	var hosts []string
	for _, run := range runs {
		hosts = append(hosts, run.Hosts...)
	}
	slices.Sort(hosts)
	return onEach(slices.Compact(hosts), readsAtOnce, func(host string) error {
		result, err := j.run(ctx, host, j.scripts[host], j.arguments("--check", string(runs[0].Phase)), nil, nil)
		switch {
		case err != nil || result.status == 0:
			return err
		case result.status != 1:
			return result.failure()
		}
		hasWork.Store(true)
		for _, line := range result.lines {
			j.report(Event{Kind: Drifted, Host: host, Text: line})
		}
		return nil
	})
}

func (j *job) arguments(own ...string) []string {
	return slices.Concat(j.change.ScriptOptions, own)
}
