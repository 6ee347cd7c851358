package cli

import (
	"runtime/debug"
	"testing"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

// BenchmarkStart is the work of every command. `make refresh-profile` records it for Go's compiler.
func BenchmarkStart(b *testing.B) {
	b.Setenv("FAIRLEAD_CACHE_DIR", b.TempDir())
	// As in main, or the profile would be mostly of the collector.
	defer debug.SetGCPercent(debug.SetGCPercent(1600))
	start := func(b *testing.B, options ...fairlead.Option) {
		engine, err := newEngine(b.Context(), options...)
		if err != nil {
			b.Fatal(err)
		}
		defer engine.Close()
		if _, err := engine.Call(b.Context(), []byte(`{"op": "version"}`)); err != nil {
			b.Fatal(err)
		}
	}
	start(b)
	for name, options := range map[string][]fairlead.Option{"warm cache": nil, "no cache": {fairlead.WithInterpreter()}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				start(b, options...)
			}
		})
	}
}
