package runner

import (
	"errors"
	"fmt"
	"strings"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

// A Result tells how far a runner got. There is one with an error too.
type Result struct {
	// Changed tells whether there was anything to do.
	Changed bool
	// Plan is the last one, or nil if it did not come to that. Its scripts and artifacts may hold passwords.
	Plan *fairlead.Response
	// Hosts has each host that was to be reached.
	Hosts map[string]HostState
}

// A HostState is what has become of a host.
type HostState string

// The states of a host.
const (
	// Untouched means that nothing has changed there.
	Untouched HostState = "untouched"
	// Done means that all of its scripts have run.
	Done HostState = "done"
	// PartlyDone means that it has changed, and has more to do.
	PartlyDone HostState = "partly-done"
	// RolledBack means that its script failed, and that its files are as they were.
	RolledBack HostState = "rolled-back"
	// Unknown means that the connection ended while its script ran. The script goes on by itself.
	Unknown HostState = "unknown"
)

// ErrDeclined means that Approve said no.
var ErrDeclined = errors.New("the plan was declined, and nothing was changed")

// Invalid means that the engine found an error in the input, or in what the hosts have.
type Invalid struct {
	Response *fairlead.Response
}

func (e *Invalid) Error() string {
	var lines []string
	for _, finding := range e.Response.Diagnostics {
		if finding.Severity == fairlead.SeverityError {
			lines = append(lines, finding.String())
		}
	}
	return strings.Join(lines, "\n")
}

// Paused means that the runner has stopped for tasks that are not its own. Do them, and apply again.
type Paused struct {
	Tasks []fairlead.Run
}

func (e *Paused) Error() string {
	return fmt.Sprintf("stopped for the task %s", e.Tasks[0].Task)
}

// A HostError is a failure on one host.
type HostError struct {
	Host string
	// Unreachable tells that the failure is the connection's.
	Unreachable bool
	Err         error
}

func (e *HostError) Error() string { return e.Host + ": " + e.Err.Error() }
func (e *HostError) Unwrap() error { return e.Err }
