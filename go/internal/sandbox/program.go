package sandbox

import (
	"bytes"
	"context"
	"fmt"
	"runtime"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"
)

// program is the compiled module, which all instances share.
type program struct {
	runtime  wazero.Runtime
	compiled wazero.CompiledModule
	cache    wazero.CompilationCache
}

const componentHeader = "\x00asm\x0d\x00\x01\x00"

func compile(ctx context.Context, c Config) (*program, error) {
	return compileChecked(ctx, c, compileAsConfigured)
}

// compileChecked refuses what is not a fairlead.core.wasm.
func compileChecked(ctx context.Context, c Config, compile func(context.Context, Config) (*program, error)) (*program, error) {
	if bytes.HasPrefix(c.Module, []byte(componentHeader)) {
		return nil, fmt.Errorf("%w: it is a component; load fairlead.core.wasm instead", ErrIncompatible)
	}
	// A lone worker would not notice a cancelled context.
	ctx = experimental.WithCompilationWorkers(ctx, max(2, runtime.GOMAXPROCS(0)))
	p, err := compile(ctx, c)
	if ctx.Err() != nil {
		if err == nil {
			p.close()
		}
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrIncompatible, err)
	}
	if err := checkInterface(p.compiled); err != nil {
		p.close()
		return nil, fmt.Errorf("%w: %w", ErrIncompatible, err)
	}
	return p, nil
}

func compileAsConfigured(ctx context.Context, c Config) (*program, error) {
	if c.Interpret {
		return compileWith(ctx, wazero.NewRuntimeConfigInterpreter(), nil, c.Module)
	}
	if c.CacheDir != "" {
		if p, err := compileCached(ctx, c.CacheDir, c.Module); err == nil {
			return p, nil
		}
	}
	return compileWith(ctx, wazero.NewRuntimeConfig(), nil, c.Module)
}

func compileWith(ctx context.Context, config wazero.RuntimeConfig, cache wazero.CompilationCache, module []byte) (*program, error) {
	config = config.WithDebugInfoEnabled(false).WithCompilationCache(cache)
	p := &program{runtime: wazero.NewRuntimeWithConfig(ctx, config), cache: cache}
	var err error
	p.compiled, err = p.runtime.CompileModule(ctx, module)
	if err != nil && cache != nil {
		// wazero fails when it cannot save the code, but keeps it in memory, where a second try finds it.
		p.compiled, err = p.runtime.CompileModule(ctx, module)
	}
	if err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

// close frees the machine code. With no files or host functions in the runtime, nothing here can fail.
func (p *program) close() {
	_ = p.runtime.Close(context.Background())
	if p.cache != nil {
		_ = p.cache.Close(context.Background())
	}
}
