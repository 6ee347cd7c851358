package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCheck_runningBalancer(t *testing.T) {
	sh, folder := newShell(t), filepath.Join(repository, "examples/imports/haproxy-keepalived")
	audit := sh.fairlead(0, "check", filepath.Join(folder, "haproxy.cfg"), filepath.Join(folder, "keepalived.conf"))
	audit.stderr.has("warning[short-idle-timeout]", "timeout client 50s", "warning[vip-stays-on-failure]")
	audit.stdout.has("haproxy, the API on port 8443", "keepalived, the API at 192.0.2.10")
	sh.fairlead(1, "check", folder, "--strict")

	sh.write("adopted.yaml", sh.fairlead(0, "import", folder).stdout.text)
	sh.fairlead(0, "render", "adopted.yaml").stdout.has("virtual_router_id 77")
}

func TestCheck_fleet(t *testing.T) {
	other := strings.ReplaceAll(cluster, "192.0.2.", "198.51.100.")
	sh := newShell(t, "all/a.yaml", cluster, "all/b/cluster.yaml", other)
	sh.fairlead(0, "check", "--fleet", "all").stdout.has("ok  all/a.yaml", "2 clusters, no errors.")

	sh.write("all/c.yaml", cluster)
	sh.fairlead(1, "check", "--fleet", "all").stdout.has("ok      all/b/cluster.yaml", "FAILED  all/c.yaml", "2 with errors")
	sh.fairlead(1, "check", "--fleet", "all", "-o", "sarif").stdout.has("host-in-two-clusters", "all/a.yaml", "all/c.yaml")

	check(t, os.Symlink("nowhere", filepath.Join(sh.dir, "all/d.yaml")))
	sh.write("all/large.log", strings.Repeat("a line\n", 3_000_000))
	partial := sh.fairlead(2, "check", "--fleet", "all")
	partial.stdout.has("3 clusters")
	partial.stderr.has("were not checked", "d.yaml", "large.log is larger")
	sh.fairlead(2, "check", "--fleet", "all", "--live")
}
