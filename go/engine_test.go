package fairlead_test

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

func TestNew_refuses(t *testing.T) {
	for name, test := range map[string]struct {
		option fairlead.Option
		is     error
		says   string
	}{
		"newer contract":  {fairlead.WithModule(fakeModule(`{"version":{"contract":"2.0.0"}}`)), fairlead.ErrIncompatible, `"2.0.0"`},
		"no contract":     {fairlead.WithModule(fakeModule(`{}`)), fairlead.ErrIncompatible, "contract"},
		"not JSON":        {fairlead.WithModule(fakeModule(`hello`)), fairlead.ErrIncompatible, "version"},
		"not wasm":        {fairlead.WithModule([]byte("#!/bin/sh")), fairlead.ErrIncompatible, "magic"},
		"no module":       {fairlead.WithModule(nil), fairlead.ErrIncompatible, "magic"},
		"a component":     {fairlead.WithModule([]byte("\x00asm\x0d\x00\x01\x00")), fairlead.ErrIncompatible, "fairlead.core.wasm"},
		"other interface": {fairlead.WithModule(bytes.Replace(fakeModule(fakeVersion), []byte("@1"), []byte("@2"), 1)), fairlead.ErrIncompatible, "#call"},
		"tiny memory":     {fairlead.WithMemoryLimit(1000), fairlead.ErrMemoryLimit, "1000 bytes"},
		"no memory":       {fairlead.WithMemoryLimit(0), nil, "WithMemoryLimit"},
		"no instances":    {fairlead.WithMaxInstances(0), nil, "WithMaxInstances"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := fairlead.New(t.Context(), fairlead.WithModule(fakeModule(fakeVersion)), test.option)
			if err == nil || !strings.Contains(err.Error(), test.says) || test.is != nil && !errors.Is(err, test.is) {
				t.Errorf("got %v, want %v with %q", err, test.is, test.says)
			}
		})
	}
}

func TestNew_cancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := fairlead.New(ctx, fairlead.WithModule(fakeModule(fakeVersion))); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestEngine_Call_failureCostsOneCall(t *testing.T) {
	const limit = 1 << 20
	for mode, option := range map[string]fairlead.Option{"compiled": fairlead.WithMaxInstances(1), "interpreted": fairlead.WithInterpreter()} {
		t.Run(mode, func(t *testing.T) {
			engine := newFake(t, fairlead.WithMemoryLimit(limit), option)
			for _, test := range []struct {
				request string
				want    error
			}{
				{eatMemory, fairlead.ErrMemoryLimit},
				{trap, fairlead.ErrTrap},
				{stray, fairlead.ErrTrap},
				{strings.Repeat(" ", limit+1), fairlead.ErrMemoryLimit},
			} {
				if _, err := engine.Call(t.Context(), []byte(test.request)); !errors.Is(err, test.want) {
					t.Errorf("%.5q gave %v, want %v", test.request, err, test.want)
				}
				wantWorking(t, engine)
			}
		})
	}
}

func TestEngine_Call_leavesNothingBehind(t *testing.T) {
	engine := newFake(t, fairlead.WithMemoryLimit(1<<20))
	const secret = " a tenant's password"
	if seen, _ := engine.Call(t.Context(), []byte(peek+secret)); !bytes.Contains(seen, []byte(secret)) {
		t.Fatalf("peeking does not even show the call's own request: %q", seen)
	}
	for _, earlier := range []string{"{", trap, "{", eatMemory, "{", "{"} {
		_, _ = engine.Call(t.Context(), []byte(earlier+secret))
		seen, err := engine.Call(t.Context(), []byte(peek))
		if err != nil || bytes.Contains(seen, []byte("password")) {
			t.Errorf("after %q, a call saw %q, %v", earlier, seen, err)
		}
	}
}

func TestEngine_Call_cancelled(t *testing.T) {
	engine := newFake(t)
	call := func(ctx context.Context, request string) <-chan error {
		result := make(chan error, 1)
		go func() {
			_, err := engine.Call(ctx, []byte(request))
			result <- err
		}()
		return result
	}
	await := func(result <-chan error) error {
		select {
		case err := <-result:
			return err
		case <-time.After(time.Minute):
			return errors.New("the call did not return")
		}
	}

	ctx, cancel := context.WithCancel(t.Context())
	running := call(ctx, dawdle)
	// Once the slow call has the only instance, another must wait for it until its own deadline.
	for err := error(nil); !errors.Is(err, context.DeadlineExceeded); {
		brief, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		err = await(call(brief, "{}"))
		cancel()
		if err != nil && !errors.Is(err, context.DeadlineExceeded) {
			t.Fatal(err)
		}
	}
	cancel()
	if err := await(running); !errors.Is(err, context.Canceled) {
		t.Errorf("the running call gave %v", err)
	}
	if err := await(call(ctx, "{}")); !errors.Is(err, context.Canceled) {
		t.Errorf("a call that was cancelled from the start gave %v", err)
	}
	if err := await(call(t.Context(), "{}")); err != nil {
		t.Errorf("the next call gave %v", err)
	}
}

func TestEngine_Close(t *testing.T) {
	engine := newFake(t, fairlead.WithMaxInstances(4))
	const callers = 8
	results := make(chan error)
	for range callers {
		go func() {
			var err error
			for err == nil {
				_, err = engine.Call(t.Context(), []byte("{}"))
			}
			results <- err
		}()
	}
	wantWorking(t, engine)
	if err := errors.Join(engine.Close(), engine.Close()); err != nil {
		t.Error(err)
	}
	for range callers {
		if err := <-results; !errors.Is(err, fairlead.ErrClosed) {
			t.Errorf("a call during Close gave %v", err)
		}
	}
}
