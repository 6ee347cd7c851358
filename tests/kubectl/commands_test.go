package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"
)

const escape = "\x1b["

func TestRender_jsonIsTheEnginesResponse(t *testing.T) {
	sh := newShell(t)
	request, _ := json.Marshal(map[string]any{"op": "render", "sources": []any{map[string]string{"name": "cluster.yaml", "text": cluster}}})
	raw := sh.withStdin(string(request)).fairlead(0, "call").stdout.has("haproxy-config")
	sh.fairlead(0, "render", "cluster.yaml", "-o", "json").stdout.is(raw.text)
	sh.withStdin("{").fairlead(1, "call").stdout.has("invalid-syntax")
}

func TestRender_textAndFlags(t *testing.T) {
	sh := newShell(t)
	plain := sh.fairlead(0, "render", "cluster.yaml")
	plain.stdout.has("haproxy.cfg", "worker-1", "worker-2").lacks(escape)
	sh.fairlead(0, "render", "cluster.yaml", "-o", "yaml").stdout.has("ok: true")
	sh.fairlead(0, "render", "cluster.yaml", "--host", "worker-2", "-o", "json").stdout.has("worker-2").lacks("worker-1")
	sh.fairlead(0, "render", "cluster.yaml", "-o", "json", "--set", "cluster.apiServerPort=7443",
		"--set", "cluster.podSubnets=[10.1.0.0/16, fd00::/64]").stdout.has("192.0.2.11:7443")
}

func TestRender_sameFromEveryKindOfInput(t *testing.T) {
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(strings.ReplaceAll(cluster, "\n", "\r\n"))) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	settings, hosts, _ := strings.Cut(cluster, "hosts:")
	sh := newShell(t, "wide.yaml", string(wide), "bom.yaml", "\ufeff"+cluster,
		"folder/a.yaml", settings, "folder/deep/b.yaml", "hosts:"+hosts, "folder/README.md", "# Notes\n\nAsk first: [it's live.\n")
	want := sh.fairlead(0, "render", "cluster.yaml", "-o", "json").stdout.text
	for _, input := range []string{"wide.yaml", "bom.yaml", "folder", "-"} {
		sh.withStdin(cluster).fairlead(0, "render", input, "-o", "json").stdout.is(want)
	}
}

func TestRender_out(t *testing.T) {
	sh := newShell(t, "out/notes.txt", "mine", "broken.yaml", brokenCluster, "smaller.yaml", cluster[:strings.Index(cluster, "  - {name: worker-2")])
	files := sh.fairlead(0, "render", "cluster.yaml", "--out", "out", "-o", "json").stdout.has("worker-2/").response().Files
	sh.fairlead(1, "render", "broken.yaml", "--out", "out").stdout.is("")
	for _, file := range files {
		for _, name := range file.Paths {
			info, err := os.Stat(sh.path("out/" + name))
			check(t, err)
			content, _ := os.ReadFile(sh.path("out/" + name))
			if string(content) != file.Content || fmt.Sprintf("%04o", info.Mode()) != file.Mode {
				t.Errorf("%s has mode %o and holds:\n%s", name, info.Mode(), content)
			}
		}
	}

	sh.fairlead(0, "render", "smaller.yaml", "--out", "out").stdout.has("Wrote", "removed").lacks("haproxy")
	sh.run(0, "find", "out").stdout.has("worker-1", "notes.txt").lacks("worker-2")

	sh.fairlead(1, "render", "broken.yaml", "--out", "never")
	sh.run(0, "ls").stdout.lacks("never")
	sh.fairlead(2, "render", "cluster.yaml", "--out", "broken.yaml").stderr.has("cannot write to broken.yaml")
}

func TestCheck(t *testing.T) {
	sh := newShell(t, "broken.yaml", brokenCluster)
	found := sh.fairlead(1, "check", "broken.yaml")
	found.stderr.has("error[duplicate-address]", "broken.yaml:8:", "^^^").lacks(escape)
	found.stdout.lacks("duplicate-address")
	sh.fairlead(1, "check", "broken.yaml", "--color", "always").stderr.has(escape)
	sh.fairlead(0, "check", "cluster.yaml")
}

