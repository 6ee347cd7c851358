package runner

import (
	"context"
	"errors"
	"slices"
	"strings"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

// leaveToPerson hands neighbouring manual runs over together, since one may print what the next needs.
func (j *job) leaveToPerson(ctx context.Context, at int, runs []fairlead.Run) error {
	var tasks []fairlead.Run
	for i, run := range runs {
		switch {
		case slices.Contains(j.change.Done, run.Task):
		case run.Advice:
			event := j.eventOf(at + i)
			event.Kind, event.Hosts, event.Text = Advised, run.Hosts, strings.TrimSpace(run.Why+"\n"+run.Command)
			j.report(event)
		default:
			tasks = append(tasks, run)
		}
	}
	if len(tasks) > 0 {
		if j.Pause == nil {
			return &Paused{tasks}
		}
		if err := j.Pause(ctx, tasks); err != nil {
			return err
		}
	}
	return j.requireJoined(ctx, runs)
}

// requireJoined does not take a person's word that hosts have joined: the rest of the plan was proved on that.
func (j *job) requireJoined(ctx context.Context, runs []fairlead.Run) error {
	if j.survey == nil || j.survey.Script == "" {
		return nil
	}
	var errs []error
	for _, run := range runs {
		if run.When != fairlead.WhenNotJoined {
			continue
		}
		errs = append(errs, onEach(run.Hosts, readsAtOnce, func(host string) error {
			report, err := j.surveyOne(ctx, host)
			if _, hasJoined := report.files[run.JoinedFile]; err == nil && !hasJoined {
				return &HostError{Host: host, Err: errors.New("it has not joined the cluster: " + run.JoinedFile + " is missing")}
			}
			return err
		}))
	}
	return errors.Join(errs...)
}
