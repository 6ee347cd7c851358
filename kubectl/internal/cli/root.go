// Package cli defines the plugin's commands.
package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	// Lets a kubeconfig name any of kubectl's auth providers.
	_ "k8s.io/client-go/plugin/pkg/client/auth"
)

// usesKubeconfig is the annotation of a command that takes the kubeconfig flags. It says what for.
const usesKubeconfig = "kubeconfig"

// exitStatus ends a command that has already said why.
type exitStatus int

const (
	exitFindings  exitStatus = 1
	exitDifferent exitStatus = 1
	exitTrouble   exitStatus = 2
	exitPaused    exitStatus = 3
	// As a shell reports Ctrl-C.
	exitInterrupted exitStatus = 130
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Run runs a command line, the program's name first, and gives the exit status.
func Run(argv []string) int {
	root := newRoot()
	root.SetArgs(append(impliedCommand(argv[0]), argv[1:]...))
	err := root.Execute()

	var status exitStatus
	if err == nil || errors.As(err, &status) {
		return int(status)
	}
	if unreadable, ok := err.(*fs.PathError); ok {
		err = fmt.Errorf("cannot read %s: %w", strings.ReplaceAll(unreadable.Path, "\n", "\uFFFD"), unreadable.Err)
	}
	fmt.Fprintln(os.Stderr, "error:", strings.Map(printable, err.Error()))
	return int(exitTrouble)
}

// printable keeps a file's name from being a command to the terminal.
func printable(character rune) rune {
	if unicode.IsControl(character) && character != '\n' && character != '\t' {
		return unicode.ReplacementChar
	}
	return character
}

// impliedCommand lets links to the program serve callers that cannot pass it an argument.
func impliedCommand(program string) []string {
	switch strings.TrimSuffix(filepath.Base(program), ".exe") {
	case "kubectl_complete-fairlead":
		return []string{cobra.ShellCompRequestCmd}
	case "fairlead-fn":
		return []string{"fn"}
	default:
		return []string{}
	}
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "kubectl-fairlead",
		Short: "Render and check the load balancer in front of Kubernetes API servers",
		Long: `Render and check the load balancer in front of Kubernetes API servers.

FILE is a fairlead document or a file that you already keep, such as a KubeKey
config or a kubespray inventory. It may be a folder, or - for standard input.
Several are merged, later over earlier.

Exit status: 0 fine, 1 an error in the input, 2 wrong usage or an unreadable file.`,
		Example: `  # Find the mistakes in an inventory
  kubectl fairlead check inventory/prod

  # Put the balancer on the hosts
  kubectl fairlead apply cluster.yaml

  # Write each host's files and script
  kubectl fairlead render cluster.yaml --out balancer

  # See what a change would do
  kubectl fairlead diff cluster.yaml cluster-new.yaml`,
		Annotations:   map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl fairlead"},
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(usageError)

	kubeconfig := genericclioptions.NewConfigFlags(false)
	// Nodes have no namespace and need no discovery. Taking these flags would suggest that they do something.
	kubeconfig.Namespace, kubeconfig.CacheDir = nil, nil
	kubeconfig.AddFlags(root.PersistentFlags())
	root.SetUsageTemplate(strings.NewReplacer(
		"{{if .HasAvailableInheritedFlags}}", `{{if .Annotations.`+usesKubeconfig+`}}`,
		"Global Flags:", "Flags for {{.Annotations."+usesKubeconfig+"}}:",
	).Replace(root.UsageTemplate()))

	root.AddCommand(
		newApply(kubeconfig), newRender(), newCheck(kubeconfig), newImport(kubeconfig), newScript(), newDiff(), newRemove(),
		newExplain(), newSchema(), newVersion(), newCall(), newFn(), newAdmit(),
	)
	return root
}

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nUsage: %s\nSee '%s --help' for its flags", err, cmd.UseLine(), cmd.CommandPath())
}

// needsFiles is the argument check of the commands that take FILE...
func needsFiles(cmd *cobra.Command, args []string) error {
	if live, _ := cmd.Flags().GetBool("live"); len(args) == 0 && !live {
		return usageError(cmd, errors.New("name a file, a folder, or - for standard input"))
	}
	return nil
}

func needsArguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) > most:
			return usageError(cmd, fmt.Errorf("unexpected argument %q", args[most]))
		case len(args) < least:
			return usageError(cmd, fmt.Errorf("%d arguments are needed, not %d", least, len(args)))
		}
		return nil
	}
}
