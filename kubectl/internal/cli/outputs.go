package cli

import (
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	fairlead "github.com/fairlead-lb/fairlead/go"
	"github.com/fairlead-lb/fairlead/kubectl/internal/outdir"
)

// outputs holds the flags that say what to do with the engine's answer.
type outputs struct {
	format choice
	color  choice
	dir    string
}

func (out *outputs) addFlags(cmd *cobra.Command, moreFormats ...string) {
	out.format.add(cmd, "output", "o", "the `FORMAT` to print", append([]string{"text", "json", "yaml"}, moreFormats...)...)
	out.addColorFlag(cmd)
}

func (out *outputs) addColorFlag(cmd *cobra.Command) {
	out.color.add(cmd, "color", "", "`WHEN` to colour text", "auto", "always", "never")
}

func (out *outputs) addDirFlag(cmd *cobra.Command) {
	addFolder(cmd, &out.dir, "out", "write the files and scripts under `DIR`, in place of an earlier output")
}

// run answers a request, and fails if the input has an error.
func (out *outputs) run(cmd *cobra.Command, r fairlead.Request) error {
	answer, err := out.answer(cmd, r)
	if err != nil {
		return err
	}
	return answer.status()
}

// answer asks the engine, then writes and prints what it says.
func (out *outputs) answer(cmd *cobra.Command, r fairlead.Request) (*response, error) {
	if out.format.value != "json" {
		r.Format = out.format.value
	}
	r.Color = r.Format == "text" && out.wantsColor()
	r.Bundle = out.dir != ""
	answer, err := ask(cmd.Context(), r)
	if err != nil {
		return nil, err
	}
	if r.Bundle && answer.OK {
		summary, err := out.write(cmd, answer.Files)
		if err != nil {
			return nil, err
		}
		if r.Format == "text" {
			answer.Output.Stdout = summary
		}
	}
	if r.Format == "" {
		return answer, answer.printRaw(cmd)
	}
	return answer, answer.printOutput(cmd)
}

func (out *outputs) write(cmd *cobra.Command, files []fairlead.OutputFile) (string, error) {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	summary, err := outdir.Write(ctx, out.dir, files)
	if err != nil {
		return "", fmt.Errorf("cannot write to %s: %w", out.dir, err)
	}
	for _, name := range summary.Kept {
		cmd.PrintErrf("warning: %s in %s is no longer part of the output; it was edited, so it is left for you to remove\n", name, out.dir)
	}
	line := fmt.Sprintf("Wrote %s to %s", countFiles(summary.Files), out.dir)
	if summary.Removed > 0 {
		line += fmt.Sprintf(", and removed %s of the earlier output", countFiles(summary.Removed))
	}
	return line + ".\n", nil
}

func countFiles(n int) string {
	if n == 1 {
		return "1 file"
	}
	return fmt.Sprintf("%d files", n)
}

func (out *outputs) wantsColor() bool {
	if out.color.value != "auto" {
		return out.color.value == "always"
	}
	return showsEscapes() && os.Getenv("NO_COLOR") == "" && isTerminal(os.Stdout) && isTerminal(os.Stderr)
}

// Of Windows' consoles, only Windows Terminal follows ANSI escapes unasked.
func showsEscapes() bool {
	return os.Getenv("TERM") != "dumb" && (runtime.GOOS != "windows" || os.Getenv("WT_SESSION") != "")
}

func isTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd()))
}

func (r *response) status() error {
	if !r.OK {
		return exitFindings
	}
	return nil
}

func (r *response) printOutput(cmd *cobra.Command) error {
	if r.Output == nil {
		// The engine refused the request before it saw the format.
		for _, finding := range r.Diagnostics {
			cmd.PrintErrf("%s[%s]: %s\nhelp: %s\n", finding.Severity, finding.Code, finding.Message, finding.Hint)
		}
		return nil
	}
	cmd.PrintErr(r.Output.Stderr)
	_, err := io.WriteString(cmd.OutOrStdout(), r.Output.Stdout)
	return printFailure(err)
}

func (r *response) printRaw(cmd *cobra.Command) error {
	_, err := cmd.OutOrStdout().Write(r.raw)
	if isTerminal(os.Stdout) {
		cmd.Println()
	}
	return printFailure(err)
}

func printFailure(err error) error {
	if err != nil {
		return fmt.Errorf("cannot print the result: %w", err)
	}
	return nil
}
