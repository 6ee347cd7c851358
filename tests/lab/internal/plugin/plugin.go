// Package plugin runs the built kubectl-fairlead, as a user does.
package plugin

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// A Bundle is a folder that `--out` wrote, with the response that goes with it.
type Bundle struct {
	Response
	dir string
}

// Program is the path of the built plugin.
func Program() string {
	_, thisFile, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(thisFile), "../../../../dist/kubectl-fairlead")
}

// Render runs `render` on a document.
func Render(t testing.TB, document Document) Bundle {
	t.Helper()
	file := filepath.Join(t.TempDir(), "cluster.json")
	text, err := json.Marshal(document)
	if err := errors.Join(err, os.WriteFile(file, text, 0o600)); err != nil {
		t.Fatal(err)
	}
	return Write(t, "render", file)
}

// Write runs a command with `--out`.
func Write(t testing.TB, args ...string) Bundle {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "out")
	return Bundle{respond(t, append(args, "--out", dir)), dir}
}

// Import runs `import`, and gives the document and a file that holds it.
func Import(t testing.TB, args ...string) (Document, string) {
	t.Helper()
	args = append([]string{"import"}, args...)
	file := filepath.Join(t.TempDir(), "cluster.yaml")
	if err := os.WriteFile(file, run(t, args), 0o600); err != nil {
		t.Fatal(err)
	}
	return respond(t, args).Document, file
}

// Script gives a host's script.
func (b Bundle) Script(host string) (string, error) {
	text, err := os.ReadFile(filepath.Join(b.dir, "scripts", host+".sh"))
	return string(text), err
}

func respond(t testing.TB, args []string) (response Response) {
	t.Helper()
	output := run(t, append(args, "-o", "json"))
	if err := json.Unmarshal(output, &response); err != nil {
		t.Fatalf("%s: %v\n%s", args, err, output)
	}
	return response
}

func run(t testing.TB, args []string) []byte {
	t.Helper()
	cmd := exec.Command(Program(), args...)
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	output, err := cmd.Output()
	differs := args[0] == "diff" && cmd.ProcessState.ExitCode() == 1
	if err != nil && !differs {
		t.Fatalf("%s: %v\n%s%s", cmd, err, &complaint, output)
	}
	return output
}
