// Package sandbox runs fairlead's WebAssembly module in wazero. It knows nothing of what requests mean.
package sandbox

import (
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
	program *program
	// idle holds the workers that no call is using. Its capacity bounds the calls that run at once.
	idle      chan *worker
	closed    chan struct{}
	closeOnce sync.Once
	calls     atomic.Uint64
	// image is the memory that calls start from, once there have been enough of them.
	image func() []byte
}

// New compiles the module.
func New(ctx context.Context, config Config) (*Pool, error) {
	program, err := compile(ctx, config)
	if err != nil {
		return nil, err
	}
	return newPool(program, config), nil
}

func newPool(program *program, config Config) *Pool {
	pool := &Pool{program: program, idle: make(chan *worker, config.MaxInstances), closed: make(chan struct{})}
	pool.image = sync.OnceValue(func() []byte { return newWorker(program, config.MemoryLimit).warmedImage() })
	for range config.MaxInstances {
		pool.idle <- newWorker(program, config.MemoryLimit)
	}
	return pool
}

// Call waits while all instances are busy, and returns as soon as ctx is done.
func (p *Pool) Call(ctx context.Context, request []byte) ([]byte, error) {
	worker, err := p.acquire(ctx)
	if err != nil {
		return nil, err
	}
	// The caller may reuse request once Call has returned, so it is copied in before the work can be abandoned.
	if err := worker.load(ctx, request); err != nil {
		p.release(worker)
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
		p.release(worker)
	}()
	select {
	case outcome := <-finished:
		return outcome.response, outcome.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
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
	var image []byte
	if p.calls.Add(1) > coldCalls {
		image = p.image()
	}
	worker.renew(image)
	p.idle <- worker
}

// Close refuses further calls. It does not wait: calls that are running finish, and then the pool's memory is freed.
func (p *Pool) Close() {
	p.closeOnce.Do(func() {
		close(p.closed)
		go func() {
			for range cap(p.idle) {
				<-p.idle
			}
			p.program.close()
		}()
	})
}
