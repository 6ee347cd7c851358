package lab

import (
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/network"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/plugin"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/process"
)

var commands = map[string][]string{
	"haproxy": {"haproxy", "-W", "-db", "-f", "/etc/fairlead/haproxy/haproxy.cfg"},
	"nginx":   {"nginx", "-c", "/etc/fairlead/nginx/nginx.conf", "-g", "daemon off; load_module /usr/lib/nginx/modules/ngx_stream_module.so;"},
}

// startProxy runs the proxy that the host is named after, on its rendered config. It gives the pod's manifest.
func startProxy(t *testing.T, host *network.Host, rendering plugin.Response) string {
	writeFiles(host, rendering)
	host.WriteFile("/etc/hosts", "127.0.0.1 localhost "+domain+"\n", 0o644)
	startDaemon(t, host, commands[host.Name]...)
	return host.MustRun("sh", "-c", "cat /etc/kubernetes/manifests/*")
}

// A holder may hold the VIP.
type holder struct {
	*network.Host
	haproxy, keepalived *process.Process
}

func startHolder(t *testing.T, host *network.Host, rendering plugin.Response) *holder {
	writeFiles(host, rendering)
	h := &holder{Host: host}
	h.startHaproxy(t)
	h.startKeepalived(t)
	return h
}

func (h *holder) startHaproxy(t *testing.T) {
	h.haproxy = startDaemon(t, h.Host, "haproxy", "-W", "-db", "-f", "/etc/haproxy/haproxy.cfg")
}

func (h *holder) startKeepalived(t *testing.T) {
	h.keepalived = startDaemon(t, h.Host, "keepalived", "--dont-fork", "--log-console", "--no-syslog")
}

func writeFiles(host *network.Host, rendering plugin.Response) {
	for _, file := range rendering.Artifacts {
		if mode, err := strconv.ParseUint(file.Mode, 8, 32); err == nil && slices.Contains(file.Hosts, host.Name) {
			host.WriteFile(file.Path, file.Content, os.FileMode(mode))
		}
	}
}

func startDaemon(t *testing.T, host *network.Host, argv ...string) *process.Process {
	t.Helper()
	daemon, err := host.Start(argv...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("%s on %s:\n%s", argv[0], host.Name, daemon.Tail())
		}
	})
	return daemon
}
