// Command kubectl-fairlead is the kubectl plugin. It reads files, calls the engine, and prints or writes the answer.
package main

import (
	"os"

	"github.com/fairlead-lb/fairlead/kubectl/internal/cli"
)

func main() {
	os.Exit(cli.Run(os.Args))
}
