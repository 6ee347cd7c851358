//go:build bench

package lab

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/client"
)

var quiet = flag.Duration("quiet", 2*time.Minute, "how long the quiet connections stay silent")

// Each fault lasts a minute once, and is then repeated briefly, to catch the health checks at other moments.
var windows = []time.Duration{time.Minute, 8 * time.Second, 8 * time.Second, 8 * time.Second, 8 * time.Second}

const vipTrials = 5

type measurement func(*testing.T, *frontedCluster, *table)

// TestFigures prints the tables of docs/failover.md, and fails if haproxy or keepalived misses a target.
func TestFigures(t *testing.T) {
	measure(t, map[string][]measurement{
		"first":  {measureKilled, measureAllUnready, measureVIP},
		"second": {measureFrozen, measurePause, measureUnplugged, measureShuttingDown},
	})
}

func TestQuietConnections(t *testing.T) {
	measure(t, map[string][]measurement{"quiet": {measureQuiet}})
}

// measure gives each series a cluster of its own, and runs them side by side once all have started.
func measure(t *testing.T, series map[string][]measurement) {
	clusters := map[string]*frontedCluster{}
	for name := range series {
		clusters[name] = newFrontedCluster(t, ipv4)
	}
	figures := &table{t: t, rows: map[string]map[string]string{}}
	before := loadAverage()
	var running sync.WaitGroup
	for name, measurements := range series {
		running.Go(func() {
			t.Run(name, func(t *testing.T) {
				for _, m := range measurements {
					m(t, clusters[name], figures)
				}
			})
		})
	}
	running.Wait()
	fmt.Printf("\n%s\nLoad average (1, 5, 15 minutes): %s before, %s after\n\n", figures, before, loadAverage())
}

// A trial is what one front saw of one fault.
type trial struct {
	start time.Time
	// caused is when the fault had wholly taken hold.
	caused   time.Time
	window   time.Duration
	requests client.Results
	// One watch on each server, open since before the fault, and how long into the fault each was cut.
	watches  []*client.Watch
	released map[client.Server]time.Duration
}

// try causes a fault once for each window, under traffic, and gives the trials of each balancer.
func (c *frontedCluster) try(t *testing.T, windows []time.Duration, cause, mend func()) map[string][]trial {
	trials := map[string][]trial{}
	for _, window := range windows {
		current := make([]trial, len(c.fronts))
		traffic := make([]*client.Traffic, len(c.fronts))
		for i, f := range c.fronts {
			for _, server := range c.servers {
				current[i].watches = append(current[i].watches, f.watchOn(t, server))
			}
			traffic[i] = f.startTraffic(t)
		}
		settle()
		start := time.Now()
		cause()
		caused := time.Now()
		time.Sleep(window)
		var stopping sync.WaitGroup
		for i := range current {
			current[i].caused = caused
			stopping.Go(func() { current[i].finish(start, window, traffic[i]) })
		}
		stopping.Wait()
		for i, f := range c.fronts {
			trials[f.balancer] = append(trials[f.balancer], current[i])
		}
		mend()
	}
	return trials
}

func (r *trial) finish(start time.Time, window time.Duration, traffic *client.Traffic) {
	r.start, r.window, r.released = start, window, map[client.Server]time.Duration{}
	for _, watch := range r.watches {
		if at, ended := watch.Ended(); ended {
			r.released[watch.Server] = at.Sub(start)
		}
	}
	// Requests that were under way when the fault came count too.
	r.requests = traffic.Stop().Where(func(result client.Result) bool { return result.End.After(start) })
	for _, watch := range r.watches {
		watch.Close()
	}
}

// settle lets the checks recover from the last fault, and leaves the next one at a random point between two checks.
func settle() { time.Sleep(3*time.Second + rand.N(2*time.Second)) }

func (c *frontedCluster) restartLast() {
	last := c.servers[2]
	last.Kill()
	last.Start()
	last.WaitUntilReady()
}

func measureKilled(t *testing.T, c *frontedCluster, figures *table) {
	for balancer, trials := range c.try(t, windows, func() { c.servers[2].Kill() }, c.restartLast) {
		failed, all := countFailures(trials)
		// The kernel still accepts connections for a server whose memory it is freeing, and they die with it. They have
		// carried data by then, so no balancer that passes TLS through can try them elsewhere.
		late := 0
		var dying []time.Duration
		for _, r := range trials {
			late += len(r.requests.Failed().Where(func(result client.Result) bool { return result.Start.After(r.caused) }))
			dying = append(dying, r.caused.Sub(r.start))
		}
		figures.set("killed: failed requests, once the process is gone", balancer, fmt.Sprintf("%d of %d", late, all), late == 0)
		figures.set("killed: failed requests, while it dies", balancer,
			fmt.Sprintf("%d in %d kills of up to %d ms", failed-late, len(trials), slices.Max(dying).Milliseconds()), true)
	}
}

func measureFrozen(t *testing.T, c *frontedCluster, figures *table) {
	victim := c.servers[2]
	trials := c.try(t, windows, func() { victim.Signal(syscall.SIGSTOP) }, func() { victim.Signal(syscall.SIGCONT) })
	reportRelease(figures, "frozen", victim.ID, trials)
}

func measureUnplugged(t *testing.T, c *frontedCluster, figures *table) {
	victim := c.servers[2]
	reportRelease(figures, "host cut off", victim.ID, c.try(t, windows[1:4], victim.Host.Unplug, victim.Host.Plug))
}

