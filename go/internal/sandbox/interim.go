package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"
)

// largestInterpreted is the size of a request for about a thousand hosts. A larger one would seldom be done before the
// compiler, and would only hold it up.
const largestInterpreted = 64 << 10

// NewInterim gives a pool that interprets until compile, which must be called once, has returned. Closing the pool
// makes that fail.
func NewInterim(ctx context.Context, config Config) (pool *Pool, compile func() error, err error) {
	interim, err := compileChecked(ctx, config, func(ctx context.Context, c Config) (*program, error) {
		// Heeding the context costs the interpreter little.
		return compileWith(ctx, wazero.NewRuntimeConfigInterpreter().WithCloseOnContextDone(true), nil, c.Module)
	})
	if err != nil {
		return nil, nil, err
	}
	pool, setProgram := newPool(config)
	// It is never closed: it holds only Go's memory, and calls may be using it.
	pool.interim.Store(interim)
	// One processor is left to the program, where that leaves the two workers that it takes to notice a cancellation.
	ctx = experimental.WithCompilationWorkers(context.Background(), max(2, runtime.GOMAXPROCS(0)-1))
	ctx, pool.stopCompiling = context.WithCancel(ctx)
	// The caller may reuse its bytes.
	module := bytes.Clone(config.Module)
	return pool, func() error {
		program, err := compileWith(ctx, wazero.NewRuntimeConfig(), nil, module)
		if err != nil {
			err = fmt.Errorf("%w: %w", ErrIncompatible, err)
		}
		setProgram(program, err)
		return err
	}, nil
}

// interpret answers a request that came before the module was compiled. A call has no effects, so it can start again as
// machine code: once that is there, which is by far the quicker way, or after a trap, since the interpreter's stack is
// the smaller.
func (p *Pool) interpret(ctx context.Context, worker *worker, interim *program, request []byte) (response []byte, err error) {
	untilCompiled, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(p.compiled, stop)()
	if err = worker.load(untilCompiled, interim, request); err == nil {
		response, err = worker.run(untilCompiled)
	}
	// An instance would keep the interim program from being collected.
	worker.discard()
	if err == nil || errors.Is(err, ErrMemoryLimit) {
		return response, err
	}
	if err := p.load(ctx, worker, request); err != nil {
		return nil, err
	}
	return worker.run(ctx)
}
