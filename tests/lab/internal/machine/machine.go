// Package machine runs Debian with systemd in a container, as a host of a lab's network. It needs root.
//
// A machine has a user namespace, so that its kubelet and kube-proxy cannot change the settings of the real one. Its
// processes, cgroups and disk last as long as pipes from the test are open, so they go however the test ends.
package machine

import (
	"bufio"
	"bytes"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/network"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/wait"
)

//go:embed power.sh
var powerScript string

// The real machine's user that is root in a lab machine. It owns the shared root.
const rootUser = 1_000_000

// A Machine keeps its disk from one boot to the next.
type Machine struct {
	Name    string
	Address netip.Prefix

	t        testing.TB
	network  *network.Network
	id       string
	root     string
	folder   string
	lifeline *os.File
	host     atomic.Pointer[network.Host]
}

// New makes a machine that is off, with a disk that starts as a copy of root.
func New(t testing.TB, n *network.Network, root, name string, address netip.Prefix) *Machine {
	t.Helper()
	m := &Machine{Name: name, Address: address, t: t, network: n, root: root, id: "fairlead-lab-" + rand.Text()[:8]}
	m.folder = filepath.Join(os.TempDir(), m.id)
	m.keepDisk()
	for _, folder := range append([]string{"", "rootfs", "upper", "work"}, plainFolders...) {
		path := filepath.Join(m.folder, folder)
		m.check(errors.Join(os.Mkdir(path, 0o755), os.Chown(path, rootUser, rootUser)))
	}
	m.check(os.WriteFile(filepath.Join(m.folder, "config.json"), m.spec(), 0o600))
	return m
}

// keepDisk starts the process that removes the disk, once neither the test nor a running machine holds its pipe.
func (m *Machine) keepDisk() {
	reader, writer, err := os.Pipe()
	m.check(err)
	defer reader.Close()
	keeper := exec.Command("sh", "-c", `cat; rm -rf "$0"`, m.folder)
	keeper.Stdin, keeper.SysProcAttr = reader, &syscall.SysProcAttr{Setsid: true}
	m.check(keeper.Start())
	m.lifeline = writer
	m.t.Cleanup(func() { m.check(errors.Join(writer.Close(), keeper.Wait())) })
}

// Host is the machine since it was last powered on. Any goroutine may ask for it.
func (m *Machine) Host() *network.Host { return m.host.Load() }

// PowerOn starts systemd, and does not wait for it.
func (m *Machine) PowerOn() {
	m.t.Helper()
	cmd := exec.Command("sh", "-c", powerScript, "power.sh", m.folder, m.root, m.id)
	var complaint bytes.Buffer
	cmd.Stderr, cmd.ExtraFiles = &complaint, []*os.File{m.lifeline}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Cloneflags: syscall.CLONE_NEWNS}
	power, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	m.check(errors.Join(inErr, outErr, cmd.Start()))
	shutDown := func() {
		power.Close()
		if err := cmd.Wait(); err != nil {
			m.t.Errorf("%s: %v\n%s", m.Name, err, &complaint)
		}
	}
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	pid, err := strconv.Atoi(strings.TrimSpace(line))
	if err != nil {
		shutDown()
		m.t.FailNow()
	}

	launcher := []string{"runc", "--root", filepath.Join(m.folder, "state"), "exec", m.id}
	host := m.network.Attach(m.Name, m.Address, network.Container{PID: pid, Launcher: launcher, ShutDown: shutDown})
	// kubeadm takes the address on the default route.
	host.MustRun("ip", "route", "add", "default", "via", m.Address.Masked().Addr().Next().String())
	host.MustRun("sysctl", "-w", "net.ipv4.ip_forward=1")
	m.host.Store(host)
	_, err = fmt.Fprintln(power)
	m.check(err)
}

// WaitUntilUp waits until the container runtime and sshd run.
func (m *Machine) WaitUntilUp() {
	m.t.Helper()
	wait.Until(m.t, m.Name+" has booted", func() error {
		_, err := m.Host().Run("sh", "-c", "systemctl is-active containerd && systemctl is-active ssh")
		return err
	})
}

func (m *Machine) check(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatalf("%s (the lab needs root, and `scripts/setup kubernetes nodes`): %v", m.Name, err)
	}
}