func reportRelease(figures *table, fault string, victim client.Server, all map[string][]trial) {
	for balancer, trials := range all {
		var times []time.Duration
		for _, r := range trials {
			if after, released := r.released[victim]; released {
				times = append(times, after)
			}
		}
		row := fault + ": time until its clients are released"
		if len(times) == len(trials) {
			figures.set(row, balancer, span(times), slices.Max(times) <= 4*time.Second)
		} else {
			figures.set(row, balancer, fmt.Sprintf("released in %d of %d trials", len(times), len(trials)), false)
		}
		failed, requests := countFailures(trials)
		figures.set(fault+": failed requests", balancer, fmt.Sprintf("%d of %d", failed, requests), true)
	}
}

func measurePause(t *testing.T, c *frontedCluster, figures *table) {
	victim := c.servers[2]
	pause := func() {
		victim.Signal(syscall.SIGSTOP)
		time.Sleep(3 * time.Second)
		victim.Signal(syscall.SIGCONT)
	}
	reportUnharmed(figures, "paused for 3 s", c.try(t, slices.Repeat([]time.Duration{2 * time.Second}, 5), pause, func() {}))
}

func measureAllUnready(t *testing.T, c *frontedCluster, figures *table) {
	trials := c.try(t, windows[:1], func() { c.Etcd.Signal(syscall.SIGSTOP) }, func() {
		for _, server := range c.servers {
			if server.Ready() == nil {
				t.Errorf("%s was ready without etcd", server.Host.Name)
			}
		}
		c.Etcd.Signal(syscall.SIGCONT)
	})
	reportUnharmed(figures, "all unready", trials)
}

func reportUnharmed(figures *table, fault string, all map[string][]trial) {
	for balancer, trials := range all {
		cut, watches := 0, 0
		for _, r := range trials {
			cut, watches = cut+len(r.released), watches+len(r.watches)
		}
		failed, requests := countFailures(trials)
		figures.set(fault+": watches cut", balancer, fmt.Sprintf("%d of %d", cut, watches), cut == 0)
		figures.set(fault+": failed requests", balancer, fmt.Sprintf("%d of %d", failed, requests), failed == 0)
	}
}

func measureShuttingDown(t *testing.T, c *frontedCluster, figures *table) {
	victim := c.servers[2]
	all := c.try(t, windows, func() { victim.Signal(syscall.SIGTERM) }, c.restartLast)
	for balancer, trials := range all {
		var times []time.Duration
		for _, r := range trials {
			var last time.Duration
			for _, result := range r.requests.ServedBy(victim.ID) {
				last = max(last, result.Start.Sub(r.start))
			}
			times = append(times, last)
		}
		text := span(times)
		if times[0] > trials[0].window-time.Second {
			text = fmt.Sprintf("all %.0f s", trials[0].window.Seconds())
		}
		figures.set("shutting down: time it still gets new connections", balancer, text, slices.Max(times) <= 3*time.Second)
	}
	reportUnharmed(figures, "shutting down", all)
}

func measureQuiet(t *testing.T, c *frontedCluster, figures *table) {
	var watches []*client.Watch
	for _, f := range c.fronts {
		watches = append(watches, f.watchOn(t, c.servers[0]))
	}
	time.Sleep(*quiet)
	c.servers[0].CreateService("after-the-silence")
	time.Sleep(5 * time.Second)
	for i, f := range c.fronts {
		kept := watches[i].Saw("after-the-silence")
		figures.set(fmt.Sprint("a connection that is quiet for ", *quiet), f.balancer, map[bool]string{true: "kept", false: "cut"}[kept], kept)
	}
}

func measureVIP(t *testing.T, c *frontedCluster, figures *table) {
	haproxy := func(signal syscall.Signal) func(*holder) {
		return func(n *holder) { n.haproxy.SignalAll(signal) }
	}
	for _, fault := range []struct {
		name        string
		cause, mend func(*holder)
		target      time.Duration
	}{
		{"holder cut off", (*holder).Unplug, (*holder).Plug, 2 * time.Second},
		{"holder's haproxy killed", haproxy(syscall.SIGKILL), func(n *holder) { n.startHaproxy(t) }, 5 * time.Second},
		{"holder's haproxy frozen", haproxy(syscall.SIGSTOP), haproxy(syscall.SIGCONT), time.Minute},
		{"holder's keepalived stopped", func(n *holder) { n.keepalived.Stop(syscall.SIGTERM, time.Minute) }, func(n *holder) { n.startKeepalived(t) }, 5 * time.Second},
	} {
		var times []time.Duration
		for range vipTrials {
			settle()
			holder := waitForOneHolder(t, ipv4.vip(), c.holders)
			traffic := c.vipFront.startTraffic(t)
			start := time.Now()
			fault.cause(holder)
			caused := time.Now()
			c.waitForMove(t, holder)
			answers := traffic.Stop().Where(func(r client.Result) bool { return r.Err == nil && r.Start.After(caused) })
			times = append(times, slices.MinFunc(answers, func(a, b client.Result) int { return a.End.Compare(b.End) }).End.Sub(start))
			fault.mend(holder)
		}
		figures.set("VIP, "+fault.name+": time until it answers again", "keepalived", span(times), slices.Max(times) <= fault.target)
	}
}

func countFailures(trials []trial) (failed, all int) {
	for _, r := range trials {
		failed, all = failed+len(r.requests.Failed()), all+len(r.requests)
	}
	return failed, all
}

func span(times []time.Duration) string {
	return fmt.Sprintf("%.1f to %.1f s", slices.Min(times).Seconds(), slices.Max(times).Seconds())
}

func loadAverage() string {
	text, _ := os.ReadFile("/proc/loadavg")
	return strings.Join(strings.Fields(string(text))[:3], " ")
}
