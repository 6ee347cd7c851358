package runner

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	leaseTime      = 60 * time.Second
	renewEvery     = 15 * time.Second
	askEvery       = 2 * time.Second
	releaseTimeout = 10 * time.Second
)

// Busy means that another runner is at work on the cluster.
type Busy struct {
	Host, Owner string
}

func (e *Busy) Error() string {
	return fmt.Sprintf("another apply is at work on this cluster: %s has the lease on %s", e.Owner, e.Host)
}

// A lease keeps other runners off the cluster. It is taken on every server, in the order of their names, so two runners
// meet even if their inputs have only one server in common.
type lease struct {
	job   *job
	stop  context.CancelCauseFunc
	owner string

	guard    sync.Mutex
	held     []string
	quit     chan struct{}
	renewing sync.WaitGroup
}

// take does nothing the second time, or for a dry run.
func (l *lease) take(ctx context.Context) error {
	if l.quit != nil || l.job.change.DryRun {
		return nil
	}
	l.owner, l.quit = strings.Join(strings.Fields(cmp.Or(l.job.Owner, rand.Text())), "-"), make(chan struct{})
	l.renewing.Go(func() { l.keep(ctx) })
	for _, login := range l.job.survey.Logins {
		if !login.IsServer {
			continue
		}
		if err := l.takeOn(ctx, login.Host); err != nil {
			return err
		}
		l.guard.Lock()
		l.held = append(l.held, login.Host)
		l.guard.Unlock()
	}
	return nil
}

// takeOn waits for as long as a dead runner's lease can last.
func (l *lease) takeOn(ctx context.Context, host string) error {
	ended := ""
	for waited := time.Duration(0); ; {
		holder, err := l.ask(ctx, host, leaseTime, ended)
		switch {
		case err != nil || holder == "":
			return err
		case holder != ended && l.job.HasEnded != nil && l.job.HasEnded(holder):
			ended = holder
			continue
		case waited > leaseTime:
			return &Busy{host, holder}
		case waited == 0:
			l.job.report(Event{Kind: Waiting, Host: host, Text: "another apply, by " + holder})
		}
		if err := l.job.sleep(ctx, askEvery); err != nil {
			return err
		}
		waited += askEvery
	}
}

// ask sets the lease's time on one host, unless another has it. Then it gives that one's name.
func (l *lease) ask(ctx context.Context, host string, duration time.Duration, ended string) (string, error) {
	var printed bytes.Buffer
	arguments := []string{l.owner, strconv.Itoa(int(duration.Seconds())), ended}
	result, err := l.job.run(ctx, host, l.job.survey.LeaseScript, arguments, &printed, nil)
	if err != nil || result.status == 0 {
		return "", err
	}
	if _, holder, isNamed := strings.Cut(printed.String(), "fairlead-lease "); isNamed && result.status == 1 {
		return strings.TrimSpace(strings.Map(printable, holder)), nil
	}
	return "", result.failure()
}

func (l *lease) hosts() []string {
	l.guard.Lock()
	defer l.guard.Unlock()
	return slices.Clone(l.held)
}

// keep stops the job if another runner has taken over, or could have. One server that still has the lease is enough.
func (l *lease) keep(ctx context.Context) {
	for renewed := time.Now(); ; {
		select {
		case <-l.quit:
			return
		case <-time.After(renewEvery):
		}
		hosts, start, isKept := l.hosts(), time.Now(), atomic.Bool{}
		limited, cancel := context.WithTimeout(ctx, renewEvery)
		_ = onEach(hosts, readsAtOnce, func(host string) error {
			holder, err := l.ask(limited, host, leaseTime, "")
			if holder != "" {
				l.stop(&Busy{host, holder})
			} else if err == nil {
				isKept.Store(true)
			}
			return err
		})
		cancel()
		if isKept.Load() || len(hosts) == 0 {
			renewed = start
		} else if time.Since(renewed) > leaseTime-renewEvery {
			l.stop(fmt.Errorf("no server has answered for %s, so another apply could start", time.Since(renewed).Round(time.Second)))
		}
	}
}

// release is only a courtesy: a lease that stays runs out.
func (l *lease) release(ctx context.Context) {
	if l.quit == nil {
		return
	}
	close(l.quit)
	l.renewing.Wait()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), releaseTimeout)
	defer cancel()
	_ = onEach(l.hosts(), readsAtOnce, func(host string) error {
		_, err := l.ask(ctx, host, 0, "")
		return err
	})
}
