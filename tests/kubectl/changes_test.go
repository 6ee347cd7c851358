package e2e

import (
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
