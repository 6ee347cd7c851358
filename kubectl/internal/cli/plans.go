package cli

import (
	"errors"

	"github.com/spf13/cobra"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

// planFlags serves the commands whose result is files and steps.
type planFlags struct {
	inputs
	outputs
	teardown bool
}

func (f *planFlags) add(cmd *cobra.Command, hostUsage string, moreFormats ...string) {
	f.inputs.addFlags(cmd)
	f.addHostFlag(cmd, hostUsage)
	f.outputs.addFlags(cmd, moreFormats...)
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if f.host == "" && (cmd.Name() == "script" || f.format.value == "script") {
			return usageError(cmd, errors.New("a script is for one host: name it with --host"))
		}
		return nil
	}
}

func (f *planFlags) runOnFiles(cmd *cobra.Command, paths []string) error {
	r, err := f.request(cmd, newReader(cmd), paths)
	if err != nil {
		return err
	}
	r.Teardown = f.teardown
	return f.run(cmd, r)
}

func newRender() *cobra.Command {
	var flags planFlags
	cmd := &cobra.Command{
		Use:   "render FILE...",
		Short: "Show what goes where, or write it all to a folder",
		Example: `  # Show each file, its hosts, and the steps that put it there
  kubectl fairlead render cluster.yaml

  # Write them, choosing a balancer that the inventory does not name
  kubectl fairlead render inventory/prod --set cluster.balancer.type=haproxy --out balancer

  # Apply a hosted balancer
  kubectl fairlead render tenant.yaml -o manifests | kubectl apply -f -

  # Put the balancer into a Cluster API KubeadmControlPlane
  kubectl fairlead render balancer.yaml cluster-template.yaml -o capi`,
		Args: needsFiles,
		RunE: flags.runOnFiles,
	}
	flags.add(cmd, "keep only the part of the host `NAME`", "manifests", "capi")
	flags.addDirFlag(cmd)
	return cmd
}

func newScript() *cobra.Command {
	var flags planFlags
	cmd := &cobra.Command{
		Use:   "script FILE... --host NAME",
		Short: "Print one host's steps as a shell script",
		Example: `  # Set a host up
  kubectl fairlead script cluster.yaml --host worker-1 | ssh worker-1 sudo sh

  # Only see whether anything would change
  kubectl fairlead script cluster.yaml --host worker-1 | ssh worker-1 sudo sh -s -- --check`,
		Args: needsFiles,
		RunE: flags.runOnFiles,
	}
	flags.add(cmd, "print the script of the host `NAME` (required)")
	return cmd
}

func newRemove() *cobra.Command {
	var flags planFlags
	cmd := &cobra.Command{
		Use:   "remove FILE...",
		Short: "Plan taking the balancer off all hosts, or off a departing one",
		Example: `  # Write the scripts that point the nodes at an API server, and take the balancer away
  kubectl fairlead remove cluster.yaml --out removal

  # The same for a cluster that is going away
  kubectl fairlead remove cluster.yaml --teardown --out teardown

  # Clean up one host that is leaving
  kubectl fairlead remove cluster.yaml --host worker-2 -o script | ssh worker-2 sudo sh`,
		Args: needsFiles,
		RunE: flags.runOnFiles,
	}
	flags.add(cmd, "remove only the departing host `NAME`", "script")
	flags.addDirFlag(cmd)
	cmd.Flags().BoolVar(&flags.teardown, "teardown", false, "the cluster is going away: repoint nobody, and ask no API")
	return cmd
}

func newDiff() *cobra.Command {
	var flags planFlags
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Show what changes on which host, what restarts, and the plan that gets there",
		Long: `Show what changes on which host, what restarts, and the plan that gets there.

OLD may be a response saved with 'render -o json'. --set and --templates apply
to both sides, and --policy to NEW. --observed shows what the hosts have now,
which counts for more than what OLD says.

Exit status: 0 the same, 1 different, 2 trouble.`,
		Example: `  # Review an edit
  git show HEAD:cluster.yaml | kubectl fairlead diff - cluster.yaml

  # Write the scripts that carry it out
  kubectl fairlead diff cluster.yaml cluster-new.yaml --out change`,
		Args: needsArguments(2, 2),
		RunE: flags.runDiff,
	}
	flags.add(cmd, "keep only the part of the host `NAME`", "script")
	flags.addDirFlag(cmd)
	return cmd
}

func (f *planFlags) runDiff(cmd *cobra.Command, paths []string) error {
	reader := newReader(cmd)
	old, err := reader.Sources(paths[0])
	if err != nil {
		return err
	}
	r, err := f.request(cmd, reader, paths[1:])
	if err != nil {
		return err
	}
	r.Old = &fairlead.Input{Sources: old, Document: fairlead.Document{Templates: r.Templates}}
	r.New = &fairlead.Input{Sources: r.Sources, Document: r.Document}
	r.Input = fairlead.Input{Set: r.Set}

	answer, err := f.answer(cmd, r)
	switch {
	case err != nil:
		return err
	case !answer.OK:
		return exitTrouble
	case answer.Changed:
		return exitDifferent
	}
	return nil
}
