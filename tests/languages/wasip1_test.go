// Package languages_test runs the WASI preview 1 command on hosts as they come, with none of fairlead's Go code.
package languages_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
	"github.com/tetratelabs/wazero/sys"
)

const (
	command     = "../../dist/fairlead-wasip1.wasm"
	nodeExample = "../../examples/node/command.js"
)

// host runs the command once, and gives its exit status.
type host func(t *testing.T, stdin io.Reader, stdout, stderr io.Writer) int

func onWazero(t *testing.T) host {
	module, err := os.ReadFile(command)
	check(t, err)
	runtime := wazero.NewRuntime(t.Context())
	t.Cleanup(func() { runtime.Close(t.Context()) })
	wasi_snapshot_preview1.MustInstantiate(t.Context(), runtime)
	compiled, err := runtime.CompileModule(t.Context(), module)
	check(t, err)
	return func(t *testing.T, stdin io.Reader, stdout, stderr io.Writer) int {
		config := wazero.NewModuleConfig().WithStdin(stdin).WithStdout(stdout).WithStderr(stderr)
		instance, err := runtime.InstantiateModule(t.Context(), compiled, config)
		if exit := (*sys.ExitError)(nil); errors.As(err, &exit) {
			return int(exit.ExitCode())
		}
		check(t, err)
		check(t, instance.Close(t.Context()))
		return 0
	}
}

func onNode(options ...string) host {
	return func(t *testing.T, stdin io.Reader, stdout, stderr io.Writer) int {
		node := exec.CommandContext(t.Context(), "node", append(options, nodeExample, command)...)
		node.Stdin, node.Stdout, node.Stderr = stdin, stdout, stderr
		if err := node.Run(); node.ProcessState == nil {
			t.Fatal(err)
		}
		return node.ProcessState.ExitCode()
	}
}

type testCase struct {
	Request  json.RawMessage
	SHA256   string
	Response struct{ OK bool }
}

func readCase(t *testing.T, file string) (c testCase) {
	data, err := os.ReadFile(file)
	check(t, err)
	check(t, json.Unmarshal(data, &c))
	return c
}

func (c testCase) want(t *testing.T, run host, stdin io.Reader) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	status := run(t, stdin, &stdout, &stderr)
	if fmt.Sprintf("%x", sha256.Sum256(stdout.Bytes())) != c.SHA256 || status != map[bool]int{true: 0, false: 1}[c.Response.OK] {
		t.Errorf("status %d, with %.500s\n%s", status, &stdout, &stderr)
	}
}

func TestCommand(t *testing.T) {
	files, _ := filepath.Glob("../cases/expected/*.json")
	if len(files) == 0 {
		t.Fatal("tests/cases/expected holds no cases")
	}
	wazero := onWazero(t)
	for name, run := range map[string]host{"wazero": wazero, "node": onNode()} {
		for _, file := range files {
			t.Run(name+"/"+filepath.Base(file), func(t *testing.T) {
				c := readCase(t, file)
				c.want(t, run, bytes.NewReader(c.Request))
			})
		}
	}
	// Node's fast calls into WASI can crash it while a module reads tens of megabytes.
	for name, run := range map[string]host{"wazero": wazero, "node": onNode("--no-turbo-fast-api-calls")} {
		t.Run(name+"/bad and large requests", func(t *testing.T) {
			for request, code := range map[string]string{
				"":                          "invalid-syntax",
				"{\"op\": \"\xff\"}":        "invalid-syntax",
				strings.Repeat(" ", 65<<20): "limit-exceeded",
			} {
				var stdout bytes.Buffer
				if status := run(t, strings.NewReader(request), &stdout, t.Output()); status != 1 || !strings.Contains(stdout.String(), code) {
					t.Errorf("%.20q gave status %d, with %s", request, status, &stdout)
				}
			}
		})
	}
	t.Run("a stream that fails", func(t *testing.T) {
		var stdout, stderr bytes.Buffer
		status := wazero(t, iotest.ErrReader(errors.New("broken")), &stdout, &stderr)
		if status != 1 || stdout.Len() > 0 || !strings.HasPrefix(stderr.String(), "fairlead: ") {
			t.Errorf("status %d, with %q and %q", status, &stdout, &stderr)
		}
	})
}

// Node makes a pipe non-blocking as soon as a script touches process.stdin.
func TestCommand_waitsForAPipeThatDoesNotBlock(t *testing.T) {
	c := readCase(t, "../cases/expected/example-haproxy.json")
	half := len(c.Request) / 2
	stdin := io.MultiReader(bytes.NewReader(c.Request[:half]), pause(2*time.Second), bytes.NewReader(c.Request[half:]))
	c.want(t, onNode("--import", "data:text/javascript,process.stdin"), stdin)
}

type pause time.Duration

func (p pause) Read([]byte) (int, error) {
	time.Sleep(time.Duration(p))
	return 0, io.EOF
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
