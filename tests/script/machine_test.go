// Package script_test runs fairlead's shell scripts. Each test gets a machine of its own: new mount, network and
// process namespaces, with an empty /etc and /var/lib.
package script_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

const insideVariable = "FAIRLEAD_TEST_ISOLATED"

// onMachine runs body in a copy of this test process, inside new namespaces.
func onMachine(t *testing.T, body func(t *testing.T)) {
	if os.Getenv(insideVariable) == t.Name() && os.Getpid() == 1 {
		body(t)
		return
	}
	t.Parallel()
	cmd := exec.Command("unshare", "--mount", "--net", "--pid", "--cgroup", "--fork", "--mount-proc", "--kill-child",
		"testdata/isolate.sh", os.Args[0], "-test.v", "-test.run=^"+strings.ReplaceAll(t.Name(), "/", "$/^")+"$")
	cmd.Env = append(os.Environ(), insideVariable+"="+t.Name())
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	output, err := cmd.CombinedOutput()
	if err != nil || !strings.Contains(string(output), "--- PASS: "+t.Name()+" ") {
		t.Fatalf("%v\n%s", err, output)
	}
	t.Logf("%s", output)
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// command runs a program that must succeed, and returns what it printed.
func command(t *testing.T, name string, args ...string) string {
	t.Helper()
	output, err := exec.Command(name, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", name, strings.Join(args, " "), err, output)
	}
	return string(output)
}

func write(path, text string, mode fs.FileMode) {
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	check(os.WriteFile(path, []byte(text), mode))
	check(os.Chmod(path, mode))
}

func read(path string) string {
	return string(must(os.ReadFile(path)))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func modeOf(path string) fs.FileMode {
	return must(os.Stat(path)).Mode().Perm()
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}

// takeLog returns what stand-ins have written to a log since the last look.
func takeLog(path string) string {
	text, _ := os.ReadFile(path)
	check(os.RemoveAll(path))
	return string(text)
}

func wantCalls(t *testing.T, calls ...string) {
	t.Helper()
	equal(t, "calls", strings.TrimSpace(takeLog("/run/calls")), strings.Join(calls, "\n"))
}

// A tree maps each path to a description of what is there.
type tree map[string]string

// contents describes modes and bytes.
func contents(folders ...string) tree {
	return describe(folders, func(path string, info fs.FileInfo) string {
		if info.Mode().IsRegular() {
			return read(path)
		}
		return ""
	})
}

// stamps changes with any write at all, even one of the same bytes.
func stamps(folders ...string) tree {
	return describe(folders, func(_ string, info fs.FileInfo) string {
		stat := info.Sys().(*syscall.Stat_t)
		return fmt.Sprint(stat.Ino, stat.Size, stat.Ctim)
	})
}

func describe(folders []string, detail func(string, fs.FileInfo) string) tree {
	found := tree{}
	for _, folder := range folders {
		check(filepath.Walk(folder, func(path string, info fs.FileInfo, err error) error {
			if err == nil {
				found[path] = info.Mode().String() + " " + detail(path, info)
			}
			return err
		}))
	}
	return found
}

func sameTree(t *testing.T, what string, got, want tree) {
	t.Helper()
	both := maps.Clone(got)
	maps.Copy(both, want)
	for _, path := range slices.Sorted(maps.Keys(both)) {
		equal(t, what+": "+path, got[path], want[path])
	}
}

// wantPrivate fails if a file that holds the secret may be read by anybody but its owner.
func wantPrivate(t *testing.T, secret string, folders ...string) {
	t.Helper()
	for path, description := range contents(folders...) {
		if strings.Contains(description, secret) && modeOf(path)&0o077 != 0 {
			t.Errorf("%s holds a secret and has mode %o", path, modeOf(path))
		}
	}
}
