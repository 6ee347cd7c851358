package cli

import (
	"github.com/spf13/cobra"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

// reference completes a command that reads no files and prints what the engine knows.
func reference(cmd *cobra.Command, maxArguments int) *cobra.Command {
	var out outputs
	out.addFlags(cmd)
	cmd.Args = needsArguments(0, maxArguments)
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		r := fairlead.Request{Op: cmd.Name()}
		if len(args) > 0 {
			r.Code = args[0]
		}
		return out.run(cmd, r)
	}
	return cmd
}

func newExplain() *cobra.Command {
	cmd := reference(&cobra.Command{
		Use:   "explain [CODE]",
		Short: "Print a rule's page, or the list of rules",
		Example: `  kubectl fairlead explain
  kubectl fairlead explain missing-static-assignment`,
	}, 1)
	cmd.ValidArgsFunction = completeRuleCode
	return cmd
}

func completeRuleCode(cmd *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	answer, err := ask(cmd.Context(), fairlead.Request{Op: "explain"})
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	var codes []cobra.Completion
	for _, rule := range answer.Rules {
		codes = append(codes, cobra.CompletionWithDesc(rule.Code, rule.Summary))
	}
	return codes, cobra.ShellCompDirectiveNoFileComp
}

func newSchema() *cobra.Command {
	return reference(&cobra.Command{
		Use:     "schema",
		Short:   "Print the document's JSON Schema, for editors",
		Example: "  kubectl fairlead schema > fairlead.schema.json",
	}, 0)
}

func newVersion() *cobra.Command {
	return reference(&cobra.Command{
		Use:     "version",
		Short:   "Print the versions of the engine, its contract and its newest revision",
		Example: "  kubectl fairlead version -o json",
	}, 0)
}
