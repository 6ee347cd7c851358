package progress

import (
	"encoding/json"
	"errors"
	"io"
	"time"

	fairlead "github.com/fairlead-lb/fairlead/go"
	"github.com/fairlead-lb/fairlead/go/runner"
)

// JSON prints an object a line. What a person must read before answering goes to errs as text.
func JSON(out, errs io.Writer) View {
	return events{json.NewEncoder(out), &plain{out: errs, errs: errs}}
}

type events struct {
	encoder   *json.Encoder
	forPerson *plain
}

// A line has those parts of a plan that hold no password.
type line struct {
	runner.Event
	Diagnostics   []fairlead.Diagnostic       `json:"diagnostics,omitzero"`
	Changes       []fairlead.Change           `json:"changes,omitzero"`
	Restarts      []fairlead.Restart          `json:"restarts,omitzero"`
	Interruptions []fairlead.Interruption     `json:"interruptions,omitzero"`
	Plan          []fairlead.Run              `json:"plan,omitzero"`
	Tasks         []fairlead.Run              `json:"tasks,omitzero"`
	States        map[string]runner.HostState `json:"states,omitzero"`
	Unreachable   []string                    `json:"unreachable,omitzero"`
}

func (e events) Event(event runner.Event) {
	next := line{Event: event}
	if plan := event.Plan; plan != nil {
		next.Diagnostics = plan.Diagnostics
		if event.Changed {
			next.Changes, next.Restarts, next.Interruptions, next.Plan = plan.Changes, plan.Restarts, plan.Interruptions, plan.Runs
		}
		e.forPerson.Event(event)
	}
	_ = e.encoder.Encode(next)
}

func (e events) Tasks(tasks []fairlead.Run) {
	_ = e.encoder.Encode(line{Event: runner.Event{Time: time.Now(), Kind: runner.Waiting, Text: "a person"}, Tasks: tasks})
	e.forPerson.Tasks(tasks)
}

func (e events) End(result *runner.Result, isDryRun bool, err error) {
	last := line{Event: runner.Event{Time: time.Now(), Kind: "finished", Changed: result.Changed}, States: result.Hosts}
	paused, invalid := new(runner.Paused), new(runner.Invalid)
	switch {
	case errors.As(err, &paused):
		last.Kind, last.Tasks = "paused", paused.Tasks
	case errors.As(err, &invalid):
		last.Kind, last.Text, last.Diagnostics = "failed", err.Error(), invalid.Response.Diagnostics
	case err != nil:
		last.Kind, last.Text, last.Unreachable = "failed", err.Error(), unreachable(err)
	}
	_ = e.encoder.Encode(last)
	if err != nil {
		e.forPerson.End(result, isDryRun, err)
	}
}
