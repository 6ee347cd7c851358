package digitalocean_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fairlead-lb/fairlead/executors/digitalocean"
	fairlead "github.com/fairlead-lb/fairlead/go"
	"github.com/fairlead-lb/fairlead/go/runner"
)

// update differs from the balancer of addOurs.
func update() runner.Change {
	return document(map[string]any{"healthCheck.interval": "5s"})
}

func times[T any](count int, items ...T) []T {
	return slices.Repeat(items, count)
}

func TestRetry_waitsAsLongAsA429Says(t *testing.T) {
	for what, c := range map[string]struct {
		limit mishap
		pause time.Duration
	}{
		"retry-after":      {burstLimit(29 * time.Second), 29 * time.Second},
		"ratelimit-reset":  {hourlyLimit(4 * time.Minute), 4 * time.Minute},
		"a reset now past": {hourlyLimit(-time.Minute), time.Second},
		"no header":        {tooMany, 10 * time.Second},
	} {
		f := start(t)
		f.addOurs()
		f.mishaps["GET"] = []mishap{nil, c.limit}
		f.settle(document(nil))
		f.want(what, f.elapsed, c.pause)
	}
}

func TestRetry_sendsAChangeAgainAfterA429(t *testing.T) {
	f := start(t)
	for _, method := range []string{"POST", "PUT", "DELETE"} {
		f.mishaps[method] = []mishap{burstLimit(time.Second)}
	}
	f.settle(document(nil), "POST", "POST")
	f.settle(document(map[string]any{"sizeUnit": 2}), "PUT", "PUT")
	f.settle(removal(document(nil)), "DELETE", "DELETE")
	f.want("balancers made and left", []int{f.created, len(f.balancers)}, []int{206, 205})
}

func TestRetry_outlastsABusyBalancer(t *testing.T) {
	f := start(t)
	// It is listed as active, and has work to do all the same.
	f.addOurs().coming = times(2, state{"active", assignedAddress})
	f.settle(update(), "PUT", "PUT", "PUT")
	f.want("interval", f.newest().HealthCheck.CheckIntervalSeconds, 5)
}

func TestRetry_isBounded(t *testing.T) {
	for _, c := range []struct {
		mishap mishap
		tries  int
		waited time.Duration
		phrase string
	}{
		{busy, 61, 10 * time.Minute, "previous actions (waited 10m0s"},
		{burstLimit(time.Minute), 11, 10 * time.Minute, "429"},
		{hourlyLimit(40 * time.Minute), 1, 0, "another 40m0s would pass the limit"},
		{serverError, 5, 15 * time.Second, "500"},
		{hangUp, 5, 15 * time.Second, "EOF"},
		{forbidden, 1, 0, "lacks a scope"},
	} {
		f := start(t)
		f.addOurs()
		f.mishaps["PUT"] = times(100, c.mishap)
		f.fail(c.phrase, update(), times(c.tries, "PUT")...)
		f.want(c.phrase, f.elapsed, c.waited)
	}
}

func TestRetry_endsWithItsContext(t *testing.T) {
	f := start(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	f.mishaps["GET"] = []mishap{burstLimit(time.Minute)}
	provider, err := digitalocean.New(token, digitalocean.WithBaseURL(f.url), digitalocean.WithSleep(func(ctx context.Context, _ time.Duration) error {
		cancel()
		return ctx.Err()
	}))
	if err == nil {
		err = provider.Observe(ctx, &fairlead.Observed{})
	}
	if !errors.Is(err, context.Canceled) {
		t.Errorf("want a cancellation, have %v", err)
	}
}

func TestRetry_takesALostDeleteAsDone(t *testing.T) {
	f := start(t)
	f.addOurs()
	f.mishaps["DELETE"] = []mishap{afterActing(serverError)}
	f.settle(removal(document(nil)), "DELETE", "DELETE")
	f.want("balancers", len(f.balancers), 205)
}

func TestErrors_holdNoSecret(t *testing.T) {
	f := start(t)
	f.mishaps["POST"] = times(2, echo)
	if err := f.fail("Bearer [token]", document(nil), "POST"); strings.Contains(err.Error(), token) {
		t.Errorf("the token is in %v", err)
	}
	change := document(map[string]any{"healthCheck": "{protocol: https, path: '/readyz?password=hunter2'}"})
	change.Input.Set["cluster.anonymousAuth"] = true
	if err := f.fail("is left out", change, "POST"); strings.Contains(err.Error(), "hunter2") {
		t.Errorf("the password is in %v", err)
	}
}
