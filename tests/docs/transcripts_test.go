package docs

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/yuin/goldmark/ast"
)

var update = flag.Bool("update", false, "rewrite the output in the pages")

const (
	prompt  = "$ "
	leftOut = "..."
	// The shell prints this, and the exit status, after each command.
	endMark = "\x1e"
)

var hiddenCommand = regexp.MustCompile(`^<!-- test: (.*) -->\s*$`)

// A command is a line of a `console` block, or a comment that prepares the next ones.
type command struct {
	text     string
	isHidden bool
	// The page shows its output in the bytes from start to end.
	start, end int
}

func (p page) commands(t *testing.T, name string) (commands []command) {
	for _, node := range p.nodes {
		switch node := node.(type) {
		case *ast.HTMLBlock:
			if match := hiddenCommand.FindStringSubmatch(p.textOf(node)); match != nil {
				commands = append(commands, command{text: match[1], isHidden: true})
			}
		case *ast.FencedCodeBlock:
			if string(node.Language(p.source)) != "console" {
				continue
			}
			if node.Parent().Kind() != ast.KindDocument || !strings.HasPrefix(p.textOf(node), prompt) {
				t.Fatalf("%s: a console block must start with a command, and not be indented:\n%s", name, p.textOf(node))
			}
			for i := range node.Lines().Len() {
				line := node.Lines().At(i)
				if text, isCommand := strings.CutPrefix(string(line.Value(p.source)), prompt); isCommand {
					commands = append(commands, command{text: strings.TrimSpace(text), start: line.Stop})
				}
				commands[len(commands)-1].end = line.Stop
			}
		}
	}
	return commands
}

// TestTranscripts gives each page one shell, which starts beside a copy of the checkout.
func TestTranscripts(t *testing.T) {
	environment, count := sharedEnvironment(t), 0
	for _, name := range files(t, "*.md") {
		p := readPage(t, name)
		// Any other page may show commands that need a cluster.
		if !strings.HasPrefix(name, "docs/guides/") && !bytes.Contains(p.source, []byte("\n<!-- test: ")) {
			continue
		}
		commands := p.commands(t, name)
		if len(commands) == 0 {
			t.Errorf("%s has no command", name)
		}
		count++
		t.Run(name, func(t *testing.T) {
			rewritten, copied := "", 0
			for i, result := range run(t, commands, environment) {
				c := commands[i]
				shown := string(p.source[c.start:c.end])
				// 1 is a finding or a difference, which the output must show.
				showsStatus := i+1 < len(commands) && commands[i+1].text == "echo $?"
				if result.status > 1 && !showsStatus || result.status == 1 && (c.isHidden || shown == leftOut+"\n") {
					t.Fatalf("`%s` exits with %d:\n%s", c.text, result.status, result.output)
				}
				if c.isHidden {
					continue
				}
				fitted := fit(shown, result.output)
				if fitted != shown && !*update {
					t.Errorf("`%s` prints:\n%s\nThe page has:\n%s\nRun `make update-docs`, and read the diff.", c.text, fitted, shown)
				}
				rewritten, copied = rewritten+string(p.source[copied:c.start])+fitted, c.end
			}
			if *update {
				check(t, os.WriteFile(filepath.Join(repository, name), append([]byte(rewritten), p.source[copied:]...), 0o644))
			}
		})
	}
	if count == 0 {
		t.Error("no page has a command")
	}
}

type result struct {
	output string
	status int
}

