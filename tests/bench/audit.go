package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

const auditedConfig = "../../examples/imports/haproxy-keepalived/haproxy.cfg"

// printAudit compares an audit with haproxy's own check, which only parses and starts no probe.
func printAudit(engine *fairlead.Engine) {
	scratch := must(os.MkdirTemp("", "fairlead-bench"))
	defer os.RemoveAll(scratch)
	inProcess, peer := againstHAProxy(engine, scratch)
	plugin := func() { runPlugin(scratch, "check", auditedConfig) }

	printHeader("An audit of one `haproxy.cfg`", "fairlead", "`haproxy -c`", "Times faster")
	for _, row := range []struct {
		name string
		work func()
	}{{"`Check`, in process", inProcess}, {"the plugin, with a warm cache", plugin}} {
		ours, theirs := race(row.work, peer)
		printRow(row.name, ours.asTime(), theirs.asTime(), theirs.over(ours).asRatio())
	}
}

// againstHAProxy checks that both sides take the config and refuse a broken one, and then gives their work.
func againstHAProxy(engine *fairlead.Engine, scratch string) (ours, theirs func()) {
	passesAudit := func(text string) bool {
		return must(engine.Check(ctx, fairlead.Input{Sources: []fairlead.Source{{Name: "haproxy.cfg", Text: text}}})).OK
	}
	passesHAProxy := func(path string) bool { return exec.Command("haproxy", "-c", "-f", path).Run() == nil }
	good, brokenFile := string(must(os.ReadFile(auditedConfig))), filepath.Join(scratch, "haproxy.cfg")
	broken := strings.Replace(good, "default_backend api-servers", "default_backend missing", 1)
	must(0, os.WriteFile(brokenFile, []byte(broken), 0o600))
	requireSame("the verdicts", []bool{true, true, false, false},
		[]bool{passesAudit(good), passesHAProxy(auditedConfig), passesAudit(broken), passesHAProxy(brokenFile)})
	return func() { passesAudit(good) }, func() { passesHAProxy(auditedConfig) }
}
