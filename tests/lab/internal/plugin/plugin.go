// Package plugin runs the built kubectl-fairlead, and the scripts that it writes, as a user does.
package plugin

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/network"
)

// From tests/lab, where the tests run.
const program = "../../dist/kubectl-fairlead"

// A numbered line of RUN.md: its phase, and its hosts.
var runLine = regexp.MustCompile("(?m)^\\d+\\. `(\\w+)`[^:]*: (.*)$")

// A Bundle is a folder that `--out` wrote, with the response that goes with it.
type Bundle struct {
	Response
	// Order is what RUN.md says to run.
	Order []Run

	dir string
}

// A Run is one phase of one host's script.
type Run struct{ Host, Phase string }

// Render runs `render`.
func Render(t testing.TB, document Document) Bundle {
	t.Helper()
	return bundle(t, "render", document)
}

// Diff runs `diff`.
func Diff(t testing.TB, old, next Document) Bundle {
	t.Helper()
	return bundle(t, "diff", old, next)
}

// Remove runs `remove`, for all hosts.
func Remove(t testing.TB, document Document) Bundle {
	t.Helper()
	return bundle(t, "remove", document)
}

func bundle(t testing.TB, command string, documents ...Document) Bundle {
	t.Helper()
	b := Bundle{dir: filepath.Join(t.TempDir(), "out")}
	cmd := exec.Command(program, command, "-o", "json", "--out", b.dir)
	for _, document := range documents {
		file := filepath.Join(t.TempDir(), "cluster.json")
		text, err := json.Marshal(document)
		if err := errors.Join(err, os.WriteFile(file, text, 0o600)); err != nil {
			t.Fatal(err)
		}
		cmd.Args = append(cmd.Args, file)
	}
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	output, err := cmd.Output()
	differs := command == "diff" && cmd.ProcessState.ExitCode() == 1
	if err != nil && !differs {
		t.Fatalf("%s: %v\n%s%s", cmd, err, &complaint, output)
	}
	if err := json.Unmarshal(output, &b.Response); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	instructions := b.read(t, "RUN.md")
	for _, line := range runLine.FindAllStringSubmatch(instructions, -1) {
		for host := range strings.FieldsSeq(strings.NewReplacer(",", " ", " and ", " ").Replace(line[2])) {
			b.Order = append(b.Order, Run{host, line[1]})
		}
	}
	if len(b.Order) == 0 {
		t.Fatalf("%s gave nothing to run:\n%s", command, instructions)
	}
	return b
}

// RunPhase feeds a host its script, as `ssh HOST sudo sh -s` does. The test fails unless the script succeeds.
func (b Bundle) RunPhase(t testing.TB, host *network.Host, args ...string) {
	t.Helper()
	script := b.read(t, "scripts/"+host.Name+".sh")
	output, err := host.RunWithInput(script, append([]string{"sh", "-s", "--"}, args...)...)
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("%s %s:\n%s", host.Name, args, strings.TrimSpace(output))
}

func (b Bundle) read(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(b.dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
