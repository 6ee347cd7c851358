package runner

import (
	"context"
	"slices"
	"strings"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

// statusWaiting is that of a script which has stopped for a duty. It names the duty's step.
const statusWaiting = 3

func awaitedDuty(run fairlead.Run, result outcome) (fairlead.Duty, bool) {
	for _, duty := range run.Duties {
		namesIt := func(line string) bool { return strings.HasPrefix(line, duty.Step+": ") }
		if result.status == statusWaiting && slices.ContainsFunc(result.lines, namesIt) {
			return duty, true
		}
	}
	return fairlead.Duty{}, false
}

// leaveDuty hands one host's duty over as a task. The hosts of a batch take turns.
func (j *job) leaveDuty(ctx context.Context, host string, duty fairlead.Duty) error {
	duty.Hosts = []string{host}
	tasks := []fairlead.Run{{
		Kind: fairlead.RunKindManual, Task: duty.Task, Hosts: duty.Hosts, When: fairlead.WhenAlways, Why: duty.Why,
		Duties: []fairlead.Duty{duty},
	}}
	if j.Pause == nil {
		return &Paused{tasks}
	}
	j.pausing.Lock()
	defer j.pausing.Unlock()
	return j.Pause(ctx, tasks)
}
