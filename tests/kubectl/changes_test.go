package e2e

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestScript(t *testing.T) {
	sh := newShell(t)
	script := sh.fairlead(0, "script", "cluster.yaml", "--host", "worker-1").stdout.has("#!/bin/sh", "haproxy.cfg")
	sh.withStdin(script.text).run(0, "sh", "-n")
	sh.fairlead(1, "script", "cluster.yaml", "--host", "worker-9").stderr.has("worker-9")
}

func TestDiff(t *testing.T) {
	sh := newShell(t, "moved.yaml", strings.Replace(cluster, "192.0.2.13", "192.0.2.14", 1), "broken.yaml", brokenCluster)
	sh.write("saved.json", sh.fairlead(0, "render", "cluster.yaml", "-o", "json").stdout.text)
	for _, old := range []string{"cluster.yaml", "saved.json", "-"} {
		sh.withStdin(cluster).fairlead(0, "diff", old, "cluster.yaml")
		sh.withStdin(cluster).fairlead(1, "diff", old, "moved.yaml").stdout.has("192.0.2.13", "192.0.2.14")
	}
	sh.fairlead(0, "diff", "cluster.yaml", "cluster.yaml", "--set", "cluster.apiServerPort=7443")
	sh.fairlead(2, "diff", "cluster.yaml", "broken.yaml").stderr.has("duplicate-address")
	sh.fairlead(1, "diff", "cluster.yaml", "moved.yaml", "-o", "script", "--host", "worker-1").stdout.has("#!/bin/sh", "192.0.2.14")
	sh.fairlead(1, "diff", "cluster.yaml", "moved.yaml", "--out", "out").stdout.has("Wrote")
	sh.run(0, "find", "out").stdout.has("worker-1")
}

func TestRemove(t *testing.T) {
	sh := newShell(t)
	sh.fairlead(0, "remove", "cluster.yaml", "-o", "json").stdout.has("remove-file", "worker-1", "worker-2")
	sh.fairlead(0, "remove", "cluster.yaml", "--host", "worker-2", "-o", "script").stdout.has("#!/bin/sh", "haproxy.yaml")
	sh.fairlead(0, "remove", "cluster.yaml", "--out", "out")
	sh.run(0, "find", "out").stdout.has("worker-1", "worker-2")
}

func TestRender_observed(t *testing.T) {
	sh := newShell(t)
	const write = `"action":"write-file"`
	before := sh.fairlead(0, "render", "cluster.yaml", "--host", "worker-1", "-o", "json").stdout.has(write)
	for _, artifact := range before.response().Artifacts {
		sh.write("seen/worker-1"+artifact.Path, artifact.Content)
	}
	sh.fairlead(0, "render", "cluster.yaml", "--observed", "seen", "--host", "worker-1", "-o", "json").stdout.lacks(write)
	sh.fairlead(0, "render", "cluster.yaml", "--observed", "seen", "--host", "worker-2", "-o", "json").stdout.has(write)
}

// Together these files are twice what the engine takes.
func TestObserved_hostsThatEachListAllTheOthers(t *testing.T) {
	const workers = 1500
	var document, names strings.Builder
	for i := range workers {
		fmt.Fprintf(&document, "  - {name: node-%d, roles: [worker]}\n", i)
		fmt.Fprintf(&names, "10.0.%d.%d node-%d.a-long-name-for-a-cluster-in-the-west.example.org node-%[3]d\n", i/250, i%250, i)
	}
	s := newShell(t, "cluster.yaml", cluster+document.String(), "hosts", names.String()+"127.0.0.1 api.prod.example\n")
	for i := range workers {
		folder := s.path(fmt.Sprintf("observed/node-%d/etc", i))
		check(t, errors.Join(os.MkdirAll(folder, 0o755), os.Link(s.path("hosts"), folder+"/hosts")))
	}
	// The one line that matters was read, so only a host with no files must still map the domain.
	script := func(host string) stream {
		return s.fairlead(0, "script", "cluster.yaml", "--observed=observed", "--host="+host).stdout
	}
	script("node-7").lacks("step hosts-entry")
	script("worker-1").has("step hosts-entry")
}
