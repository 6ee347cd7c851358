package lab

import (
	"fmt"
	"net/netip"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/plugin"
)

const domain = "api.lab.example"

// A subnet is the pattern of its addresses.
type subnet string

const (
	ipv4 subnet = "192.0.2.%d/24"
	ipv6 subnet = "2001:db8::%d/64"
)

func (s subnet) address(number int) netip.Prefix {
	return netip.MustParsePrefix(fmt.Sprintf(string(s), number))
}

func (s subnet) etcd() netip.Prefix { return s.address(2) }
func (s subnet) vip() netip.Addr    { return s.address(10).Addr() }

func (s subnet) host(name string, number int, role string) plugin.Host {
	return plugin.Host{Name: name, Roles: []string{role}, Address: s.address(number).String()}
}

func localProxy(balancer string) plugin.Fields {
	return plugin.Fields{
		"kubernetesVersion": "v1.34.3",
		"endpoint":          plugin.Fields{"domain": domain},
		"balancer":          plugin.Fields{"type": balancer},
	}
}

// It uses multicast on IPv4 and unicast on IPv6, so that both are tried.
func (s subnet) keepalived() plugin.Fields {
	return plugin.Fields{
		"kubernetesVersion": "v1.34.3",
		"endpoint":          plugin.Fields{"address": s.vip()},
		"interface":         "eth0",
		"balancer":          plugin.Fields{"type": "keepalived", "routerId": 77, "unicast": s == ipv6},
	}
}
