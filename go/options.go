package fairlead

import (
	"fmt"
	"math"
	"runtime"
)

const defaultMemoryLimit = 512 << 20

// Option configures [New].
type Option func(*config)

type config struct {
	module       []byte
	cacheDir     string
	memoryLimit  int64
	maxInstances int
	interpret    bool
}

func newConfig(options []Option) (config, error) {
	c := config{module: embeddedModule, memoryLimit: defaultMemoryLimit, maxInstances: runtime.GOMAXPROCS(0)}
	for _, option := range options {
		option(&c)
	}
	if c.maxInstances < 1 {
		return c, fmt.Errorf("fairlead: WithMaxInstances needs 1 or more, not %d", c.maxInstances)
	}
	if c.memoryLimit < 1 {
		return c, fmt.Errorf("fairlead: WithMemoryLimit needs a positive number of bytes, not %d", c.memoryLimit)
	}
	c.memoryLimit = min(c.memoryLimit, math.MaxInt32)
	return c, nil
}

// WithCacheDir keeps the compiled module under dir, so that later processes start quickly. Processes may share the
// folder. If it cannot be read or written, or is damaged, the engine compiles the module and carries on.
//
// The folder holds machine code that the process will run: let nobody else write to it.
func WithCacheDir(dir string) Option {
	return func(c *config) { c.cacheDir = dir }
}

// WithMemoryLimit caps the memory of each instance, in bytes. A call that needs more fails with [ErrMemoryLimit].
// The default is 512 MiB, and the most that an instance can use is 2 GiB.
func WithMemoryLimit(bytes int64) Option {
	return func(c *config) { c.memoryLimit = bytes }
}

// WithMaxInstances bounds how many calls run at once; the others wait. The default is GOMAXPROCS.
func WithMaxInstances(n int) Option {
	return func(c *config) { c.maxInstances = n }
}

// WithModule runs another build of fairlead.core.wasm instead of the embedded one, so that a program can take newer
// rules without being rebuilt. [New] fails with [ErrIncompatible] unless it has this package's contract version.
//
// The module cannot reach files or the network, but it decides what goes on your hosts and nothing stops it from
// looping: load only a build that you trust.
func WithModule(wasm []byte) Option {
	return func(c *config) { c.module = wasm }
}

// WithInterpreter skips compilation and the cache. [New] is then much faster and every call much slower, which suits
// a process that makes one small call.
func WithInterpreter() Option {
	return func(c *config) { c.interpret = true }
}
