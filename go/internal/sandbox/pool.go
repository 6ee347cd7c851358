// Package sandbox runs fairlead's WebAssembly module in wazero. It knows nothing of what requests mean.
package sandbox

import (
	"bytes"
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
)

// coldCalls is how many calls run before the module is warmed up. A program that checks the version and then makes one
// call would gain nothing from that.
const coldCalls = 2

// The package fairlead documents these.
var (
	ErrMemoryLimit  = errors.New("fairlead: the call needs more memory than the engine's limit")
	ErrTrap         = errors.New("fairlead: the module crashed")
	ErrIncompatible = errors.New("fairlead: incompatible module")
	ErrClosed       = errors.New("fairlead: the engine is closed")
)

// Config holds what the options of the package fairlead set.
type Config struct {
	Module       []byte
	CacheDir     string
	MemoryLimit  int64
	MaxInstances int
	Interpret    bool
}

// Pool is a compiled module and its instances. Any number of goroutines may share one.
type Pool struct {
	// compiled ends once program is set, or else the error that compiling gave.
	compiled context.Context
	program  *program
	failure  error
	// interim answers until then.
	interim atomic.Pointer[program]
	// stopCompiling is for a pool that is closed before then.
	stopCompiling context.CancelFunc
	// idle holds the workers that no call is using. Its capacity bounds the calls that run at once.
	idle      chan *worker
	closed    chan struct{}
	closeOnce sync.Once
	calls     atomic.Uint64
	// image is the memory that calls start from, once there have been enough of them.
	image func() image
}

// New compiles the module.
func New(ctx context.Context, config Config) (*Pool, error) {
	program, err := compile(ctx, config)
	if err != nil {
		return nil, err
	}
	return poolOf(program, config), nil
}

func poolOf(program *program, config Config) *Pool {
	pool, setProgram := newPool(config)
	setProgram(program, nil)
	return pool
}

// newPool also gives the function that takes the outcome of compiling.
func newPool(config Config) (*Pool, func(*program, error)) {
	compiled, setCompiled := context.WithCancel(context.Background())
	pool := &Pool{compiled: compiled, stopCompiling: func() {}, idle: make(chan *worker, config.MaxInstances), closed: make(chan struct{})}
	pool.image = sync.OnceValue(func() image { return newWorker(config.MemoryLimit).warmedImage(pool.program) })
	for range config.MaxInstances {
		pool.idle <- newWorker(config.MemoryLimit)
	}
	return pool, func(program *program, err error) {
		pool.program, pool.failure = program, err
		pool.interim.Store(nil)
		setCompiled()
	}
}

// Call waits while all instances are busy, and returns as soon as ctx is done.
func (p *Pool) Call(ctx context.Context, request []byte) ([]byte, error) {
	worker, err := p.acquire(ctx)
	if err != nil {
		return nil, err
	}
	// The caller may reuse request once Call has returned, so it is copied before the work can be abandoned.
	run := worker.run
	if interim := p.interim.Load(); interim != nil && len(request) <= largestInterpreted {
		request := bytes.Clone(request)
		run = func(ctx context.Context) ([]byte, error) { return p.interpret(ctx, worker, interim, request) }
	} else if err := p.load(ctx, worker, request); err != nil {
		p.release(worker)
		return nil, err
	}

	type outcome struct {
		response []byte
		err      error
	}
	finished := make(chan outcome, 1)
	go func() {
		response, err := run(ctx)
		finished <- outcome{response, err}
		// The caller goes on here, with warm caches, and another processor picks the cleaning up.
		runtime.Gosched()
		p.release(worker)
	}()
	select {
	case outcome := <-finished:
		return outcome.response, outcome.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// load waits until the module is compiled.
func (p *Pool) load(ctx context.Context, worker *worker, request []byte) error {
	select {
	case <-p.compiled.Done():
	case <-ctx.Done():
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if p.failure != nil {
		return p.failure
	}
	return worker.load(ctx, p.program, request)
}

func (p *Pool) acquire(ctx context.Context) (*worker, error) {
	// A select picks at random among ready cases, so these two go first.
	select {
	case <-p.closed:
		return nil, ErrClosed
	case <-ctx.Done():
		return nil, ctx.Err()
	default:
	}
	select {
	case worker := <-p.idle:
		return worker, nil
	case <-p.closed:
		return nil, ErrClosed
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (p *Pool) release(worker *worker) {
	if p.compiled.Err() != nil && p.failure == nil {
		var image image
		if p.calls.Add(1) > coldCalls {
			image = p.image()
		}
		worker.renew(p.program, image)
	}
	p.idle <- worker
}

// Close refuses further calls. It does not wait: calls that are running finish, and then any compilation stops and the
// pool's memory is freed.
func (p *Pool) Close() {
	p.closeOnce.Do(func() {
		close(p.closed)
		go func() {
			for range cap(p.idle) {
				<-p.idle
			}
			p.stopCompiling()
			if <-p.compiled.Done(); p.failure == nil {
				p.program.close()
			}
		}()
	})
}
