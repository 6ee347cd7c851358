package cli

import (
	"github.com/spf13/cobra"

	fairlead "github.com/fairlead-lb/fairlead/go"
	"github.com/fairlead-lb/fairlead/kubectl/internal/input"
)

func newCall() *cobra.Command {
	return &cobra.Command{
		Use:               "call",
		Short:             "Answer a raw JSON request on standard input",
		Example:           `  echo '{"op": "version"}' | kubectl fairlead call`,
		Args:              needsArguments(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			sources, err := newReader(cmd).Sources(input.Stdin)
			if err != nil {
				return err
			}
			answer, err := call(cmd.Context(), []byte(sources[0].Text))
			if err != nil {
				return err
			}
			if err := answer.printRaw(cmd); err != nil {
				return err
			}
			return answer.status()
		},
	}
}

func newAdmit() *cobra.Command {
	var in inputs
	cmd := &cobra.Command{
		Use:   "admit [FILE...]",
		Short: "Answer an AdmissionReview on standard input",
		Long: `Answer an AdmissionReview on standard input, as a validating webhook would.

Each FILE is a document of the administrator's, which the object is merged over.

Exit status: 0 a review was printed, whatever its verdict; 1 the input is no review.`,
		Example: "  kubectl fairlead admit --policy team.yaml < review.json",
		RunE: func(cmd *cobra.Command, paths []string) error {
			reader := newReader(cmd)
			review, err := reader.Sources(input.Stdin)
			if err != nil {
				return err
			}
			request, err := in.request(cmd, reader, paths)
			if err != nil {
				return err
			}
			request.Sources, request.Format = append(request.Sources, review...), "text"
			answer, err := ask(cmd.Context(), request)
			if err != nil {
				return err
			}
			if err := answer.printOutput(cmd); err != nil || answer.Review != nil {
				return err
			}
			return answer.status()
		},
	}
	in.addDocumentFlags(cmd)
	return cmd
}

func newFn() *cobra.Command {
	return &cobra.Command{
		Use:   "fn",
		Short: "Run as a KRM function, for kustomize",
		Long: `Run as a KRM function: read a ResourceList on standard input, and print one.

Have kustomize run it by listing a ControlPlaneBalancer under 'generators', with:

  annotations:
    config.kubernetes.io/function: |
      exec: {path: kubectl-fairlead, args: [fn]}

Under 'transformers', it also puts kube-vip or keepalived into the
kustomization's KubeadmControlPlane.`,
		Example:           "  kustomize build --enable-alpha-plugins --enable-exec .",
		Args:              needsArguments(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			sources, err := newReader(cmd).Sources(input.Stdin)
			if err != nil {
				return err
			}
			answer, err := ask(cmd.Context(), fairlead.Request{Op: "fn", Input: fairlead.Input{Sources: sources}})
			if err != nil {
				return err
			}
			if err := answer.printOutput(cmd); err != nil {
				return err
			}
			return answer.status()
		},
	}
}
