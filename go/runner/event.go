package runner

import (
	"time"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

// An Event is one thing that has happened. Its JSON holds no password.
type Event struct {
	Time time.Time `json:"time"`
	Kind EventKind `json:"event"`
	// Run counts from 1 to Runs.
	Run  int `json:"run,omitzero"`
	Runs int `json:"runs,omitzero"`
	// Name is the run's phase, step or task.
	Name  string   `json:"name,omitzero"`
	Host  string   `json:"host,omitzero"`
	Hosts []string `json:"hosts,omitzero"`
	Text  string   `json:"text,omitzero"`
	// Changed tells, of a plan, whether there is anything to do; and of a host or a step, whether it changed.
	Changed bool `json:"changed,omitzero"`
	// Plan comes with [Planned].
	Plan *fairlead.Response `json:"-"`
}

// An EventKind says what an event is.
type EventKind string

// The kinds of events.
const (
	// Waiting has in Text what for: another runner, or a provider.
	Waiting EventKind = "waiting"
	// Surveying and Checking come before those Hosts are read, and before their scripts' checks run.
	Surveying EventKind = "surveying"
	Checking  EventKind = "checking"
	// Drifted has in Text something that a check has found to do on the Host, or for the step Name.
	Drifted EventKind = "drifted"
	Planned EventKind = "planned"

	RunStarted  EventKind = "run-started"
	HostStarted EventKind = "host-started"
	// Printed has a line of a script's output in Text.
	Printed      EventKind = "printed"
	HostFinished EventKind = "host-finished"
	HostFailed   EventKind = "host-failed"
	StepFinished EventKind = "step-finished"
	// Advised has in Text a task that is left to a person, and that nothing in the plan waits for.
	Advised EventKind = "advised"
)

func (j *job) report(event Event) {
	if j.Report == nil {
		return
	}
	j.reporting.Lock()
	defer j.reporting.Unlock()
	event.Time = time.Now()
	j.Report(event)
}
