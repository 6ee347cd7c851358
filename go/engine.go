package fairlead

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
)

//go:embed fairlead.core.wasm
var embeddedModule []byte

// contract is the major version of the requests and responses that this package speaks.
const contract = "1"

// coldCalls spares a program that makes one call, after the version check of [New], from warming up for more.
const coldCalls = 2

// The ways in which an engine fails, for [errors.Is]. A cancelled call returns its context's error.
var (
	// ErrMemoryLimit means that a call needed more memory than [WithMemoryLimit] allows.
	ErrMemoryLimit = errors.New("fairlead: the call needs more memory than the engine's limit")
	// ErrTrap means that the module crashed, which is a bug in it.
	ErrTrap = errors.New("fairlead: the module crashed")
	// ErrIncompatible means that the module given to [WithModule] is not one that this package can run.
	ErrIncompatible = errors.New("fairlead: incompatible module")
	// ErrClosed means that the engine was closed before the call began.
	ErrClosed = errors.New("fairlead: the engine is closed")
)

// Engine runs the module. Any number of goroutines may share one.
//
// All of an instance's memory is overwritten after each call, so nothing of one call reaches another, and a call that
// fails harms no other.
type Engine struct {
	program *program
	// idle holds the workers that no call is using. Its capacity bounds the calls that run at once.
	idle      chan *worker
	closed    chan struct{}
	closeOnce sync.Once
	calls     atomic.Uint64
	// image is the memory that calls start from, once there have been enough of them.
	image func() []byte
}

// New compiles the module, which takes seconds unless [WithCacheDir] has it from an earlier run. The context covers
// only that work, not the engine's life.
func New(ctx context.Context, options ...Option) (*Engine, error) {
	config, err := newConfig(options)
	if err != nil {
		return nil, err
	}
	program, err := compile(ctx, config)
	if err != nil {
		return nil, err
	}
	engine := &Engine{program: program, idle: make(chan *worker, config.maxInstances), closed: make(chan struct{})}
	engine.image = sync.OnceValue(func() []byte { return newWorker(program, config.memoryLimit).warmedImage() })
	for range config.maxInstances {
		engine.idle <- newWorker(program, config.memoryLimit)
	}
	if err := engine.checkContract(ctx); err != nil {
		return nil, errors.Join(err, engine.Close())
	}
	return engine, nil
}

func (e *Engine) checkContract(ctx context.Context) error {
	raw, err := e.Call(ctx, []byte(`{"op":"version"}`))
	if err != nil {
		return err
	}
	var response struct {
		Version struct{ Contract string }
	}
	if err := json.Unmarshal(raw, &response); err != nil {
		return fmt.Errorf("%w: reading its version: %w", ErrIncompatible, err)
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
	worker, err := e.acquire(ctx)
	if err != nil {
		return nil, err
	}
	// The caller may reuse request once Call has returned, so it is copied in before the work can be abandoned.
	if err := worker.load(ctx, request); err != nil {
		e.release(worker)
		return nil, err
	}

	type outcome struct {
		response []byte
		err      error
	}
	finished := make(chan outcome, 1)
	go func() {
		response, err := worker.run(ctx)
		finished <- outcome{response, err}
		// The caller goes on here, with warm caches, and another processor picks the cleaning up.
		runtime.Gosched()
		e.release(worker)
	}()
	select {
	case outcome := <-finished:
		return outcome.response, outcome.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (e *Engine) acquire(ctx context.Context) (*worker, error) {
	// A select picks at random among ready cases, so these two go first.
	select {
	case <-e.closed:
		return nil, ErrClosed
	case <-ctx.Done():
		return nil, ctx.Err()
	default:
	}
	select {
	case worker := <-e.idle:
		return worker, nil
	case <-e.closed:
		return nil, ErrClosed
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (e *Engine) release(worker *worker) {
	var image []byte
	if e.calls.Add(1) > coldCalls {
		image = e.image()
	}
	worker.renew(image)
	e.idle <- worker
}

// Close refuses further calls. It does not wait: calls that are running finish, and then the engine's memory is freed.
func (e *Engine) Close() error {
	e.closeOnce.Do(func() {
		close(e.closed)
		go func() {
			for range cap(e.idle) {
				<-e.idle
			}
			e.program.close()
		}()
	})
	return nil
}
