package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"sort"

	fairlead "github.com/fairlead-lb/fairlead/go"
	"github.com/fairlead-lb/fairlead/tests/bench/inputs"
)

const mebibyte = 1 << 20

func printScaling(engine *fairlead.Engine) {
	printHeader("Input", "5,000 hosts", "50,000 hosts", "Times as long", "Target", "Memory at 5,000", "Target")
	cacheDir := must(os.MkdirTemp("", "fairlead-bench"))
	defer os.RemoveAll(cacheDir)
	for _, maker := range slices.Concat(inputs.Balancers, inputs.Formats()) {
		few, many := maker.Request(5_000), maker.Request(50_000)
		for _, request := range [][]byte{few, many} {
			if response := decode[fairlead.Response](must(engine.Call(ctx, request))); !response.OK {
				log.Fatalf("%s: %.1000s", maker.Name, fmt.Sprint(response.Diagnostics))
			}
		}
		short, long := race(func() { must(engine.Call(ctx, few)) }, func() { must(engine.Call(ctx, many)) })
		ratio, memory := long.over(short), leastMemory(cacheDir, few)
		printRow(maker.Name, short.asTime(), long.asTime(), ratio.asRatio(), verdict(ratio.median() <= 12, "12"),
			fmt.Sprint(memory, " MiB"), verdict(memory <= 32, "32"))
	}
	size := must(os.Stat(filepath.Join(*dist, "fairlead.core.wasm"))).Size()
	fmt.Printf("\nThe core module has %d bytes.\n", size)
}

// leastMemory is the lowest memory limit, in MiB, under which the call succeeds.
func leastMemory(cacheDir string, request []byte) int {
	return sort.Search(256, func(limit int) bool {
		engine, err := fairlead.New(ctx, fairlead.WithCacheDir(cacheDir), fairlead.WithMemoryLimit(int64(limit)*mebibyte))
		if err == nil {
			defer engine.Close()
			_, err = engine.Call(ctx, request)
		}
		return err == nil
	})
}
