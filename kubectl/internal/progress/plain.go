// Package progress shows what `apply` does: as lines for a log, as a live view on a terminal, or as JSON.
package progress

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	fairlead "github.com/fairlead-lb/fairlead/go"
	"github.com/fairlead-lb/fairlead/go/runner"
)

// A View is used by one goroutine at a time.
type View interface {
	Event(runner.Event)
	// Tasks shows what a person is to do now.
	Tasks([]fairlead.Run)
	End(result *runner.Result, isDryRun bool, err error)
}

// Plain prints a line for each thing that happens.
func Plain(out, errs io.Writer) View {
	return &plain{out: out, errs: errs}
}

type plain struct {
	out, errs io.Writer
	// Advice is repeated at the end, where it is not lost among the scripts' lines.
	advice       []string
	hasReadHosts bool
}

func (p *plain) Event(event runner.Event) {
	switch event.Kind {
	case runner.Waiting:
		p.say("Waiting for %s.", event.Text)
	case runner.Surveying:
		p.hasReadHosts = true
		p.say("Reading %s.", countHosts(event.Hosts))
	case runner.Checking:
		p.say("Checking %s.", countHosts(event.Hosts))
	case runner.Drifted:
		p.say("%s", strings.TrimPrefix(event.Host+": "+event.Text, ": "))
	case runner.Planned:
		fmt.Fprint(p.errs, event.Plan.Output.Stderr)
		if !p.hasReadHosts && event.Plan.Installed != nil && len(event.Plan.Scripts) == 0 {
			p.say("No host was read, since this balancer is on none. To move the nodes over from another, add --from.")
		}
		if event.Changed {
			fmt.Fprint(p.out, "\n", event.Plan.Output.Stdout)
		}
	case runner.RunStarted:
		p.say("[%d/%d] %s", event.Run, event.Runs, on(event.Name, event.Hosts))
	case runner.Printed:
		p.say("  %s: %s", event.Host, event.Text)
	case runner.Advised:
		p.advice = append(p.advice, fmt.Sprintf("%s: %s", on(event.Name, event.Hosts), event.Text))
		p.say("[%d/%d] %s is left to you; see the end", event.Run, event.Runs, event.Name)
	}
}

func (p *plain) Tasks(tasks []fairlead.Run) {
	for _, task := range tasks {
		where := ""
		if len(task.Hosts) > 0 {
			where = ", as root on " + strings.Join(task.Hosts, ", ")
		}
		if len(task.Hosts) > 1 && task.MaxParallel == 1 {
			where += ", one at a time"
		}
		p.say("\nYours to do: %s%s\n%s", task.Task, where, task.Why)
		if task.Command != "" {
			p.say("\n    %s", strings.ReplaceAll(task.Command, "\n", "\n    "))
		}
	}
}

func (p *plain) End(result *runner.Result, isDryRun bool, err error) {
	for _, advice := range p.advice {
		p.say("\nLeft to you, if it is not done yet: %s", advice)
	}
	paused, invalid := new(runner.Paused), new(runner.Invalid)
	switch {
	case errors.As(err, &paused):
		p.Tasks(paused.Tasks)
		p.say("\nThen run the same command again%s.", doneFlags(paused.Tasks))
	case errors.As(err, &invalid) && invalid.Response.Output != nil:
		fmt.Fprint(p.errs, invalid.Response.Output.Stderr)
	case err != nil:
		p.complain(result, err)
	case !result.Changed:
		p.say("Nothing to do.")
	case isDryRun:
		p.say("\nThat was a dry run: nothing was changed.")
	case result.Plan.Endpoint != nil && result.Plan.Endpoint.URL != "":
		p.say("\nDone. The API is at %s.", result.Plan.Endpoint.URL)
	default:
		p.say("\nDone.")
	}
}

func (p *plain) complain(result *runner.Result, err error) {
	fmt.Fprintf(p.errs, "\nerror: %s\n", err)
	byState := hostsByState(result)
	isUntouched := len(byState[runner.Untouched]) == len(result.Hosts)
	if hosts := unreachable(err); len(hosts) > 0 && isUntouched {
		fmt.Fprintf(p.errs, "Cannot reach %s. To go on without a dead host, add --skip-host NAME.\n", strings.Join(hosts, ", "))
	}
	if !result.Changed || errors.Is(err, runner.ErrDeclined) {
		return
	}
	for _, state := range []runner.HostState{runner.Done, runner.PartlyDone, runner.RolledBack, runner.Unknown, runner.Untouched} {
		if hosts := byState[state]; len(hosts) > 0 {
			fmt.Fprintf(p.errs, "%s: %s\n", strings.ReplaceAll(string(state), "-", " "), strings.Join(hosts, ", "))
		}
	}
	if !isUntouched {
		fmt.Fprintln(p.errs, "Run the same command again to go on from here.")
	}
}

func (p *plain) say(format string, arguments ...any) {
	fmt.Fprintf(p.out, format+"\n", arguments...)
}

func hostsByState(result *runner.Result) map[runner.HostState][]string {
	byState := map[runner.HostState][]string{}
	for host, state := range result.Hosts {
		byState[state] = append(byState[state], host)
	}
	for _, hosts := range byState {
		slices.Sort(hosts)
	}
	return byState
}

func unreachable(err error) (hosts []string) {
	if several, isJoined := err.(interface{ Unwrap() []error }); isJoined {
		for _, err := range several.Unwrap() {
			hosts = append(hosts, unreachable(err)...)
		}
	} else if failure := new(runner.HostError); errors.As(err, &failure) && failure.Unreachable {
		hosts = append(hosts, failure.Host)
	}
	return hosts
}

// doneFlags names the tasks that the next run could not see to be done. Those are the ones with no command
// and no duty.
func doneFlags(tasks []fairlead.Run) string {
	var names []string
	for _, task := range tasks {
		if task.Command == "" && task.Duties == nil {
			names = append(names, string(task.Task))
		}
	}
	if len(names) == 0 {
		return ""
	}
	return ", with --done " + strings.Join(slices.Compact(names), ",")
}

func countHosts(hosts []string) string {
	if len(hosts) == 1 {
		return "1 host"
	}
	return fmt.Sprintf("%d hosts", len(hosts))
}

func on(name string, hosts []string) string {
	switch {
	case len(hosts) == 0:
		return name
	case len(hosts) > 5:
		return name + " on " + countHosts(hosts)
	}
	return name + " on " + strings.Join(hosts, ", ")
}
