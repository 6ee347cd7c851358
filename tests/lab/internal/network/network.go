// Package network makes hosts out of Linux namespaces and joins them with a bridge. It needs root.
//
// No namespace has a name, and no link or file is made outside one, so runs cannot collide. Each host lives as long
// as a pipe from the test is open: however the test ends, the kernel removes the host with all of its processes.
package network

import (
	"fmt"
	"net/netip"
	"strconv"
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
	h := boot(n.t, name)
	n.ports++
	h.Address, h.bridge, h.port = address.Addr(), n.bridge, fmt.Sprint("port", n.ports)
	// Made from the test's own process namespace, the only one in which both hosts have a number.
	n.bridge.mustRunIn(n.bridge.inside.networkOnly(), "ip", "link", "add", "name", h.port, "master", "br0", "up",
		"type", "veth", "peer", "name", "eth0", "netns", strconv.Itoa(h.pid))
	add := []string{"ip", "address", "add", address.String(), "dev", "eth0"}
	if address.Addr().Is6() {
		add = append(add, "nodad")
	}
	h.MustRun(add...)
	h.MustRun("ip", "link", "set", "eth0", "up")
	return h
}