func TestImport(t *testing.T) {
	sh := newShell(t)
	imported := sh.fairlead(0, "import", "cluster.yaml").stdout.has("revision: 2").text
	sh.withStdin(imported).fairlead(0, "render", "-").stdout.is(sh.fairlead(0, "render", "cluster.yaml").stdout.text)
}

func TestHugeInput(t *testing.T) {
	// Cut short, these would be valid, so only the limit can refuse them.
	padded := func(mebibytes int) string {
		return cluster + strings.Repeat("#"+strings.Repeat(" ", 1022)+"\n", mebibytes<<10)
	}
	sh := newShell(t, "big.yaml", padded(33))
	sh.withStdin(padded(65)).fairlead(1, "check", "-").stderr.has("limit-exceeded")
	sh.fairlead(1, "check", "big.yaml", "big.yaml").stderr.has("limit-exceeded")
}

func TestWrongUsage(t *testing.T) {
	sh := newShell(t)
	for args, says := range map[string]string{
		"rendre":                          "Did you mean this?\n\trender",
		"render":                          "name a file",
		"render missing.yaml":             "cannot read missing.yaml: no such file",
		"render cluster.yaml --frob":      "See 'kubectl fairlead render --help'",
		"render cluster.yaml -o sarif":    "choose from text, json, yaml",
		"render cluster.yaml --set a":     "PATH=VALUE",
		"render cluster.yaml --host=":     "must not be empty",
		"check cluster.yaml --policy no":  "cannot read no",
		"script cluster.yaml":             "--host",
		"remove cluster.yaml -o script":   "--host",
		"diff cluster.yaml":               "2 arguments",
		"diff cluster.yaml missing.yaml":  "cannot read missing.yaml",
		"version extra":                   "unexpected argument",
		"check --live --kubeconfig nonce": "--live needs a kubeconfig",
	} {
		got := sh.fairlead(2, strings.Fields(args)...)
		got.stderr.has(says)
		got.stdout.is("")
	}
}

func TestHelp(t *testing.T) {
	sh := newShell(t)
	sh = sh.withEnv("FAIRLEAD_CACHE_DIR=" + sh.path("cache"))
	sh.run(0, "kubectl", "fairlead", "--help").stdout.has("kubectl fairlead [command]", "--kubeconfig")
	for _, command := range strings.Fields("render check import script diff remove explain schema version call fn") {
		help := sh.fairlead(0, command, "--help").stdout.has("kubectl fairlead "+command, "Examples:")
		if strings.Contains(help.text, "--context string") != (command == "check" || command == "import") {
			t.Errorf("the kubeconfig flags belong in the help of check and import alone:\n%s", help.text)
		}
	}
	// The engine makes its cache whenever it starts.
	sh.run(0, "ls").stdout.lacks("cache")
}

func TestCompletion(t *testing.T) {
	sh := newShell(t)
	check(t, os.Symlink(plugin, sh.path("kubectl_complete-fairlead")))
	sh = sh.withEnv("PATH=" + sh.dir + string(os.PathListSeparator) + os.Getenv("PATH"))
	sh.run(0, "kubectl", "__complete", "fairlead", "ren").stdout.has("render")
	sh.run(0, "kubectl", "__complete", "fairlead", "check", "-o", "").stdout.has("sarif\n")
	sh.run(0, "kubectl", "__complete", "fairlead", "explain", "dup").stdout.has("duplicate-host")
	sh.fairlead(0, "completion", "bash").stdout.has("complete ", " kubectl-fairlead\n")
}

func TestCache(t *testing.T) {
	sh := newShell(t)
	want := sh.fairlead(0, "render", "cluster.yaml").stdout.text
	for _, dir := range []string{"", sh.path("cluster.yaml/cache"), sh.path("first-run")} {
		sh.withEnv("FAIRLEAD_CACHE_DIR="+dir).fairlead(0, "render", "cluster.yaml").stdout.is(want)
	}
	sh.run(0, "ls").stdout.is("cluster.yaml\nfirst-run\n")
	if builds, _ := filepath.Glob(filepath.Join(os.Getenv("FAIRLEAD_CACHE_DIR"), "*", "*", "*")); len(builds) == 0 {
		t.Error("a cache folder that exists was left empty")
	}
}

func TestVersion(t *testing.T) {
	newShell(t).fairlead(0, "version").stdout.has("contract", "revision")
}
