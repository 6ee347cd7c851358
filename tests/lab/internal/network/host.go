package network

import (
	"bufio"
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/process"
)

//go:embed boot.sh
var bootScript string

// The programs that may be installed outside the system's folders.
var programs = []string{"etcd", "kube-apiserver", "kube-controller-manager", "kubeadm", "kubectl"}

var environment = []string{"PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "HOME=/tmp"}

// A Host has its own network, processes and name, and its own /etc, /run, /tmp, /usr/libexec, /usr/local and /var.
// Goroutines may share it, but only the test's own may call the methods that return no error, since they fail the test.
type Host struct {
	Name    string
	Address netip.Addr

	t        testing.TB
	pid      int
	inside   namespaces
	launcher []string
	root     *os.Root
	shutDown func()
	bridge   *Host
	port     string
}

func boot(t testing.TB, name string) *Host {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("boot %s (the lab needs root, and `scripts/setup servers kubernetes`): %v", name, err)
		}
	}
	cmd := exec.Command("/bin/sh", "-c", bootScript, "boot.sh", name)
	for _, program := range programs {
		found, err := exec.LookPath(program)
		check(err)
		cmd.Args = append(cmd.Args, found)
	}
	var complaint bytes.Buffer
	cmd.Env, cmd.Stderr = environment, &complaint
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWNET | syscall.CLONE_NEWNS | syscall.CLONE_NEWPID | syscall.CLONE_NEWUTS,
	}
	lifeline, err := cmd.StdinPipe()
	check(err)
	stdout, err := cmd.StdoutPipe()
	check(err)
	check(cmd.Start())

	h := &Host{Name: name, t: t, pid: cmd.Process.Pid}
	h.shutDown = sync.OnceFunc(func() {
		h.inside.close()
		lifeline.Close()
		_ = cmd.Wait()
	})
	t.Cleanup(h.shutDown)
	if line, _ := bufio.NewReader(stdout).ReadString('\n'); line != "ready\n" {
		h.shutDown()
		check(fmt.Errorf("%s", &complaint))
	}
	h.inside, err = openNamespaces(h.pid, "net", "uts", "pid", "mnt")
	check(err)
	// A Root follows no link out of the host.
	h.root, err = os.OpenRoot(fmt.Sprintf("/proc/%d/root", h.pid))
	check(err)
	t.Cleanup(func() { h.root.Close() })
	return h
}

// PowerOff silences the host before it ends its processes, so that peers get neither a reset nor a goodbye.
func (h *Host) PowerOff() {
	h.Unplug()
	h.shutDown()
}

// Unplug drops the host's traffic, while its link stays up.
func (h *Host) Unplug() { h.bridge.MustRun("ip", "link", "set", h.port, "nomaster") }

// Plug undoes Unplug.
func (h *Host) Plug() { h.bridge.MustRun("ip", "link", "set", h.port, "master", "br0") }

// Start starts a program on the host.
func (h *Host) Start(argv ...string) (*process.Process, error) { return h.start(h.inside, nil, argv) }

// StartWithInput is Start with this on standard input.
func (h *Host) StartWithInput(stdin io.Reader, argv ...string) (*process.Process, error) {
	return h.start(h.inside, stdin, argv)
}

// Run runs a program on the host, and returns all that it printed.
func (h *Host) Run(argv ...string) (string, error) { return h.run(h.inside, nil, argv) }

// RunWithInput is Run with this text on standard input.
func (h *Host) RunWithInput(input string, argv ...string) (string, error) {
	return h.run(h.inside, strings.NewReader(input), argv)
}

// MustRun is Run for a program that has to succeed.
func (h *Host) MustRun(argv ...string) string {
	h.t.Helper()
	return h.mustRunIn(h.inside, argv...)
}

func (h *Host) mustRunIn(inside namespaces, argv ...string) string {
	h.t.Helper()
	output, err := h.run(inside, nil, argv)
	if err != nil {
		h.t.Fatal(err)
	}
	return output
}

func (h *Host) run(inside namespaces, stdin io.Reader, argv []string) (string, error) {
	p, err := h.start(inside, stdin, argv)
	if err != nil {
		return "", err
	}
	if err := p.Err(); err != nil {
		return p.Output(), fmt.Errorf("on %s: %w", h.Name, err)
	}
	return p.Output(), nil
}

func (h *Host) start(inside namespaces, stdin io.Reader, argv []string) (*process.Process, error) {
	return enter(inside, func() (*process.Process, error) {
		// env looks the program up in the host's PATH.
		cmd := exec.Command("/usr/bin/env", slices.Concat(h.launcher, argv)...)
		cmd.Env, cmd.Stdin = environment, stdin
		return process.Start(cmd)
	})
}

// Dial connects from the host. Names are looked up in the host's /etc/hosts alone.
func (h *Host) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	name, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	ip, err := h.Resolve(name)
	if err != nil {
		return nil, err
	}
	return enter(h.inside.networkOnly(), func() (net.Conn, error) {
		// Keep-alives would hide a balancer that cuts quiet connections, or that never releases dead ones.
		dialer := net.Dialer{KeepAlive: -1}
		return dialer.DialContext(ctx, network, net.JoinHostPort(ip.String(), port))
	})
}

// Resolve gives the address that the host would dial for a name.
func (h *Host) Resolve(name string) (netip.Addr, error) {
	if ip, err := netip.ParseAddr(name); err == nil {
		return ip, nil
	}
	hosts, err := h.ReadFile("/etc/hosts")
	if err != nil {
		return netip.Addr{}, err
	}
	for line := range strings.Lines(hosts) {
		entry, _, _ := strings.Cut(line, "#")
		if fields := strings.Fields(entry); len(fields) > 1 && slices.Contains(fields[1:], name) {
			return netip.ParseAddr(fields[0])
		}
	}
	return netip.Addr{}, fmt.Errorf("%s is not in /etc/hosts on %s", name, h.Name)
}

// Holds reports whether one of the host's links has this address. A host that is off holds none.
func (h *Host) Holds(address netip.Addr) bool {
	held, _ := enter(h.inside.networkOnly(), net.InterfaceAddrs)
	return slices.ContainsFunc(held, func(a net.Addr) bool { return a.(*net.IPNet).IP.Equal(address.AsSlice()) })
}

// ReadFile reads one of the host's files.
func (h *Host) ReadFile(file string) (string, error) {
	text, err := h.root.ReadFile(file[1:])
	return string(text), err
}

// WriteFile writes one of the host's files by rename, and makes its folders.
func (h *Host) WriteFile(file, text string, mode os.FileMode) {
	h.t.Helper()
	folder, name := path.Split(file[1:])
	part := path.Join(folder, "."+name)
	err := h.root.MkdirAll(folder, 0o755)
	if err == nil {
		err = h.root.WriteFile(part, []byte(text), mode)
	}
	if err == nil {
		err = h.root.Rename(part, file[1:])
	}
	if err != nil {
		h.t.Fatalf("on %s: %v", h.Name, err)
	}
}
