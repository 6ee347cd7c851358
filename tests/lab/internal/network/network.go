// Package network makes hosts out of Linux namespaces and joins them with a bridge. It needs root.
//
// No namespace has a name, and no link or file is made outside one, so runs cannot collide. Each host lives as long
// as a pipe from the test is open: however the test ends, the kernel removes the host with all of its processes.
package network

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"strconv"
	"sync"
	"testing"
)

// A Network is one Ethernet segment with no way out.
type Network struct {
	t      testing.TB
	bridge *Host
	ports  int
}

// New makes a network that lasts as long as the test.
func New(t testing.TB) *Network {
	t.Helper()
	n := &Network{t: t, bridge: boot(t, "bridge")}
	n.bridge.MustRun("ip", "link", "add", "name", "br0", "up", "type", "bridge", "mcast_snooping", "0")
	return n
}

// AddHost boots a host whose eth0 has this address.
func (n *Network) AddHost(name string, address netip.Prefix) *Host {
	n.t.Helper()
	return n.connect(boot(n.t, name), address)
}

// A Container is a machine that somebody else has made.
type Container struct {
	// PID is its first process, in a network namespace of its own.
	PID int
	// Launcher is the command that runs its arguments inside.
	Launcher []string
	ShutDown func()
}

// Attach makes a host of a container, and gives it an eth0 with this address.
func (n *Network) Attach(name string, address netip.Prefix, container Container) *Host {
	n.t.Helper()
	inside, err := openNamespaces(container.PID, "net")
	root, rootErr := os.OpenRoot(fmt.Sprintf("/proc/%d/root", container.PID))
	if err := errors.Join(err, rootErr); err != nil {
		n.t.Fatalf("attach %s: %v", name, err)
	}
	h := &Host{Name: name, t: n.t, pid: container.PID, inside: inside, root: root, launcher: container.Launcher}
	h.shutDown = sync.OnceFunc(func() {
		inside.close()
		root.Close()
		container.ShutDown()
	})
	n.t.Cleanup(h.shutDown)
	return n.connect(h, address)
}

func (n *Network) connect(h *Host, address netip.Prefix) *Host {
	n.t.Helper()
	n.ports++
	h.Address, h.bridge, h.port = address.Addr(), n.bridge, fmt.Sprint("port", n.ports)
	// Made from the test's own process namespace, the only one in which both hosts have a number.
	n.bridge.mustRunIn(n.bridge.inside.networkOnly(), "ip", "link", "add", "name", h.port, "master", "br0", "up",
		"type", "veth", "peer", "name", "eth0", "address", linkAddress(h.Address), "netns", strconv.Itoa(h.pid))
	add := []string{"ip", "address", "add", address.String(), "dev", "eth0"}
	if address.Addr().Is6() {
		add = append(add, "nodad")
	}
	h.MustRun(add...)
	h.MustRun("ip", "link", "set", "eth0", "up")
	return h
}

// A host that boots again has the same network card.
func linkAddress(address netip.Addr) string {
	bytes := address.As16()
	return append(net.HardwareAddr{2, 0}, bytes[12:]...).String()
}
