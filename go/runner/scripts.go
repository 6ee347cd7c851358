package runner

import (
	"context"
	"maps"
	"slices"
	"strings"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

// What a script says before it puts files back, and where it keeps its own records.
const (
	rollingBack = "rolling back"
	recordsDir  = "/var/lib/fairlead/"
)

// runScripts lets a batch in which a host fails come to its end, and starts no other.
func (j *job) runScripts(ctx context.Context, event Event, run fairlead.Run) error {
	for _, batch := range j.Batch.split(run) {
		if err := onEach(batch, len(batch), func(host string) error { return j.runScript(ctx, event, run, host) }); err != nil {
			return err
		}
	}
	return nil
}

func (j *job) runScript(ctx context.Context, event Event, run fairlead.Run, host string) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	tell := func(kind EventKind, text string, changed bool) {
		event.Kind, event.Host, event.Text, event.Changed = kind, host, text, changed
		j.report(event)
	}
	tell(HostStarted, "", false)
	start := func() (outcome, error) {
		return j.run(ctx, host, j.scripts[host], j.arguments(run.Arguments...), nil, func(line string) { tell(Printed, line, false) })
	}
	result, err := start()
	var asked []string
	for ; err == nil; result, err = start() {
		duty, isWaiting := awaitedDuty(run, result)
		if !isWaiting || slices.Contains(asked, duty.Step) {
			break
		}
		asked = append(asked, duty.Step)
		j.setState(host, PartlyDone)
		if err := j.leaveDuty(ctx, host, duty); err != nil {
			return err
		}
	}
	if err != nil {
		j.setState(host, Unknown)
		tell(HostFailed, string(Unknown), false)
		return err
	}
	if result.status != 0 {
		state := j.stateAfterFailure(ctx, result)
		j.setState(host, state)
		tell(HostFailed, string(state), state == PartlyDone)
		return result.failure()
	}

	// A script announces each change, and ends with one line of its own.
	changed := len(result.lines) > 1 || len(asked) > 0
	j.progress.Lock()
	j.runsLeft[host]--
	if j.runsLeft[host] == 0 {
		j.result.Hosts[host] = Done
	} else if changed {
		j.result.Hosts[host] = PartlyDone
	}
	j.progress.Unlock()
	tell(HostFinished, "", changed)
	return nil
}

func (j *job) setState(host string, state HostState) {
	j.progress.Lock()
	defer j.progress.Unlock()
	j.result.Hosts[host] = state
}

// stateAfterFailure looks at the host again, since only its files tell whether all came back.
func (j *job) stateAfterFailure(ctx context.Context, result outcome) HostState {
	if j.survey.Script == "" {
		return Unknown
	}
	now, err := j.surveyOne(ctx, result.host)
	switch {
	case err != nil:
		return Unknown
	case !maps.Equal(withoutRecords(now.files), withoutRecords(j.observed.Files[result.host])):
		return PartlyDone
	case slices.Contains(result.lines, rollingBack):
		return RolledBack
	}
	j.progress.Lock()
	defer j.progress.Unlock()
	return j.result.Hosts[result.host]
}

func withoutRecords(files map[string]string) map[string]string {
	files = maps.Clone(files)
	maps.DeleteFunc(files, func(path, _ string) bool { return strings.HasPrefix(path, recordsDir) })
	return files
}