func run(t *testing.T, commands []command, environment []string) (results []result) {
	home, testdata := t.TempDir(), filepath.Join(repository, "tests/docs/testdata")
	copyCheckout(t, filepath.Join(home, "fairlead"))
	script := ". \"$TESTDATA/functions.sh\"\n"
	for _, c := range commands {
		script += fmt.Sprintf("%s\nstatus=$?; printf '%s%%d%[2]s' $status; (exit $status)\n", c.text, endMark)
	}
	shell := exec.CommandContext(t.Context(), "sh", "-c", script+"exit 0")
	shell.Dir = home
	shell.Env = slices.Concat(shell.Environ(), environment, []string{
		"HOME=" + home, "SITE=" + t.TempDir(), "TESTDATA=" + testdata, "KUBECONFIG=" + filepath.Join(home, "no-kubeconfig"),
		"PATH=" + strings.Join([]string{filepath.Join(testdata, "bin"), filepath.Join(repository, "dist"), os.Getenv("PATH")}, ":"),
	})
	printed, err := shell.CombinedOutput()
	parts := strings.Split(string(printed), endMark)
	if err != nil || len(parts) != 2*len(commands)+1 {
		t.Fatalf("the shell ended early (%v):\n%s", err, printed)
	}
	for i := range commands {
		status, err := strconv.Atoi(parts[2*i+1])
		check(t, err)
		results = append(results, result{parts[2*i], status})
	}
	return results
}

// copyCheckout copies what the pages use, with the engine that was just built in place of the committed one.
func copyCheckout(t *testing.T, to string) {
	for _, name := range files(t, "examples", "go", "executors", "kubectl", "tests/released") {
		from := name
		if name == "go/fairlead.core.wasm" {
			from = "dist/fairlead.core.wasm"
		}
		content, err := os.ReadFile(filepath.Join(repository, from))
		check(t, err)
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(to, name)), 0o755))
		check(t, os.WriteFile(filepath.Join(to, name), content, 0o644))
	}
}

// fit returns the output as the page should show it. Where the page leaves lines out, so does the result: an excerpt that
// has changed is found again by its first and last lines. If one of those is gone, the result is the whole output.
func fit(shown, output string) string {
	if output == "" {
		return ""
	}
	rest := strings.Split(strings.TrimSuffix(output, "\n"), "\n")
	for i := range rest {
		rest[i] = strings.TrimRight(rest[i], " ")
	}
	whole := strings.Join(rest, "\n") + "\n"

	excerpts := [][]string{nil}
	for line := range strings.Lines(shown) {
		if line = strings.TrimSuffix(line, "\n"); line == leftOut {
			excerpts = append(excerpts, nil)
		} else {
			excerpts[len(excerpts)-1] = append(excerpts[len(excerpts)-1], line)
		}
	}
	if len(excerpts) == 1 {
		return whole
	}
	var fitted []string
	for i, excerpt := range excerpts {
		if i > 0 {
			fitted = append(fitted, leftOut)
		}
		if len(excerpt) == 0 {
			continue
		}
		start, end := find(excerpt, rest)
		if start < 0 {
			return whole
		}
		if i == 0 {
			start = 0
		}
		if i == len(excerpts)-1 {
			end = len(rest)
		}
		fitted, rest = append(fitted, rest[start:end]...), rest[end:]
	}
	return strings.Join(fitted, "\n") + "\n"
}

// find returns where the excerpt is, or else its first and last lines, or else -1.
func find(excerpt, lines []string) (start, end int) {
	for start := 0; start+len(excerpt) <= len(lines); start++ {
		if slices.Equal(lines[start:start+len(excerpt)], excerpt) {
			return start, start + len(excerpt)
		}
	}
	if start = slices.Index(lines, excerpt[0]); start >= 0 {
		if last := slices.Index(lines[start:], excerpt[len(excerpt)-1]); last >= 0 {
			return start, start + last + 1
		}
	}
	return -1, -1
}

func TestFit(t *testing.T) {
	const output = "a b c d e "
	lines := strings.NewReplacer(" ", "\n").Replace
	for shown, want := range map[string]string{
		"":                 output,
		"a b ":             output,
		"... ":             "... ",
		"a ... e ":         "a ... e ",
		"... b c ... ":     "... b c ... ",
		"... b x d ... ":   "... b c d ... ",
		"b ... ":           "a b ... ",
		"... d ":           "... d e ",
		"... x ... ":       output,
		"... d ... b ... ": output,
	} {
		if got := fit(lines(shown), lines(output)); got != lines(want) {
			t.Errorf("%q became %q, want %q", shown, got, lines(want))
		}
	}
}
