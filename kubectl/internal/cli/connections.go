package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"

	"github.com/google/shlex"
	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	"github.com/fairlead-lb/fairlead/executors/digitalocean"
	"github.com/fairlead-lb/fairlead/executors/kube"
	fairlead "github.com/fairlead-lb/fairlead/go"
	"github.com/fairlead-lb/fairlead/go/runner"
	"github.com/fairlead-lb/fairlead/go/runner/ssh"
)

// connections holds the flags that say how to reach hosts, clusters and providers.
type connections struct {
	kubeconfig *genericclioptions.ConfigFlags
	program    string
	login      fairlead.SSH
	byName     bool
}

func (c *connections) addFlags(cmd *cobra.Command) {
	addWord(cmd, &c.program, "ssh-command", "reach the hosts with `PROGRAM`, which takes the arguments of ssh")
	addWord(cmd, &c.login.User, "ssh-user", "log in as `USER`, whatever the input says")
	addWord(cmd, &c.login.IdentityFile, "ssh-key", "log in with the private key in `FILE`, whatever the input says")
	cmd.Flags().IntVar(&c.login.Port, "ssh-port", 0, "connect to `PORT`, whatever the input says")
	cmd.Flags().BoolVar(&c.byName, "ssh-by-name", false, "give ssh each host's name, not its address")
}

func (c *connections) connect(r *runner.Runner) error {
	program := []string{c.program}
	if _, err := exec.LookPath(c.program); err != nil {
		if program, err = shlex.Split(c.program); err != nil {
			return fmt.Errorf("--ssh-command: %w", err)
		}
	}
	r.Hosts = ssh.Connector{Program: program}
	r.Cluster = lazyCluster(sync.OnceValues(c.openCluster))
	r.Provider = lazyProvider(sync.OnceValues(openProvider))
	return nil
}

func (c *connections) openCluster() (*kube.Executor, error) {
	config, err := c.kubeconfig.ToRESTConfig()
	if err != nil {
		return nil, fmt.Errorf("a hosted balancer needs the management cluster's kubeconfig: %w", err)
	}
	return kube.New(config)
}

func openProvider() (*digitalocean.Provider, error) {
	token := os.Getenv("DIGITALOCEAN_ACCESS_TOKEN")
	if token == "" {
		return nil, errors.New("the balancer is DigitalOcean's: set DIGITALOCEAN_ACCESS_TOKEN")
	}
	return digitalocean.New(token, digitalocean.WithBaseURL(os.Getenv("DIGITALOCEAN_API_URL")))
}

// Credentials are looked for only once a plan needs them.
type (
	lazyCluster  func() (*kube.Executor, error)
	lazyProvider func() (*digitalocean.Provider, error)
)

func (open lazyCluster) Prepare(ctx context.Context, step fairlead.Step, artifact *fairlead.Artifact) (func(context.Context) error, error) {
	cluster, err := open()
	if err != nil {
		return nil, err
	}
	return cluster.Prepare(ctx, step, artifact)
}

func (open lazyProvider) Prepare(ctx context.Context, step fairlead.Step, artifact *fairlead.Artifact) (func(context.Context) error, error) {
	provider, err := open()
	if err != nil {
		return nil, err
	}
	return provider.Prepare(ctx, step, artifact)
}

func (open lazyProvider) Observe(ctx context.Context, observed *fairlead.Observed) error {
	provider, err := open()
	if err != nil {
		return err
	}
	return provider.Observe(ctx, observed)
}
