// Command kubectl-fairlead is the kubectl plugin. It reads files, calls the engine, and prints or writes the answer.
package main

import (
	"os"
	"runtime/debug"

	"github.com/fairlead-lb/fairlead/kubectl/internal/cli"
)

func main() {
	// Loading the engine makes tens of megabytes of garbage, and the process ends soon after. So collect seldom,
	// unless the heap gets large.
	debug.SetGCPercent(1600)
	debug.SetMemoryLimit(1 << 30)
	os.Exit(cli.Run(os.Args))
}
