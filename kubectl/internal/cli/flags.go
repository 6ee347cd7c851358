package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// choice is a flag's value, one of a few words. The first is the default.
type choice struct {
	value   string
	choices []string
}

func (c *choice) add(cmd *cobra.Command, name, shorthand, usage string, choices ...string) {
	*c = choice{value: choices[0], choices: choices}
	cmd.Flags().VarP(c, name, shorthand, usage+": "+strings.Join(choices, ", "))
	must(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return "string" }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.choices, value) {
		return fmt.Errorf("choose from %s", strings.Join(c.choices, ", "))
	}
	c.value = value
	return nil
}

// word is a flag's value that may not be empty: `--host "$unset"` must not come to mean all hosts.
type word struct {
	value *string
}

func addWord(cmd *cobra.Command, value *string, name, usage string) {
	cmd.Flags().Var(word{value}, name, usage)
}

func addFolder(cmd *cobra.Command, value *string, name, usage string) {
	addWord(cmd, value, name, usage)
	must(cmd.MarkFlagDirname(name))
}

func (w word) String() string { return *w.value }
func (w word) Type() string   { return "string" }

func (w word) Set(value string) error {
	if value == "" {
		return errors.New("it must not be empty")
	}
	*w.value = value
	return nil
}

// assignments collects each PATH=VALUE. Unlike pflag's own maps, it leaves commas and quotes in a value alone.
type assignments map[string]string

func (a assignments) String() string { return "" }
func (a assignments) Type() string   { return "string" }

func (a assignments) Set(assignment string) error {
	path, value, found := strings.Cut(assignment, "=")
	if !found || path == "" {
		return errors.New("write PATH=VALUE, such as cluster.balancer.type=haproxy")
	}
	a[path] = value
	return nil
}

// must is for cobra's calls that fail only on a misspelt flag name.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
