package cli

import (
	"github.com/spf13/cobra"

	fairlead "github.com/fairlead-lb/fairlead/go"
	"github.com/fairlead-lb/fairlead/kubectl/internal/input"
)

// inputs holds the flags that say what to send to the engine.
type inputs struct {
	set       assignments
	policy    string
	templates string
	observed  string
	strict    bool
	host      string
}

func (in *inputs) addFlags(cmd *cobra.Command) {
	in.addDocumentFlags(cmd)
	addFolder(cmd, &in.observed, "observed", "read the hosts' present files from `DIR`, which has a folder for each host")
}

func (in *inputs) addDocumentFlags(cmd *cobra.Command) {
	in.set = assignments{}
	cmd.Flags().Var(in.set, "set", "set a field of the document, as `PATH=VALUE`; may be repeated")
	must(cmd.RegisterFlagCompletionFunc("set", cobra.NoFileCompletions))
	addWord(cmd, &in.policy, "policy", "apply the severities and rules in `FILE`, over the input's own")
	addFolder(cmd, &in.templates, "templates", "replace or extend the built-in templates with those in `DIR`")
	cmd.Flags().BoolVar(&in.strict, "strict", false, "treat warnings as errors")
}

func (in *inputs) addHostFlag(cmd *cobra.Command, usage string) {
	addWord(cmd, &in.host, "host", usage)
	must(cmd.RegisterFlagCompletionFunc("host", cobra.NoFileCompletions))
}

func newReader(cmd *cobra.Command) *input.Reader {
	return input.NewReader(cmd.InOrStdin(), cmd.ErrOrStderr(), func(entries []string) (*fairlead.Selection, error) {
		engine, err := quickEngine(cmd.Context())
		if err != nil {
			return nil, err
		}
		return engine.Select(cmd.Context(), entries)
	})
}

// request reads paths, and whatever the flags name, into a request for the operation that cmd is named after.
func (in *inputs) request(cmd *cobra.Command, reader *input.Reader, paths []string) (r fairlead.Request, err error) {
	r = fairlead.Request{Op: cmd.Name(), Strict: in.strict}
	r.Set = make(map[string]any, len(in.set))
	for path, value := range in.set {
		r.Set[path] = value
	}
	if in.host != "" {
		r.Host = &in.host
	}
	if r.Sources, err = reader.Sources(paths...); err != nil {
		return r, err
	}
	if in.policy != "" {
		policy, err := reader.Sources(in.policy)
		if err != nil {
			return r, err
		}
		for _, source := range policy {
			source.Policy = true
			r.Sources = append(r.Sources, source)
		}
	}
	if in.templates != "" {
		if r.Templates, err = reader.Templates(in.templates); err != nil {
			return r, err
		}
	}
	if in.observed != "" {
		r.Observed.Files, err = reader.HostFiles(in.observed)
	}
	return r, err
}
