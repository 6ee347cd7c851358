package main

import (
	"crypto/sha256"
	"fmt"
	"log"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	fairlead "github.com/fairlead-lb/fairlead/go"
	"github.com/fairlead-lb/fairlead/tests/bench/inputs"
)

// printStalls shows how long a call holds up the other goroutines of a program that collects garbage.
func printStalls(engine *fairlead.Engine) {
	printHeader("During", "Hosts", "Longest stop in a call", "In the worst call", "Beside plain Go", "In its worst", "Target")
	for _, maker := range slices.Concat(inputs.Balancers, inputs.Formats()) {
		printStall(engine, maker, 5_000)
	}
	printStall(engine, inputs.Balancers[0], 100_000)
}

func printStall(engine *fairlead.Engine, maker inputs.Maker, hosts int) {
	request := maker.Request(hosts)
	if response := decode[fairlead.Response](must(engine.Call(ctx, request))); !response.OK {
		log.Fatalf("%s: %.1000s", maker.Name, fmt.Sprint(response.Diagnostics))
	}
	var ours, plain series
	for range 3 * *rounds {
		var took time.Duration
		ours = append(ours, longestStop(func() {
			start := time.Now()
			must(engine.Call(ctx, request))
			took = time.Since(start)
		}))
		// As long a spell of work that Go can interrupt shows what the machine and the collector cost by themselves.
		plain = append(plain, longestStop(func() {
			for start := time.Now(); time.Since(start) < took; {
				sha256.Sum256(request[:256])
			}
		}))
	}
	judged := ""
	if hosts == 5_000 {
		judged = verdict(slices.Max(ours) <= 0.010, "10 ms")
	}
	printRow(maker.Name, fmt.Sprint(hosts), ours.asTime(), series{slices.Max(ours)}.asTime(), plain.asTime(), series{slices.Max(plain)}.asTime(), judged)
}

// longestStop is the most seconds by which a goroutine that sleeps for a millisecond at a time woke up late, while
// work ran and another goroutine started one collection after another.
func longestStop(work func()) float64 {
	const nap = time.Millisecond
	var (
		done    atomic.Bool
		others  sync.WaitGroup
		longest time.Duration
	)
	others.Go(func() {
		for !done.Load() {
			runtime.GC()
			time.Sleep(nap)
		}
	})
	others.Go(func() {
		for last := time.Now(); !done.Load(); {
			time.Sleep(nap)
			now := time.Now()
			longest, last = max(longest, now.Sub(last)-nap), now
		}
	})
	work()
	// The instance is wiped after the call has returned.
	time.Sleep(20 * time.Millisecond)
	done.Store(true)
	others.Wait()
	return longest.Seconds()
}
