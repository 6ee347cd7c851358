package script_test

import (
	"fmt"
	"strings"
	"testing"
)

func ip(t *testing.T, format string, args ...any) string {
	t.Helper()
	return command(t, "ip", strings.Fields(fmt.Sprintf(format, args...))...)
}

// network puts this machine (.1), a holder (.2) and a stranger (.3) on one bridge.
func network(t *testing.T, prefix, suffix string) {
	// Without this, IPv6 stays mute for a second or two.
	write("/run/no-dad", "echo 0 >/proc/sys/net/ipv6/conf/default/accept_dad", 0o644)
	command(t, "sh", "/run/no-dad")
	ip(t, "link add lan address 02:00:00:00:00:01 up type bridge")
	ip(t, "address add %s1%s dev lan", prefix, suffix)
	for i, name := range []string{"holder", "stranger"} {
		ip(t, "netns add %s", name)
		ip(t, "netns exec %s sh /run/no-dad", name)
		ip(t, "link add %s master lan up type veth peer name eth0 netns %[1]s", name)
		ip(t, "-n %s link set eth0 up", name)
		ip(t, "-n %s address add %s%d%s dev eth0", name, prefix, i+2, suffix)
	}
}

func TestAddressFree(t *testing.T) {
	for family, form := range map[string][2]string{"IPv4": {"192.0.2.", "/24"}, "IPv6": {"2001:db8::", "/64 nodad"}} {
		t.Run(family, func(t *testing.T) {
			onShell(t, "dash", func(t *testing.T, sh *shell) {
				prefix, suffix := form[0], form[1]
				network(t, prefix, suffix)
				sh.install("ip")
				vip := prefix + "10"
				script := steps(fmt.Sprintf("step free probe check_address_free %s /etc/claim %s1 %[2]s4 %[2]s2", vip, prefix))
				ip(t, "-n stranger address add %s%s dev eth0", vip, suffix)
				write("/etc/claim", vip+"0 "+vip+":1\n", 0o644)
				sh.fails(script, vip+" is in use by "+strings.Fields(ip(t, "-n stranger -br link show eth0"))[2])
				write("/etc/claim", "value: \""+vip+"\"\n", 0o644)
				sh.exits(0, script)

				// The neighbour table still remembers the stranger.
				write("/etc/claim", "", 0o644)
				ip(t, "-n stranger link set eth0 down")
				sh.exits(0, script)
				ip(t, "-n holder address add %s%s dev eth0", vip, suffix)
				sh.exits(0, script)
				equal(t, "the holder answered", strings.Contains(ip(t, "neigh show to %s", vip), "lladdr"), true)
			})
		})
	}
}

func TestRemoveAddress(t *testing.T) {
	onShells(t, func(t *testing.T, sh *shell) {
		sh.install("ip")
		ip(t, "link add lan type bridge")
		for _, address := range []string{"192.0.2.21/24 broadcast +", "192.0.2.2/32", "2001:db8::21/64", "2001:db8::2/64"} {
			ip(t, "address add %s dev lan", address)
		}
		sh.converges(steps("step a remove_address 192.0.2.2", "step b remove_address 2001:db8::2"))
		left := strings.Fields(ip(t, "-br address show lan"))[2:]
		equal(t, "addresses", strings.Join(left, " "), "192.0.2.21/24 2001:db8::21/64")
	})
}
