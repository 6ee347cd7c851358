package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"time"

	fairlead "github.com/fairlead-lb/fairlead/go"
	"github.com/fairlead-lb/fairlead/tests/bench/inputs"
)

var startWith = flag.String("start-with", "", "time one start in this process, with default or compile-first, and end")

// printStart starts each engine in a new process, which has neither a grown heap nor warm code.
func printStart(*fairlead.Engine) {
	printHeader("Options", "`New` and a `Render` of 6 hosts", "The slowest", "Target", "Until one of 5,000 has followed", "Peak memory")
	rows := []struct {
		name, flag            string
		small, large, highest series
	}{{name: "none", flag: "default"}, {name: "`WithCompileFirst()`", flag: "compile-first"}}
	for range *rounds {
		for i := range rows {
			row := &rows[i]
			// GNU time adds the peak to the child's two figures.
			output := must(exec.Command("time", "--format=%M", must(os.Executable()), "-start-with", row.flag).CombinedOutput())
			var small, large, kibibytes float64
			must(fmt.Sscan(string(output), &small, &large, &kibibytes))
			row.small, row.large, row.highest = append(row.small, small), append(row.large, large), append(row.highest, kibibytes/1024)
		}
	}
	for _, row := range rows {
		judged := ""
		if row.flag == "default" {
			judged = verdict(row.small.median() <= 0.5, "0.5 s")
		}
		printRow(row.name, row.small.asTime(), series{slices.Max(row.small)}.asTime(), judged, row.large.asTime(),
			fmt.Sprintf("%.0f MiB", row.highest.median()))
	}
}

// timeStart prints the seconds until a small call is answered, and until a large one after it is.
func timeStart(with string) {
	var options []fairlead.Option
	if with == "compile-first" {
		options = append(options, fairlead.WithCompileFirst())
	}
	documents := []fairlead.Document{inputs.Document(haproxy, 6), inputs.Document(haproxy, 5_000)}
	start := time.Now()
	engine := must(fairlead.New(ctx, options...))
	defer engine.Close()
	for _, document := range documents {
		if response := must(engine.Render(ctx, fairlead.Input{Document: document})); !response.OK {
			log.Fatal(response.Diagnostics)
		}
		fmt.Println(time.Since(start).Seconds())
	}
}
