package e2e

import "testing"

func TestCheck_policy(t *testing.T) {
	sh := newShell(t, "even.yaml", evenCluster+"policy: {severity: {even-control-plane: warning}}\n",
		"policy.yaml", "policy: {severity: {even-control-plane: error}}\n")
	sh.fairlead(0, "check", "even.yaml").stderr.has("warning[even-control-plane]")
	sh.fairlead(1, "check", "even.yaml", "--strict").stderr.has("error[even-control-plane]")
	sh.fairlead(1, "check", "--policy", "policy.yaml", "even.yaml").stderr.has("error[even-control-plane]")
}

func TestCheck_formatsForCI(t *testing.T) {
	sh := newShell(t, "broken.yaml", brokenCluster)
	sh.fairlead(1, "check", "broken.yaml", "-o", "sarif").stdout.has(`"2.1.0"`, "duplicate-address")
	sh.fairlead(1, "check", "broken.yaml", "-o", "github").stdout.has("::error ", "file=broken.yaml", "line=8")
}

func TestRender_templates(t *testing.T) {
	sh := newShell(t, "mine/haproxy.cfg.j2", "# {{ 6 * 7 }} of our own\n", "bad/haproxy.cfg.j2", "\n{% frob %}\n")
	sh.fairlead(0, "render", "cluster.yaml", "--templates", "mine", "-o", "json").stdout.has("# 42 of our own")
	sh.fairlead(1, "render", "cluster.yaml", "--templates", "bad").stderr.has("invalid-template")
	sh.fairlead(0, "diff", "cluster.yaml", "cluster.yaml", "--templates", "mine")
	sh.write("saved.json", sh.fairlead(0, "render", "cluster.yaml", "-o", "json").stdout.text)
	sh.fairlead(1, "diff", "saved.json", "cluster.yaml", "--templates", "mine").stdout.has("+# 42 of our own")
}

func TestExplainAndSchema(t *testing.T) {
	sh := newShell(t)
	sh.fairlead(0, "explain").stdout.has("duplicate-host", "node-drift")
	sh.fairlead(0, "explain", "duplicate-host").stdout.has("duplicate-host").lacks("node-drift")
	sh.fairlead(1, "explain", "duplicate-hots").stderr.has("duplicate-host")
	sh.fairlead(0, "schema").stdout.has(`"$schema"`, `"$defs"`)
}
