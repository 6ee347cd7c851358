package main

import (
	"flag"
	"fmt"
	"runtime"
	"slices"
	"time"
)

var (
	rounds = flag.Int("rounds", 9, "how many times the two sides take turns")
	turn   = flag.Duration("turn", 200*time.Millisecond, "how long one side repeats its work in each round")
)

// series has one figure for each round.
type series []float64

func (s series) median() float64 { return slices.Sorted(slices.Values(s))[len(s)/2] }

func (s series) asRatio() string {
	return fmt.Sprintf("%.2f (%.2f to %.2f)", s.median(), slices.Min(s), slices.Max(s))
}

func (s series) asTime() string {
	if s.median() >= 1 {
		return fmt.Sprintf("%.3g s", s.median())
	}
	return fmt.Sprintf("%.3g ms", 1000*s.median())
}

func (s series) over(other series) series {
	ratios := make(series, len(s))
	for i := range s {
		ratios[i] = s[i] / other[i]
	}
	return ratios
}

// race gives each side's seconds for one run. They take turns, so that a slow spell of the machine hits both.
func race(first, second func()) (a, b series) {
	timeTurn(first)
	timeTurn(second)
	for range *rounds {
		a, b = append(a, timeTurn(first)), append(b, timeTurn(second))
	}
	return a, b
}

func timeTurn(work func()) float64 {
	// Neither side pays for the other's garbage.
	runtime.GC()
	start, runs := time.Now(), 0
	for ; runs == 0 || time.Since(start) < *turn; runs++ {
		work()
	}
	return time.Since(start).Seconds() / float64(runs)
}

func verdict(met bool, target string) string {
	if met {
		return target + ": met"
	}
	return target + ": **missed**"
}
