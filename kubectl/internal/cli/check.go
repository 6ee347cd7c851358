package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	fairlead "github.com/fairlead-lb/fairlead/go"
	"github.com/fairlead-lb/fairlead/kubectl/internal/observe"
)

// liveFlags serves the commands that can read a running cluster.
type liveFlags struct {
	inputs
	outputs
	kubeconfig *genericclioptions.ConfigFlags
	live       bool
	chunkSize  uint32
}

func (f *liveFlags) add(cmd *cobra.Command, moreFormats ...string) {
	cmd.Annotations = map[string]string{usesKubeconfig: "--live"}
	f.inputs.addFlags(cmd)
	f.outputs.addFlags(cmd, moreFormats...)
	cmd.Flags().BoolVar(&f.live, "live", false, "read the cluster's Nodes: compare the input's hosts with them, or with no hosts use them")
	cmd.Flags().Uint32Var(&f.chunkSize, "chunk-size", 500, "with --live, read `N` Nodes at a time; 0 for all at once")
}

func (f *liveFlags) liveRequest(cmd *cobra.Command, paths []string) (fairlead.Request, error) {
	r, err := f.request(cmd, newReader(cmd), paths)
	if err != nil || !f.live {
		return r, err
	}
	config, err := f.kubeconfig.ToRESTConfig()
	if err != nil {
		return r, fmt.Errorf("--live needs a kubeconfig: %w", err)
	}
	// The pages come one after another, so the client's rate limit would only add waiting.
	config.QPS = -1
	if r.Observed.Nodes, err = observe.Nodes(cmd.Context(), config, int64(f.chunkSize)); err != nil {
		return r, fmt.Errorf("cannot list the Nodes at %s: %w", config.Host, err)
	}
	return r, nil
}

func newCheck(kubeconfig *genericclioptions.ConfigFlags) *cobra.Command {
	flags := liveFlags{kubeconfig: kubeconfig}
	var probe bool
	var fleet string
	var probeTimeout time.Duration
	cmd := &cobra.Command{
		Use:   "check FILE...",
		Short: "Report every fault in the input",
		Example: `  # Check a KubeKey config, or a whole kubespray inventory
  kubectl fairlead check config-sample.yaml
  kubectl fairlead check inventory/prod

  # Audit the balancer that already runs
  kubectl fairlead check /etc/haproxy/haproxy.cfg /etc/keepalived/keepalived.conf

  # Check every cluster in a repository, and what they must not share
  kubectl fairlead check --fleet clusters

  # In CI: apply the team's policy, fail on warnings, and annotate the pull request
  kubectl fairlead check cluster.yaml --policy policy.yaml --strict -o github

  # Compare the file with the running cluster, and try its API servers
  kubectl fairlead check cluster.yaml --live --probe --context prod`,
		Args: func(cmd *cobra.Command, paths []string) error {
			if fleet != "" {
				return nil
			}
			return needsFiles(cmd, paths)
		},
		RunE: func(cmd *cobra.Command, paths []string) error {
			if fleet != "" {
				return flags.checkFleet(cmd, append([]string{fleet}, paths...))
			}
			if probeTimeout <= 0 {
				return usageError(cmd, errors.New("--probe-timeout must be more than zero"))
			}
			r, err := flags.liveRequest(cmd, paths)
			if err != nil {
				return err
			}
			if probe {
				question := r
				question.ProbeTargets = true
				answer, err := ask(cmd.Context(), question)
				if err != nil {
					return err
				}
				if len(answer.ProbeTargets) == 0 {
					cmd.PrintErrln("warning: nothing was probed, since the input gives no address to connect to")
				}
				r.Observed.Probes = observe.Probe(cmd.Context(), answer.ProbeTargets, probeTimeout)
			}
			return flags.run(cmd, r)
		},
	}
	flags.add(cmd, "sarif", "github")
	cmd.Flags().BoolVar(&probe, "probe", false, "connect to the endpoint and to each backend, and check their certificates' names")
	cmd.Flags().DurationVar(&probeTimeout, "probe-timeout", 5*time.Second, "with --probe, how long to wait for each")
	addFolder(cmd, &fleet, "fleet", "find each cluster under `DIR`, check it alone, and then check across them")
	for _, ofOneCluster := range []string{"live", "probe", "observed"} {
		cmd.MarkFlagsMutuallyExclusive("fleet", ofOneCluster)
	}
	return cmd
}

// checkFleet reports on what can be read, and only then fails for what cannot.
func (f *liveFlags) checkFleet(cmd *cobra.Command, paths []string) error {
	reader := newReader(cmd)
	var unreadable []error
	reader.OnUnreadable = func(err error) { unreadable = append(unreadable, err) }
	r, err := f.request(cmd, reader, paths)
	if err != nil {
		return errors.Join(append(unreadable, err)...)
	}
	r.Fleet = true
	if err = f.run(cmd, r); len(unreadable) > 0 {
		return fmt.Errorf("some files were not checked:\n%w", errors.Join(unreadable...))
	}
	return err
}

func newImport(kubeconfig *genericclioptions.ConfigFlags) *cobra.Command {
	flags := liveFlags{kubeconfig: kubeconfig}
	cmd := &cobra.Command{
		Use:   "import FILE...",
		Short: "Print the equivalent fairlead document",
		Example: `  # Convert a KubeKey config
  kubectl fairlead import config-sample.yaml > cluster.yaml

  # Start from a running cluster
  kubectl fairlead import --live --set cluster.balancer.type=haproxy > cluster.yaml`,
		Args: needsFiles,
		RunE: func(cmd *cobra.Command, paths []string) error {
			r, err := flags.liveRequest(cmd, paths)
			if err != nil {
				return err
			}
			return flags.run(cmd, r)
		},
	}
	flags.add(cmd)
	return cmd
}
