package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	fairlead "github.com/fairlead-lb/fairlead/go"
	"github.com/fairlead-lb/fairlead/go/runner"
	"github.com/fairlead-lb/fairlead/kubectl/internal/progress"
)

const applyHelp = `Read the hosts, show the plan, ask, and carry it out.

It logs in with your own ssh, and uses sudo unless it is root. It starts from
what it finds, so after any failure you can run it again.

Exit status: 0 done or nothing to do; 1 --dry-run found something to do;
2 trouble; 3 a task is yours, and the same command goes on after it.`

type applyFlags struct {
	inputs
	connections
	output outputs
	change runner.Change
	from   string
	yes    bool
	batch  string
	done   []string

	takeOver, skipSteps []string
}

func newApply(kubeconfig *genericclioptions.ConfigFlags) *cobra.Command {
	f := applyFlags{connections: connections{kubeconfig: kubeconfig}}
	cmd := &cobra.Command{
		Use:   "apply FILE...",
		Short: "Read the hosts, show the plan, ask, and carry it out",
		Long:  applyHelp,
		Example: `  # Install the balancer, change it, or take one over
  kubectl fairlead apply cluster.yaml

  # See whether the hosts have drifted
  kubectl fairlead apply cluster.yaml --dry-run

  # Replace a dead server, which the file now marks as absent
  kubectl fairlead apply cluster.yaml --skip-host cp-2

  # Take the balancer away
  kubectl fairlead apply cluster.yaml --remove`,
		Annotations: map[string]string{usesKubeconfig: "a hosted balancer's management cluster"},
		Args:        needsFiles,
		RunE:        f.run,
	}
	f.inputs.addDocumentFlags(cmd)
	f.connections.addFlags(cmd)
	f.output.format.add(cmd, "output", "o", "the `FORMAT` of the progress", "text", "json")
	f.output.addColorFlag(cmd)
	flags := cmd.Flags()
	addWord(cmd, &f.from, "from", "the `FILE` that was applied before, for hosts or a balancer off the hosts that the input no longer has")
	flags.BoolVar(&f.change.Remove, "remove", false, "take the balancer away, and point the nodes at an API server")
	flags.BoolVar(&f.change.Teardown, "teardown", false, "with --remove, the cluster is going away: repoint nobody, and ask no API")
	flags.BoolVar(&f.change.DryRun, "dry-run", false, "change nothing, and exit with 1 if there is anything to do")
	flags.BoolVarP(&f.yes, "yes", "y", false, "do not ask before the first change")
	flags.StringVar(&f.batch, "batch", "10", "change `N` or N% of the workers at once, after the first")
	flags.StringSliceVar(&f.change.SkipHosts, "skip-host", nil, "go on without the host `NAME`; may be repeated")
	flags.StringSliceVar(&f.done, "done", nil, "do not stop for `TASK`, such as change-dns, which you have done; may be repeated")
	flags.StringArrayVar(&f.takeOver, "take-over", nil, "replace the file or object `PATH`, though it is not fairlead's; may be repeated")
	flags.StringSliceVar(&f.skipSteps, "skip-step", nil, "leave out the scripts' step `ID`; may be repeated")
	cmd.MarkFlagsMutuallyExclusive("from", "remove")
	return cmd
}

func (f *applyFlags) run(cmd *cobra.Command, paths []string) error {
	// Unlike the other commands, this one lives long enough for its garbage to matter.
	debug.SetGCPercent(50)
	batch, err := runner.ParseBatch(f.batch)
	if err != nil {
		return usageError(cmd, err)
	}
	if err := f.readChange(cmd, paths); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// No quick start: a run makes many calls, so compiling pays.
	engine, err := newEngine(ctx)
	if err != nil {
		return err
	}
	defer engine.Close()
	mark, err := newOwnerMark()
	if err != nil {
		return err
	}
	defer mark.close()

	view := f.newView(cmd)
	r := runner.Runner{Engine: engine, Batch: batch, Report: view.Event, Owner: mark.name, HasEnded: mark.hasEnded}
	if err := f.connect(&r); err != nil {
		return usageError(cmd, err)
	}
	person := person{bufio.NewReader(cmd.InOrStdin()), cmd.ErrOrStderr()}
	switch hasTerminal := isTerminal(os.Stdin); {
	case hasTerminal:
		r.Pause = func(ctx context.Context, tasks []fairlead.Run) error {
			view.Tasks(tasks)
			_, err := person.ask(ctx, "Press Enter when that is done, or Ctrl-C to stop here.")
			return err
		}
		if !f.yes {
			r.Approve = person.approves
		}
	case !f.yes:
		r.Approve = func(context.Context, *fairlead.Response) (bool, error) {
			return false, errors.New("there is no terminal to ask at, so nothing was changed; add --yes to go ahead")
		}
	}

	result, err := r.Apply(ctx, f.change)
	view.End(result, f.change.DryRun, err)
	switch paused := new(runner.Paused); {
	case errors.As(err, &paused):
		return exitPaused
	case err != nil && ctx.Err() != nil:
		return exitInterrupted
	case err != nil:
		return exitTrouble
	case f.change.DryRun && result.Changed:
		return exitDifferent
	}
	return nil
}

func (f *applyFlags) readChange(cmd *cobra.Command, paths []string) error {
	if f.change.Teardown && !f.change.Remove {
		return usageError(cmd, errors.New("--teardown goes with --remove"))
	}
	reader := newReader(cmd)
	request, err := f.request(cmd, reader, paths)
	if err != nil {
		return err
	}
	change := &f.change
	change.Input, change.Strict, change.SSH, change.SSHByName = request.Input, request.Strict, &f.login, f.byName
	change.Color = f.output.format.value == "text" && f.output.wantsColor()
	for _, task := range f.done {
		change.Done = append(change.Done, fairlead.Task(task))
	}
	for _, path := range f.takeOver {
		change.ScriptOptions = append(change.ScriptOptions, "--take-over="+path)
	}
	for _, step := range f.skipSteps {
		change.ScriptOptions = append(change.ScriptOptions, "--skip="+step)
	}
	if f.from != "" {
		change.From = &fairlead.Input{Set: maps.Clone(request.Set), Document: fairlead.Document{Templates: request.Templates}}
		change.From.Sources, err = reader.Sources(f.from)
	}
	return err
}

func (f *applyFlags) newView(cmd *cobra.Command) progress.View {
	switch {
	case f.output.format.value == "json":
		return progress.JSON(cmd.OutOrStdout(), cmd.ErrOrStderr())
	case isTerminal(os.Stdout) && showsEscapes():
		return progress.Live(os.Stdout, cmd.ErrOrStderr())
	}
	return progress.Plain(cmd.OutOrStdout(), cmd.ErrOrStderr())
}

// A person is whoever is at the terminal.
type person struct {
	answers   *bufio.Reader
	questions io.Writer
}

func (p person) approves(ctx context.Context, _ *fairlead.Response) (bool, error) {
	answer, err := p.ask(ctx, "Carry this out? [y/N]")
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes"), err
}

func (p person) ask(ctx context.Context, question string) (string, error) {
	if _, err := io.WriteString(p.questions, "\n"+question+" "); err != nil {
		return "", err
	}
	answers := make(chan string, 1)
	go func() {
		if line, err := p.answers.ReadString('\n'); err == nil {
			answers <- strings.TrimSpace(line)
		}
		close(answers)
	}()
	select {
	case <-ctx.Done():
		return "", context.Cause(ctx)
	case answer, isGiven := <-answers:
		if !isGiven {
			return "", errors.New("the terminal gave no answer")
		}
		return answer, nil
	}
}
