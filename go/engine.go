package fairlead

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"github.com/fairlead-lb/fairlead/go/internal/sandbox"
)

//go:embed fairlead.core.wasm
var embeddedModule []byte

// contract is the major version of the requests and responses that this package speaks.
const contract = "1"

// The ways in which an engine fails, for [errors.Is]. A cancelled call returns its context's error.
var (
	// ErrMemoryLimit means that a call needed more memory than [WithMemoryLimit] allows.
	ErrMemoryLimit = sandbox.ErrMemoryLimit
	// ErrTrap means that the module crashed, which is a bug in it.
	ErrTrap = sandbox.ErrTrap
	// ErrIncompatible means that the module given to [WithModule] is not one that this package can run.
	ErrIncompatible = sandbox.ErrIncompatible
	// ErrClosed means that the engine was closed before the call began.
	ErrClosed = sandbox.ErrClosed
)

// Engine runs the module. Any number of goroutines may share one.
//
// All of an instance's memory is overwritten after each call, so nothing of one call reaches another, and a call that
// fails harms no other.
type Engine struct {
	module sandbox.Caller
}

// New starts the engine. Compiling the module takes seconds, so by default that goes on in the background. Until it is
// done, small calls are interpreted and large ones wait for it. The responses are the same.
//
// The context covers only New itself, not the engine's life.
func New(ctx context.Context, options ...Option) (*Engine, error) {
	config, err := newConfig(options)
	if err != nil {
		return nil, err
	}
	engine := &Engine{}
	if engine.module, err = start(ctx, config); err != nil {
		return nil, err
	}
	if err := engine.checkContract(ctx); err != nil {
		return nil, errors.Join(err, engine.Close())
	}
	return engine, nil
}

func start(ctx context.Context, c config) (sandbox.Caller, error) {
	switch {
	case c.quickStart:
		return sandbox.QuickStart(ctx, c.Config)
	// A process that ended before the cache was filled would leave the next one to start from nothing too.
	case c.compileFirst || c.Interpret || c.CacheDir != "":
		return sandbox.New(ctx, c.Config)
	}
	pool, compile, err := sandbox.NewInterim(ctx, c.Config)
	if err != nil {
		return nil, err
	}
	go compile()
	return pool, nil
}

func (e *Engine) checkContract(ctx context.Context) error {
	response, err := e.Do(ctx, Request{Op: "version"})
	if err != nil {
		return fmt.Errorf("%w (asked for its version)", err)
	}
	if response.Version == nil {
		return fmt.Errorf("%w: it names no contract", ErrIncompatible)
	}
	if major, _, _ := strings.Cut(response.Version.Contract, "."); major != contract {
		return fmt.Errorf("%w: it has contract %q, and this package needs %s.x", ErrIncompatible, response.Version.Contract, contract)
	}
	return nil
}

// Call sends a JSON request and returns the JSON response, both as in docs/protocol.md. A malformed request is not an
// error: it gets a response with diagnostics.
//
// Call waits while all instances are busy, and returns as soon as ctx is done.
func (e *Engine) Call(ctx context.Context, request []byte) ([]byte, error) {
	return e.module.Call(ctx, request)
}

// Close refuses further calls. It does not wait: calls that are running finish, and then any compilation stops and the
// engine's memory is freed.
func (e *Engine) Close() error {
	e.module.Close()
	return nil
}
