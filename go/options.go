package fairlead

import (
	"fmt"
	"math"
	"runtime"

	"github.com/fairlead-lb/fairlead/go/internal/sandbox"
)

const defaultMemoryLimit = 512 << 20

// Option configures [New].
type Option func(*config)

type config struct {
	sandbox.Config
	quickStart   bool
	compileFirst bool
}

func newConfig(options []Option) (config, error) {
	c := config{Config: sandbox.Config{Module: embeddedModule, MemoryLimit: defaultMemoryLimit, MaxInstances: runtime.GOMAXPROCS(0)}}
	for _, option := range options {
		option(&c)
	}
	if c.MaxInstances < 1 {
		return c, fmt.Errorf("fairlead: WithMaxInstances needs 1 or more, not %d", c.MaxInstances)
	}
	if c.MemoryLimit < 1 {
		return c, fmt.Errorf("fairlead: WithMemoryLimit needs a positive number of bytes, not %d", c.MemoryLimit)
	}
	c.MemoryLimit = min(c.MemoryLimit, math.MaxInt32)
	return c, nil
}

// WithCacheDir keeps the compiled module under dir, so that later processes start quickly. [New] returns once the
// module is loaded from there, or compiled and saved. Processes may share the folder. If it cannot be read or written,
// or an entry fails its checksum, the engine compiles the module and carries on.
//
// The folder holds machine code that the process will run: let nobody else write to it.
func WithCacheDir(dir string) Option {
	return func(c *config) { c.CacheDir = dir }
}

// WithMemoryLimit caps the memory of each instance, in bytes. A call that needs more fails with [ErrMemoryLimit].
// The default is 512 MiB, and the most that an instance can use is 2 GiB.
func WithMemoryLimit(bytes int64) Option {
	return func(c *config) { c.MemoryLimit = bytes }
}

// WithMaxInstances bounds how many calls run at once; the others wait. The default is GOMAXPROCS.
func WithMaxInstances(n int) Option {
	return func(c *config) { c.MaxInstances = n }
}

// WithModule runs another build of fairlead.core.wasm instead of the embedded one, so that a program can take newer
// rules without being rebuilt. [New] fails with [ErrIncompatible] unless it has this package's contract version.
//
// The module cannot reach files or the network, but it decides what goes on your hosts and nothing stops it from
// looping: load only a build that you trust.
func WithModule(wasm []byte) Option {
	return func(c *config) { c.Module = wasm }
}

// WithCompileFirst has [New] compile the module before it returns, so that no call is interpreted or waits for that.
// The start takes seconds, and less memory. [WithInterpreter] and [WithQuickStart] override it.
func WithCompileFirst() Option {
	return func(c *config) { c.compileFirst = true }
}

// WithInterpreter skips compilation and the cache. Every call is then much slower, which suits a process that makes
// one small call.
func WithInterpreter() Option {
	return func(c *config) { c.Interpret = true }
}

// WithQuickStart suits a command, which makes a few calls and ends. While the folder of [WithCacheDir] does not exist,
// the engine interprets, and compiles only for a call that turns out to be long. It makes that folder, so the next
// process compiles into it, and later ones load from it. If the folder lacks the compiled module and cannot take it,
// being read-only or full, every process does as the first.
func WithQuickStart() Option {
	return func(c *config) { c.quickStart = true }
}
