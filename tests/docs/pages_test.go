// Package docs runs the commands that the Markdown pages show, and follows their links. CONTRIBUTING.md says how to write
// a page for it.
package docs

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

var repository, _ = filepath.Abs("../..")

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func output(t *testing.T, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir, command.Stderr = repository, &stderr
	stdout, err := command.Output()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", program, args, err, &stderr)
	}
	return strings.TrimSpace(string(stdout))
}

// files are those that a commit of this tree would have.
func files(t *testing.T, patterns ...string) (names []string) {
	listed := output(t, "git", append([]string{"ls-files", "-z", "--cached", "--others", "--exclude-standard", "--"}, patterns...)...)
	for name := range strings.SplitSeq(listed, "\x00") {
		if info, err := os.Stat(filepath.Join(repository, name)); err == nil && !info.IsDir() {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		t.Fatalf("no file matches %q", patterns)
	}
	return names
}

type page struct {
	source []byte
	nodes  []ast.Node // in the order of the text
}

func readPage(t *testing.T, name string) page {
	source, err := os.ReadFile(filepath.Join(repository, name))
	check(t, err)
	p := page{source: source}
	root := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	check(t, ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			p.nodes = append(p.nodes, node)
		}
		return ast.WalkContinue, nil
	}))
	return p
}

func (p page) textOf(block ast.Node) string { return string(block.Lines().Value(p.source)) }
