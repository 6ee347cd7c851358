// Command operator runs fairlead's hosted balancer for each HostedBalancer in a management cluster.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"

	"github.com/fairlead-lb/fairlead/executors/kube"
	fairlead "github.com/fairlead-lb/fairlead/go"
	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
)

// The Deployment's memory limit allows for these.
const (
	engineInstances = 2
	engineMemory    = 64 << 20
)

type settings struct {
	siteFile   string
	moduleFile string
	manager    ctrl.Options
}

func (s *settings) addFlags(flags *flag.FlagSet) {
	flags.StringVar(&s.siteFile, "site", "", "a fairlead document `file` with the settings that all tenants share")
	flags.StringVar(&s.moduleFile, "module", "", "a fairlead.core.wasm `file` to run instead of the embedded one")
	flags.BoolVar(&s.manager.LeaderElection, "leader-elect", false, "work only while holding the lease")
	flags.StringVar(&s.manager.HealthProbeBindAddress, "health-address", "0", "where to serve /healthz; 0 for nowhere")
	flags.StringVar(&s.manager.Metrics.BindAddress, "metrics-address", "0", "where to serve /metrics; 0 for nowhere")
}

func main() {
	var s settings
	s.addFlags(flag.CommandLine)
	flag.Parse()
	ctrl.SetLogger(logr.FromSlogHandler(slog.NewJSONHandler(os.Stderr, nil)))
	if err := run(ctrl.SetupSignalHandler(), s); err != nil {
		fmt.Fprintln(os.Stderr, "operator:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, s settings) error {
	config, err := ctrl.GetConfig()
	if err != nil {
		return fmt.Errorf("find the cluster: %w", err)
	}
	engine, err := newEngine(ctx, s.moduleFile)
	if err != nil {
		return fmt.Errorf("start the engine: %w", err)
	}
	return errors.Join(serve(ctx, config, engine, s), engine.Close())
}

func newEngine(ctx context.Context, moduleFile string) (*fairlead.Engine, error) {
	// Interpreting while it compiles would take more memory than the Deployment asks for.
	options := []fairlead.Option{fairlead.WithCompileFirst(), fairlead.WithMaxInstances(engineInstances), fairlead.WithMemoryLimit(engineMemory)}
	if moduleFile != "" {
		module, err := os.ReadFile(moduleFile)
		if err != nil {
			return nil, err
		}
		options = append(options, fairlead.WithModule(module))
	}
	return fairlead.New(ctx, options...)
}

// serve reconciles until ctx is done.
func serve(ctx context.Context, config *rest.Config, engine *fairlead.Engine, s settings) error {
	site, err := readSite(ctx, engine, s.siteFile)
	if err != nil {
		return fmt.Errorf("read the site document: %w", err)
	}
	options := s.manager
	if options.Scheme, err = newScheme(); err != nil {
		return err
	}
	options.Cache = cacheOptions()
	// Reads bypass the cache: a stale one could hide a host's new owner, or labels that must still be removed.
	options.NewClient = func(config *rest.Config, options client.Options) (client.Client, error) {
		options.Cache = nil
		return client.New(config, options)
	}
	options.LeaderElectionID, options.LeaderElectionReleaseOnCancel = "fairlead-operator", true
	manager, err := ctrl.NewManager(config, options)
	if err != nil {
		return fmt.Errorf("connect to the cluster: %w", err)
	}
	cluster, err := kube.New(config)
	if err != nil {
		return err
	}
	r := &reconciler{client: manager.GetClient(), cluster: cluster, events: manager.GetEventRecorder("fairlead"), engine: engine, site: site}
	if err := errors.Join(watch(ctx, manager, r), manager.AddHealthzCheck("ping", healthz.Ping)); err != nil {
		return fmt.Errorf("set up the controller: %w", err)
	}
	return manager.Start(ctx)
}
