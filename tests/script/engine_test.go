package script_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

type object = map[string]any

type artifact struct {
	Hosts               []string
	Path, Mode, Content string
	ID                  string
}

type response struct {
	Script    string
	Output    struct{ Stdout string }
	Artifacts []artifact
	Plan      []struct {
		Action, Phase, Artifact string
		Hosts                   []string
	}
	Runs []struct {
		Kind             string
		Arguments, Hosts []string
	}
	Files []struct {
		Paths   []string
		Content string
	}
}

// engine asks the native build, which starts faster than a WebAssembly one.
func engine(request object) ([]byte, error) {
	cmd := exec.Command("../../target/debug/fairlead-cli")
	cmd.Stdin = bytes.NewReader(must(json.Marshal(request)))
	return cmd.Output()
}

// call is for a request that must succeed.
func call(t *testing.T, request object) response {
	t.Helper()
	output, err := engine(request)
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	var answer response
	check(json.Unmarshal(output, &answer))
	return answer
}

// A cluster is testdata/cluster.yaml with these fields set.
type cluster object

func (c cluster) input() object {
	return object{"sources": []object{{"name": "cluster.yaml", "text": read("testdata/cluster.yaml")}}, "set": object(c)}
}

func (c cluster) call(t *testing.T, op string, fields object) response {
	t.Helper()
	request := c.input()
	request["op"] = op
	maps.Copy(request, fields)
	return call(t, request)
}

func (c cluster) with(path string, value any) cluster {
	next := maps.Clone(c)
	next[path] = value
	return next
}

func (c cluster) script(t *testing.T, host string) string {
	t.Helper()
	return c.call(t, "script", object{"host": host}).Script
}

// joinedFiles are the files that a host has once its `joined` phase has run.
func (c cluster) joinedFiles(t *testing.T, host string) (files []artifact) {
	answer := c.call(t, "render", nil)
	for _, step := range answer.Plan {
		if step.Action == "write-file" && step.Phase == "joined" && slices.Contains(step.Hosts, host) {
			files = append(files, answer.Artifacts[slices.IndexFunc(answer.Artifacts, func(a artifact) bool { return a.ID == step.Artifact })])
		}
	}
	return files
}

// bundled returns a host's script from what `--out` writes.
func (r response) bundled(t *testing.T, host string) string {
	t.Helper()
	for _, file := range r.Files {
		if slices.Contains(file.Paths, "scripts/"+host+".sh") {
			return file.Content
		}
	}
	t.Fatalf("the bundle has no script for %s", host)
	return ""
}

func shellcheck(t *testing.T, script string) {
	t.Helper()
	cmd := exec.Command("shellcheck", "-")
	cmd.Stdin = strings.NewReader(script)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("shellcheck: %v\n%s", err, output)
	}
}
