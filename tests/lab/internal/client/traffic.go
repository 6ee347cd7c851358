package client

import (
	"slices"
	"sync"
	"time"
)

// A Result is the outcome of one request.
type Result struct {
	Start, End time.Time
	Server     Server
	Err        error
}

// Traffic makes requests at a steady rate, however long the earlier ones take. Goroutines may share it.
type Traffic struct {
	stop     func()
	requests sync.WaitGroup

	mu      sync.Mutex
	results []Result
}

// StartTraffic calls request once in each interval, until Stop.
func StartTraffic(interval time.Duration, request func() (Server, error)) *Traffic {
	stopped := make(chan struct{})
	t := &Traffic{stop: sync.OnceFunc(func() { close(stopped) })}
	t.requests.Go(func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for {
			select {
			case <-stopped:
				return
			case <-ticker.C:
				t.requests.Go(func() { t.record(request) })
			}
		}
	})
	return t
}

func (t *Traffic) record(request func() (Server, error)) {
	start := time.Now()
	server, err := request()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.results = append(t.results, Result{start, time.Now(), server, err})
}

// Since gives the finished requests that started at or after a moment, in the order of their start.
func (t *Traffic) Since(moment time.Time) Results {
	t.mu.Lock()
	defer t.mu.Unlock()
	results := Results(t.results).Where(func(r Result) bool { return !r.Start.Before(moment) })
	slices.SortFunc(results, func(a, b Result) int { return a.Start.Compare(b.Start) })
	return results
}

// Stop waits for the requests that are under way, and gives all results.
func (t *Traffic) Stop() Results {
	t.stop()
	t.requests.Wait()
	return t.Since(time.Time{})
}

// Results are in the order in which the requests started.
type Results []Result

// Where keeps the results that pass a test.
func (rs Results) Where(keep func(Result) bool) Results {
	return slices.DeleteFunc(slices.Clone(rs), func(r Result) bool { return !keep(r) })
}

// Failed keeps the requests that failed.
func (rs Results) Failed() Results { return rs.Where(func(r Result) bool { return r.Err != nil }) }

// ServedBy keeps the requests that reached a server.
func (rs Results) ServedBy(server Server) Results {
	return rs.Where(func(r Result) bool { return r.Server == server })
}

// LongestGap is the longest time between two successful answers.
func (rs Results) LongestGap() time.Duration {
	answers := rs.Where(func(r Result) bool { return r.Err == nil })
	slices.SortFunc(answers, func(a, b Result) int { return a.End.Compare(b.End) })
	var longest time.Duration
	for i := 1; i < len(answers); i++ {
		longest = max(longest, answers[i].End.Sub(answers[i-1].End))
	}
	return longest
}
