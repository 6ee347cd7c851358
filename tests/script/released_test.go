package script_test

import (
	"strings"
	"testing"
)

const released = "../released/"

func sourceOf(text string) []object {
	return []object{{"name": "input", "text": text}}
}

// A host that the released version set up has no record of its files.
func TestHostOfTheReleasedVersion(t *testing.T) {
	onShells(t, func(t *testing.T, sh *shell) {
		for name, host := range map[string]string{"keepalived": "cp-1", "haproxy": "worker-1"} {
			upgraded := sourceOf(call(t, object{"op": "import", "format": "text", "sources": sourceOf(read(released + name + ".yaml"))}).Output.Stdout)
			changed := object{"sources": upgraded, "set": object{"hosts[cp-3].state": "draining", "cluster.balancer.healthPort": 8082}}
			scriptOf := func(op string, input object) string {
				return call(t, object{"op": op, "sources": input["sources"], "set": input["set"], "bundle": true}).bundled(t, host)
			}
			setUp := func() (string, *shell) {
				root, sh := joinedRoot(sh, nil)
				sh.exits(0, read(released+name+"."+host+".sh"))
				return root, sh
			}

			root, first := setUp()
			first.exits(0, scriptOf("render", object{"sources": upgraded}))
			first.converges(scriptOf("render", changed))
			first.converges(scriptOf("remove", changed))
			for path, content := range contents(root + "/etc") {
				equal(t, path+" is left", strings.Contains(content, "healthz"), false)
			}

			// The saved response also vouches for a file whose template does not name fairlead.
			_, second := setUp()
			saved := object{"sources": sourceOf(read(released + name + ".response.json"))}
			second.converges(call(t, object{"op": "diff", "old": saved, "new": changed, "bundle": true}).bundled(t, host))
			second.exits(0, scriptOf("render", changed), "--check")

			root, third := setUp()
			config := map[string]string{"keepalived": haproxyConfig, "haproxy": proxyConfig}[name]
			write(root+config, read(root+config)+"listen mine\n", 0o644)
			third.refuses(root, scriptOf("render", changed), config)
		}
	})
}
