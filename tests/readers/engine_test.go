// Package readers_test compares what the engine reads from generated files with what their own programs read.
package readers_test

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

type object = map[string]any

type response struct {
	Diagnostics []struct{ Code, Severity, Host, Message string }
	Document    struct {
		Hosts []struct {
			Name, Address string
			Roles         []string
		}
	}
}

// engine asks the native build, whose status is 1 if the input has errors.
func engine(t *testing.T, request object) (answer response) {
	cmd := exec.Command("../../target/debug/fairlead-cli")
	cmd.Stdin = bytes.NewReader(encode(t, request))
	output, _ := cmd.Output()
	check(t, json.Unmarshal(output, &answer))
	return answer
}

func run(t *testing.T, cmd *exec.Cmd) []byte {
	t.Helper()
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd.Path, err, &complaints)
	}
	return output
}

func encode(t *testing.T, value any) []byte {
	text, err := json.Marshal(value)
	check(t, err)
	return text
}

func write(t *testing.T, path string, text []byte) {
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, text, 0o600))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type dice struct{ *rand.Rand }

func newDice(seed int) dice { return dice{rand.New(rand.NewPCG(uint64(seed), 1))} }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func (d dice) oneOf(words ...string) string { return words[d.IntN(len(words))] }
