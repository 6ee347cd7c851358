package fairlead_test

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	fairlead "github.com/fairlead-lb/fairlead/go"
	"github.com/fairlead-lb/fairlead/go/internal/sandbox"
)

// newInterim is what New starts by default, but the test says when it compiles.
func newInterim(t *testing.T, module []byte) (pool *sandbox.Pool, compile func() error) {
	t.Helper()
	pool, compile, err := sandbox.NewInterim(t.Context(), sandbox.Config{Module: module, MemoryLimit: 16 << 20, MaxInstances: 1})
	check(t, err)
	t.Cleanup(pool.Close)
	return pool, compile
}

// startCall returns once the call has the pool's only instance, and has not ended by itself.
func startCall(t *testing.T, ctx context.Context, pool *sandbox.Pool, request string) (await func() error) {
	t.Helper()
	result := make(chan error, 1)
	go func() {
		response, err := pool.Call(ctx, []byte(request))
		if err == nil && string(response) != fakeVersion {
			err = errors.New("the response is " + string(response))
		}
		result <- err
	}()
	for err := error(nil); !errors.Is(err, context.DeadlineExceeded); {
		brief, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		_, err = pool.Call(brief, []byte("{}"))
		cancel()
		if len(result) > 0 {
			t.Fatalf("the call ended before the module was compiled: %v", <-result)
		}
	}
	return func() error {
		select {
		case err := <-result:
			return err
		case <-time.After(time.Minute):
			return errors.New("the call did not return")
		}
	}
}

var needCompiling = map[string]string{
	"large": strings.Repeat(" ", 65<<10),
	"deep":  recurse + strings.Repeat(" ", 3000),
	"long":  count,
}

func TestInterim_handsCallsOver(t *testing.T) {
	for name, request := range needCompiling {
		t.Run(name, func(t *testing.T) {
			pool, compile := newInterim(t, fakeModule(fakeVersion))
			wantWorking(t, pool)
			await := startCall(t, t.Context(), pool, request)
			check(t, compile())
			check(t, await())
			wantWorking(t, pool)
		})
	}
}

func TestInterim_cancelledCallFreesItsInstance(t *testing.T) {
	for name, request := range needCompiling {
		t.Run(name, func(t *testing.T) {
			pool, _ := newInterim(t, fakeModule(fakeVersion))
			ctx, cancel := context.WithCancel(t.Context())
			await := startCall(t, ctx, pool, request)
			cancel()
			if err := await(); !errors.Is(err, context.Canceled) {
				t.Errorf("got %v", err)
			}
			limited, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			_, err := pool.Call(limited, []byte("{}"))
			check(t, err)
		})
	}
}

func TestInterim_leavesNothingBehind(t *testing.T) {
	pool, compile := newInterim(t, fakeModule(fakeVersion))
	for _, between := range []func() error{func() error { return nil }, compile} {
		if seen, _ := pool.Call(t.Context(), []byte(peek+" password")); !bytes.Contains(seen, []byte("password")) {
			t.Fatalf("peeking does not even show the call's own request: %q", seen)
		}
		if _, err := pool.Call(t.Context(), []byte(eatMemory+" password")); !errors.Is(err, fairlead.ErrMemoryLimit) {
			t.Errorf("got %v", err)
		}
		check(t, between())
		if seen, err := pool.Call(t.Context(), []byte(peek)); err != nil || bytes.Contains(seen, []byte("password")) {
			t.Errorf("a call saw %q, %v", seen, err)
		}
	}
}

func TestInterim_closeLetsAWaitingCallFinish(t *testing.T) {
	pool, compile := newInterim(t, fakeModule(fakeVersion))
	await := startCall(t, t.Context(), pool, needCompiling["deep"])
	pool.Close()
	check(t, compile())
	check(t, await())
}

// The real module takes seconds to compile.
func TestInterim_closeStopsTheCompiler(t *testing.T) {
	pool, compile := newInterim(t, fairlead.EmbeddedModule)
	result := make(chan error)
	go func() { result <- compile() }()
	_, err := pool.Call(t.Context(), []byte(`{"op":"version"}`))
	check(t, err)
	pool.Close()
	if err := <-result; !errors.Is(err, context.Canceled) {
		t.Errorf("compiling gave %v", err)
	}
}
