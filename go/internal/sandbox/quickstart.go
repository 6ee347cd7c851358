package sandbox

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"
)

// interpreterTimeout is how long a call may take in the interpreter before compiling is the cheaper way.
const interpreterTimeout = 1500 * time.Millisecond

// Caller is a [Pool], or something that chooses one.
type Caller interface {
	Call(ctx context.Context, request []byte) ([]byte, error)
	Close()
}

// QuickStart compiles only where that will pay. The first run on a machine is often the last, as in a CI job, so it
// interprets, and makes the cache's folder. The second run compiles into that folder, and later ones load from it.
// Where the code could not be saved, every run is like the first.
func QuickStart(ctx context.Context, config Config) (Caller, error) {
	if info, err := os.Stat(config.CacheDir); err == nil && info.IsDir() {
		if config.Interpret || ctx.Err() != nil {
			return New(ctx, config)
		}
		if program := loadCached(config.CacheDir, config.Module); program != nil {
			return poolOf(program, config), nil
		}
		if canCache(config.CacheDir, config.Module) {
			return New(ctx, config)
		}
	}
	// With no cache, a program is slower and works all the same.
	_ = os.MkdirAll(config.CacheDir, 0o700)
	interpreted := config
	interpreted.Interpret = true
	pool, err := New(ctx, interpreted)
	return &interpreterFirst{config: config, interpreted: pool}, err
}

// interpreterFirst interprets until a call takes too long, and runs that call and all later ones compiled.
type interpreterFirst struct {
	config      Config
	interpreted *Pool

	mutex    sync.Mutex
	compiled *Pool
	closed   bool
}

func (c *interpreterFirst) Call(ctx context.Context, request []byte) ([]byte, error) {
	c.mutex.Lock()
	pool := c.compiled
	c.mutex.Unlock()
	if pool == nil {
		limited, cancel := context.WithTimeout(ctx, interpreterTimeout)
		defer cancel()
		response, err := c.interpreted.Call(limited, request)
		if !errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil {
			return response, err
		}
		if pool, err = c.compile(ctx); err != nil {
			return nil, err
		}
	}
	return pool.Call(ctx, request)
}

func (c *interpreterFirst) compile(ctx context.Context) (pool *Pool, err error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.closed {
		return nil, ErrClosed
	}
	if c.compiled == nil {
		c.compiled, err = New(ctx, c.config)
	}
	return c.compiled, err
}

func (c *interpreterFirst) Close() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.closed = true
	c.interpreted.Close()
	if c.compiled != nil {
		c.compiled.Close()
	}
}
