package e2e

import (
	"fmt"
	"net"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/fairlead-lb/fairlead/tests/lab/apiserver"
)

// TestAPIServer shares one server, which is slow to start.
func TestAPIServer(t *testing.T) {
	server, err := apiserver.Start(t.Context())
	check(t, err)
	t.Cleanup(server.Close)
	for name, test := range map[string]func(*testing.T, *apiserver.Server){
		"live": testLive, "probe": testProbe, "manifests": testManifests, "capi": testCAPI,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, server)
		})
	}
}

// asAdmin gives a shell in which kubectl and the plugin use the server.
func asAdmin(t *testing.T, server *apiserver.Server, files ...string) shell {
	sh := newShell(t, files...)
	return sh.withEnv("KUBECONFIG="+server.Kubeconfig, "KUBECACHEDIR="+sh.path("cache"))
}

func node(name, role, address string) string {
	return fmt.Sprintf(`---
apiVersion: v1
kind: Node
metadata: {name: %s, labels: {node-role.kubernetes.io/%s: ""}}
status: {addresses: [{type: InternalIP, address: %s}], nodeInfo: {kubeletVersion: v1.33.4}}
`, name, role, address)
}

// findings gives the host and message of each diagnostic with this code, one to a line.
func (s stream) findings(code string) stream {
	s.t.Helper()
	var lines strings.Builder
	for _, found := range s.response().Diagnostics {
		if found.Code == code {
			fmt.Fprintln(&lines, found.Host, found.Message)
		}
	}
	return stream{s.t, lines.String()}
}

func testLive(t *testing.T, server *apiserver.Server) {
	sh := asAdmin(t, server)
	create := func(nodes string) { sh.withStdin(nodes).run(0, "kubectl", "create", "-f", "-") }
	create(node("cp-1", "control-plane", "192.0.2.11") + node("cp-2", "control-plane", "192.0.2.12") +
		node("cp-3", "control-plane", "192.0.2.13") + node("worker-1", "worker", "192.0.2.21") + node("worker-2", "worker", "192.0.2.22"))
	sh.fairlead(0, "check", "cluster.yaml", "--live", "--strict")

	var pages atomic.Int32
	target, _ := url.Parse(server.URL)
	counter := httptest.NewServer(&httputil.ReverseProxy{Transport: server.Client.Transport, Rewrite: func(r *httputil.ProxyRequest) {
		pages.Add(1)
		r.SetURL(target)
	}})
	defer counter.Close()
	imported := sh.fairlead(0, "import", "--live", "--chunk-size", "2", "--server", counter.URL, "-o", "json").stdout
	if hosts := imported.has("192.0.2.13").response().Document.Hosts; len(hosts) != 5 || pages.Load() != 3 {
		t.Errorf("%d pages gave the hosts %v", pages.Load(), hosts)
	}

	sh.run(0, "kubectl", "delete", "node", "cp-2", "cp-3")
	create(node("cp-3", "control-plane", "192.0.2.33") + node("cp-4", "control-plane", "192.0.2.14"))
	for _, command := range []string{"check", "import"} {
		drift := sh.withEnv().fairlead(0, command, "cluster.yaml", "--live", "--kubeconfig", server.Kubeconfig, "--context", "test", "-o", "json")
		drift.stdout.findings("node-drift").has("cp-2", "192.0.2.33", "cp-4").lacks("cp-1", "worker")
	}

	sh.run(0, "kubectl", "patch", "node", "cp-4", "--subresource", "status", "-p", `{"status":{"conditions":[{"type":"Ready","status":"False"}]}}`)
	sh.fairlead(0, "check", "--live", "-o", "json").stdout.findings("unready-node").has("cp-4").lacks("cp-1")

	sh.fairlead(2, "check", "--live", "--as", "nobody").stderr.has("cannot list the Nodes", "forbidden")
	sh.fairlead(2, "check", "--live", "--context", "other").stderr.has(`"other"`)
}

func testManifests(t *testing.T, server *apiserver.Server) {
	sh := asAdmin(t, server, "tenant.yaml", hostedTenant)
	manifests := sh.fairlead(0, "render", "tenant.yaml", "-o", "manifests").stdout.text
	sh.withStdin(manifests).run(0, "kubectl", "apply", "--validate=strict", "-f", "-").
		stdout.has("configmap/", "service/", "created")
}

// testProbe uses the server as one of three backends: the others refuse, and never answer. Loopback is an error in a
// backend's address, but is probed all the same. The lab probes a whole cluster.
func testProbe(t *testing.T, server *apiserver.Server) {
	port := server.URL[strings.LastIndex(server.URL, ":")+1:]
	silent, err := net.Listen("tcp", "127.0.0.3:"+port)
	check(t, err)
	defer silent.Close()
	sh := newShell(t, "loopback.yaml", strings.ReplaceAll(cluster, "192.0.2.1", "127.0.0."))
	probe := func(flags ...string) stream {
		return sh.fairlead(1, append([]string{"check", "loopback.yaml", "-o", "json", "--set", "cluster.apiServerPort=" + port}, flags...)...).stdout
	}

	probe().lacks("unreachable-server", "missing-cert-san")
	found := probe("--probe", "--probe-timeout", "10s")
	found.findings("unreachable-server").has("127.0.0.2:", "refused", "127.0.0.3:", "no answer within 10s").lacks("127.0.0.1:")
	found.findings("missing-cert-san").has("127.0.0.1:", "api.prod.example").lacks("127.0.0.2:")
}
