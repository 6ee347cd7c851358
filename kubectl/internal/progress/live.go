package progress

import (
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/term"

	fairlead "github.com/fairlead-lb/fairlead/go"
	"github.com/fairlead-lb/fairlead/go/runner"
)

const hostsShown = 8

// Live keeps a few lines at the bottom of the terminal up to date: how far the run is, and what each busy host is at.
// What stays above them is a line for each run.
func Live(terminal *os.File, errs io.Writer) View {
	l := &live{plain: plain{out: terminal, errs: errs}, terminal: terminal, busy: map[string]string{}, ended: make(chan struct{})}
	go func() {
		for ticks := time.Tick(time.Second); ; {
			select {
			case <-l.ended:
				return
			case <-ticks:
				l.redraw(func() {})
			}
		}
	}()
	return l
}

type live struct {
	plain
	terminal *os.File
	ended    chan struct{}

	screen   sync.Mutex
	run      runner.Event
	finished int
	// busy has the last line of each host that is at work.
	busy  map[string]string
	drawn int
}

func (l *live) Event(event runner.Event) {
	l.redraw(func() {
		switch event.Kind {
		case runner.RunStarted:
			l.run, l.finished = event, 0
		case runner.HostStarted, runner.Printed:
			l.busy[event.Host] = event.Text
		case runner.HostFailed:
			delete(l.busy, event.Host)
			l.say("[%d/%d] %s failed on %s", event.Run, event.Runs, event.Name, event.Host)
		case runner.HostFinished, runner.StepFinished:
			delete(l.busy, event.Host)
			if l.finished++; l.finished >= len(l.run.Hosts) || event.Kind == runner.StepFinished {
				l.say("[%d/%d] %s: done in %s", event.Run, event.Runs, on(event.Name, l.run.Hosts), l.elapsed())
			}
		default:
			l.plain.Event(event)
		}
	})
}

func (l *live) Tasks(tasks []fairlead.Run) {
	l.redraw(func() { l.plain.Tasks(tasks) })
}

func (l *live) End(result *runner.Result, isDryRun bool, err error) {
	close(l.ended)
	l.redraw(func() {
		clear(l.busy)
		l.plain.End(result, isDryRun, err)
	})
}

func (l *live) elapsed() time.Duration {
	return time.Since(l.run.Time).Round(time.Second)
}

// redraw draws nothing while no script runs, so that a question, or ssh's own, stays readable.
func (l *live) redraw(update func()) {
	l.screen.Lock()
	defer l.screen.Unlock()
	if l.drawn > 0 {
		fmt.Fprintf(l.terminal, "\x1b[%dF\x1b[J", l.drawn)
	}
	update()
	var lines []string
	if len(l.busy) > 0 {
		run := l.run
		lines = append(lines, fmt.Sprintf("[%d/%d] %s: %d of %s done, %s", run.Run, run.Runs, run.Name, l.finished, countHosts(run.Hosts), l.elapsed()))
	}
	for _, host := range slices.Sorted(maps.Keys(l.busy))[:min(len(l.busy), hostsShown)] {
		lines = append(lines, "  "+host+"  "+l.busy[host])
	}
	// A line that wrapped would put the count of lines out.
	width, _, err := term.GetSize(int(l.terminal.Fd()))
	if err != nil || width < 2 {
		width = 80
	}
	for _, line := range lines {
		fmt.Fprintf(l.terminal, "%.*s\n", width-1, line)
	}
	l.drawn = len(lines)
}
