package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const cluster = `cluster:
  name: prod
  kubernetesVersion: v1.33.4
  endpoint: {domain: api.prod.example}
  balancer: {type: haproxy}
hosts:
  - {name: cp-1, roles: [control-plane], address: 192.0.2.11/24}
  - {name: cp-2, roles: [control-plane], address: 192.0.2.12/24}
  - {name: cp-3, roles: [control-plane], address: 192.0.2.13/24}
  - {name: worker-1, roles: [worker], address: 192.0.2.21/24}
  - {name: worker-2, roles: [worker], address: 192.0.2.22/24}
`

var (
	brokenCluster = strings.Replace(cluster, "192.0.2.12", "192.0.2.11", 1)
	evenCluster   = strings.Replace(cluster, "cp-3, roles: [control-plane]", "cp-3, roles: [worker]", 1)
)

var here, repository, plugin string

func TestMain(m *testing.M) {
	var err error
	if here, err = os.Getwd(); err != nil {
		log.Fatal(err)
	}
	repository = filepath.Join(here, "..", "..")
	plugin = filepath.Join(repository, "dist", "kubectl-fairlead")
	cache, err := os.MkdirTemp("", "fairlead-cache-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(cache)
	// No test may see the user's cache or cluster.
	os.Setenv("FAIRLEAD_CACHE_DIR", cache)
	os.Setenv("KUBECONFIG", filepath.Join(cache, "no-kubeconfig"))
	os.Setenv("PATH", filepath.Dir(plugin)+string(os.PathListSeparator)+os.Getenv("PATH"))
	m.Run()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// shell runs programs in a folder of its own.
type shell struct {
	t     *testing.T
	dir   string
	stdin string
	env   []string
}

// newShell starts with cluster.yaml, and further files as pairs of name and text.
func newShell(t *testing.T, files ...string) shell {
	s := shell{t: t, dir: t.TempDir()}
	s.write("cluster.yaml", cluster)
	for i := 0; i < len(files); i += 2 {
		s.write(files[i], files[i+1])
	}
	return s
}

func (s shell) path(name string) string { return filepath.Join(s.dir, name) }

func (s shell) write(name, text string) {
	s.t.Helper()
	check(s.t, os.MkdirAll(filepath.Dir(s.path(name)), 0o755))
	check(s.t, os.WriteFile(s.path(name), []byte(text), 0o644))
}

func (s shell) withStdin(text string) shell {
	s.stdin = text
	return s
}

func (s shell) withEnv(variables ...string) shell {
	s.env = variables
	return s
}

func (s shell) fairlead(status int, args ...string) result {
	s.t.Helper()
	return s.run(status, plugin, args...)
}

// run fails the test unless the program exits with status.
func (s shell) run(status int, program string, args ...string) result {
	s.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(s.t.Context(), program, args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = s.dir, strings.NewReader(s.stdin), &stdout, &stderr
	cmd.Env = append(cmd.Environ(), s.env...)
	var exit *exec.ExitError
	if err := cmd.Run(); !errors.As(err, &exit) {
		check(s.t, err)
	}
	if got := cmd.ProcessState.ExitCode(); got != status {
		s.t.Fatalf("%s %q: exit status %d, want %d\n%.2000s\n%.2000s", program, args, got, status, &stdout, &stderr)
	}
	return result{stream{s.t, stdout.String()}, stream{s.t, stderr.String()}}
}

type result struct{ stdout, stderr stream }

type stream struct {
	t    *testing.T
	text string
}

func (s stream) has(parts ...string) stream {
	s.t.Helper()
	for _, part := range parts {
		if !strings.Contains(s.text, part) {
			s.t.Errorf("%q is not in:\n%s", part, s.text)
		}
	}
	return s
}

func (s stream) lacks(parts ...string) stream {
	s.t.Helper()
	for _, part := range parts {
		if strings.Contains(s.text, part) {
			s.t.Errorf("%q is in:\n%s", part, s.text)
		}
	}
	return s
}

func (s stream) is(want string) {
	s.t.Helper()
	if s.text != want {
		s.t.Errorf("got:\n%s\nwant:\n%s", s.text, want)
	}
}

type diagnostic struct{ Code, Message, Host string }

type response struct {
	Diagnostics []diagnostic
	Artifacts   []struct{ ID, Path, Content string }
	Files       []struct {
		Paths         []string
		Mode, Content string
	}
	Document struct {
		Hosts []struct{ Name, Address string }
	}
}

func (s stream) response() (r response) {
	s.t.Helper()
	check(s.t, json.Unmarshal([]byte(s.text), &r))
	return r
}
