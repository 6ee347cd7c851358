// Command bench measures fairlead against the code that it replaces, and prints the tables of docs/performance.md.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"runtime"
	"strings"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

var (
	dist = flag.String("dist", "../../dist", "the folder that `make build` fills")
	only = flag.String("only", "", "run just the tables whose names, with commas between, are these")

	sizes = []int{6, 100, 5_000, 50_000}
	// A context that can be cancelled, as a controller's is.
	ctx, cancel = context.WithCancel(context.Background())
)

func main() {
	flag.Parse()
	defer cancel()
	if *startWith != "" {
		timeStart(*startWith)
		return
	}
	// Otherwise the first rounds would time the interpreter.
	engine := must(fairlead.New(ctx, fairlead.WithCompileFirst()))
	fmt.Printf("%s, %s/%s, %d CPUs. A ratio is the median of %d rounds, with the least and the most.\n",
		runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), *rounds)
	for _, table := range []struct {
		name  string
		print func(*fairlead.Engine)
	}{{"peers", printPeers}, {"audit", printAudit}, {"plugin", printPlugin}, {"start", printStart}, {"stalls", printStalls}, {"scaling", printScaling}, {"changes", printChanges}, {"apply", printApply}, {"fleet", printFleet}, {"hosts", printHosts}} {
		if *only == "" || strings.Contains(*only, table.name) {
			fmt.Println()
			table.print(engine)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func printHeader(titles ...string) {
	printRow(titles...)
	fmt.Println(strings.Repeat("|---", len(titles)) + "|")
}

func printRow(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }
