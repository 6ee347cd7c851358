package node

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/network"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/process"
)

const stopTimeout = 90 * time.Second

type unit interface {
	start() error
	stop()
	reload() error
	active() bool
}

// Services stands in for systemd. Unlike systemd, it leaves a service that dies dead.
type Services struct {
	mu      sync.Mutex
	units   map[string]unit
	enabled map[string]bool
	starts  int
}

func newServices(t testing.TB, host *network.Host, kubelet *Kubelet) *Services {
	// The commands and signals are those of the packages' own units.
	haproxy := &daemon{host: host, reloadSignal: syscall.SIGUSR2,
		check:   []string{"haproxy", "-c", "-f", "/etc/haproxy/haproxy.cfg"},
		command: []string{"haproxy", "-W", "-db", "-f", "/etc/haproxy/haproxy.cfg", "-p", "/run/haproxy.pid"}}
	keepalived := &daemon{host: host, reloadSignal: syscall.SIGHUP,
		check:   []string{"test", "-s", "/etc/keepalived/keepalived.conf"},
		command: []string{"keepalived", "--dont-fork", "--log-console", "--no-syslog"}}
	t.Cleanup(func() {
		for _, d := range []*daemon{haproxy, keepalived} {
			if t.Failed() && d.process != nil {
				t.Logf("%s on %s:\n%s", d.command[0], host.Name, d.process.Tail())
			}
		}
	})
	return &Services{
		units:   map[string]unit{"haproxy": haproxy, "keepalived": keepalived, "kubelet": kubelet},
		enabled: map[string]bool{},
	}
}

// Process gives the running haproxy or keepalived.
func (s *Services) Process(name string) *process.Process {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.units[name].(*daemon).process
}

// Starts counts the starts, restarts and reloads of all services.
func (s *Services) Starts() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.starts
}

func (s *Services) systemctl(args []string) (string, error) {
	args = operands(args)
	if len(args) == 1 && args[0] == "daemon-reload" {
		return "", nil
	}
	if len(args) != 2 {
		return "", errNotStoodIn
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	verb, name := args[0], strings.TrimSuffix(args[1], ".service")
	u, ok := s.units[name]
	if !ok {
		return "", fmt.Errorf("unit %s not found", name)
	}
	switch verb {
	case "cat", "status", "reset-failed":
	case "is-active":
		if !u.active() {
			return "", errors.New("inactive")
		}
	case "is-enabled":
		if !s.enabled[name] {
			return "", errors.New("disabled")
		}
	case "enable", "disable":
		s.enabled[name] = verb == "enable"
	case "stop":
		u.stop()
	case "restart":
		u.stop()
		fallthrough
	case "start":
		if !u.active() {
			s.starts++
			return "", u.start()
		}
	case "reload":
		s.starts++
		return "", u.reload()
	default:
		return "", errNotStoodIn
	}
	return "", nil
}

type daemon struct {
	host           *network.Host
	check, command []string
	reloadSignal   syscall.Signal
	process        *process.Process
}

func (d *daemon) active() bool { return d.process != nil && d.process.Running() }

func (d *daemon) start() (err error) {
	if _, err = d.host.Run(d.check...); err == nil {
		d.process, err = d.host.Start(d.command...)
	}
	return err
}

func (d *daemon) stop() {
	if d.active() {
		d.process.Stop(syscall.SIGTERM, stopTimeout)
	}
}

func (d *daemon) reload() error {
	if !d.active() {
		return errors.New("not active, cannot reload")
	}
	_, err := d.host.Run(d.check...)
	if err == nil {
		d.process.Signal(d.reloadSignal)
	}
	return err
}
