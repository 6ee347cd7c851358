package runner

import (
	"context"
	"fmt"
	"slices"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

// runSteps carries out neighbouring steps off the hosts. If one of them cannot succeed, none changes anything.
func (j *job) runSteps(ctx context.Context, at int, runs []fairlead.Run) error {
	writes, err := j.prepareSteps(ctx, runs)
	if err != nil {
		return err
	}
	for i, write := range writes {
		if j.isWait(runs[i]) {
			break
		}
		event := j.started(at + i)
		if write != nil {
			j.result.Changed = true
			if err := write(ctx); err != nil {
				return fmt.Errorf("%s: %w", runs[i].Step, err)
			}
		}
		event.Kind, event.Changed = StepFinished, write != nil
		j.report(event)
	}
	return nil
}

// prepareSteps gives each step's change, or nil. What comes after a wait is planned anew, and so is not prepared.
func (j *job) prepareSteps(ctx context.Context, runs []fairlead.Run) ([]func(context.Context) error, error) {
	writes := make([]func(context.Context) error, len(runs))
	for i, run := range leading(runs, func(run fairlead.Run) bool { return !j.isWait(run) }) {
		step := j.step(run)
		var err error
		if writes[i], err = j.executor(run).Prepare(ctx, step, j.plan.Artifact(step.Artifact)); err != nil {
			return nil, fmt.Errorf("%s: %w", step.ID, err)
		}
	}
	return writes, nil
}

func (j *job) executor(run fairlead.Run) Executor {
	switch run.Target {
	case fairlead.TargetManagementCluster:
		return j.Cluster
	case fairlead.TargetProvider:
		return j.Provider
	}
	return nil
}

func (j *job) step(run fairlead.Run) fairlead.Step {
	if at := slices.IndexFunc(j.plan.Plan, func(step fairlead.Step) bool { return step.ID == run.Step }); at >= 0 {
		return j.plan.Plan[at]
	}
	return fairlead.Step{ID: run.Step}
}

func (j *job) isWait(run fairlead.Run) bool {
	return run.Kind == fairlead.RunKindStep && j.step(run).For == fairlead.WaitForRenderAgain
}
