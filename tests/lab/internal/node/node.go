// Package node makes a lab host look like a Kubernetes node, with stand-ins for what cannot run in the lab: systemd,
// the container runtime and kubelet. The programs that the stand-ins start are the real ones.
package node

import (
	_ "embed"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/network"
)

//go:embed command.sh
var commandScript string

// errNotStoodIn fails the test, even if the script that caused it goes on.
var errNotStoodIn = errors.New("the lab has no stand-in for this")

// A Node is a host with systemctl, crictl and a kubelet service.
type Node struct {
	*network.Host
	Services *Services
	Kubelet  *Kubelet
}

// New installs the stand-ins on a host. No service runs yet.
func New(t testing.TB, host *network.Host) *Node {
	t.Helper()
	kubelet := newKubelet(t, host)
	n := &Node{host, newServices(t, host, kubelet), kubelet}

	commands := http.NewServeMux()
	for name, command := range map[string]func([]string) (string, error){
		"systemctl": n.Services.systemctl,
		"crictl":    kubelet.crictl,
	} {
		host.WriteFile("/usr/local/bin/"+name, commandScript, 0o755)
		commands.HandleFunc("/"+name, func(w http.ResponseWriter, r *http.Request) {
			line, _ := io.ReadAll(r.Body)
			output, err := command(strings.Fields(string(line)))
			if errors.Is(err, errNotStoodIn) {
				t.Errorf("on %s: %s %s: %v", host.Name, name, line, err)
			}
			if err != nil {
				w.WriteHeader(http.StatusConflict)
				output = err.Error() + "\n"
			}
			if !strings.Contains(string(line), "--quiet") {
				fmt.Fprint(w, output)
			}
		})
	}
	listener, err := host.ListenUnix("/run/stand-ins.sock")
	if err != nil {
		t.Fatal(err)
	}
	go func() { _ = http.Serve(listener, commands) }()
	t.Cleanup(func() { listener.Close() })
	return n
}

// operands drops a command line's options.
func operands(args []string) []string {
	var kept []string
	for _, arg := range args {
		if !strings.HasPrefix(arg, "-") {
			kept = append(kept, arg)
		}
	}
	return kept
}
