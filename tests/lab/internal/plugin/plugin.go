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

// Program is the path of the built plugin.
func Program() string {
	_, thisFile, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(thisFile), "../../../../dist/kubectl-fairlead")
}

// Render runs `render` on a document.
func Render(t testing.TB, document Document) Response {
	t.Helper()
	file := filepath.Join(t.TempDir(), "cluster.json")
	text, err := json.Marshal(document)
	if err := errors.Join(err, os.WriteFile(file, text, 0o600)); err != nil {
		t.Fatal(err)
	}
	return Ask(t, "render", file)
}

// Ask runs a command, and gives its response.
func Ask(t testing.TB, args ...string) Response {
	t.Helper()
	return respond(t, args)
}

// Audit runs `check` on files with these texts, and gives the codes that it reports.
func Audit(t testing.TB, texts ...string) (codes []string) {
	t.Helper()
	args := []string{"check"}
	for _, text := range texts {
		file := filepath.Join(t.TempDir(), "config")
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		args = append(args, file)
	}
	for _, diagnostic := range respond(t, args).Diagnostics {
		codes = append(codes, diagnostic.Code)
	}
	return codes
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
	isAnswer := (args[0] == "diff" || args[0] == "check") && cmd.ProcessState.ExitCode() == 1
	if err != nil && !isAnswer {
		t.Fatalf("%s: %v\n%s%s", cmd, err, &complaint, output)
	}
	return output
}
