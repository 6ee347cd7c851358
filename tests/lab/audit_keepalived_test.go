package lab

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/network"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/wait"
)

// The script and its tracking are written as the help of `vip-stays-on-failure` has them.
const (
	tracking        = "    track_script { proxy_runs }\n"
	soundKeepalived = `global_defs {
    script_user root
}
vrrp_script proxy_runs { script "/usr/bin/pgrep -x haproxy" }
vrrp_instance api {
    state BACKUP
    interface eth0
    virtual_router_id 77
    priority 100
    virtual_ipaddress {
        192.0.2.10
    }
` + tracking + "}\n"
)

// startPair starts the first host, and the second once the first holds the VIP.
func startPair(t *testing.T, configs []string) (pair []*holder) {
	t.Helper()
	segment := network.New(t)
	for i, config := range configs {
		h := &holder{Host: segment.AddHost([]string{"lb-1", "lb-2"}[i], ipv4.address(31+i))}
		h.WriteFile("/etc/haproxy/haproxy.cfg", soundHaproxy, 0o644)
		h.WriteFile("/etc/keepalived/keepalived.conf", config, 0o644)
		h.startHaproxy(t)
		h.startKeepalived(t)
		pair = append(pair, h)
		waitForOneHolder(t, ipv4.vip(), pair[:1])
	}
	wait.Until(t, "the second host takes part", func() error { return logged(pair[1].keepalived, "Entering BACKUP STATE") })
	return pair
}

// The real keepalived keeps the VIP on a dead proxy for each cause, and moves it once the help is followed.
func TestAuditedVIPStays(t *testing.T) {
	t.Parallel()
	weighted := edit(t, soundKeepalived, `haproxy" }`, "haproxy\"\n    weight -2\n}")
	script, instance, _ := strings.Cut(soundKeepalived, "vrrp_instance")
	priority := func(config, first string) []string {
		return []string{edit(t, config, "priority 100", "priority "+first), config}
	}
	patient := func(config string) string { return edit(t, config, "state BACKUP", "nopreempt") }
	for cause, configs := range map[string][2][]string{
		"nothing is tracked":    {priority(edit(t, soundKeepalived, tracking, ""), "101"), priority(soundKeepalived, "101")},
		"an undefined script":   {priority(edit(t, soundKeepalived, "{ proxy_runs }", "{ proxy_works }"), "101"), priority(soundKeepalived, "101")},
		"a script that is late": {priority("vrrp_instance"+instance+script, "101"), priority(soundKeepalived, "101")},
		"a wide gap":            {priority(weighted, "150"), priority(soundKeepalived, "150")},
		"a gap of the weight":   {priority(weighted, "102"), priority(weighted, "101")},
		"nopreempt":             {priority(patient(weighted), "101"), priority(patient(soundKeepalived), "101")},
		"priority 255":          {priority(weighted, "255"), priority(soundKeepalived, "255")},
	} {
		t.Run(cause, func(t *testing.T) {
			assertCure(t, "vip-stays-on-failure", configs[0], configs[1])
			bad, good := startPair(t, configs[0]), startPair(t, configs[1])
			bad[0].haproxy.Kill()
			good[0].haproxy.Kill()
			waitForOneHolder(t, ipv4.vip(), good[1:])
			time.Sleep(settlingTime / 2)
			if holder := waitForOneHolder(t, ipv4.vip(), bad); holder != bad[0] {
				t.Errorf("the VIP has moved to %s", holder.Name)
			}
		})
	}
}

func TestAuditedSplitElection(t *testing.T) {
	t.Parallel()
	withPassword := edit(t, soundKeepalived, "priority 100", "authentication {\n        auth_type PASS\n        auth_pass example\n    }")
	for _, other := range []string{
		edit(t, soundKeepalived, "id 77", "id 78"),
		edit(t, soundKeepalived, "priority 100", "advert_int 2"),
		withPassword,
	} {
		assertCure(t, "split-election", []string{soundKeepalived, other}, []string{other, other})
		bad, good := startPair(t, []string{soundKeepalived, other}), startPair(t, []string{other, other})
		wait.Until(t, "both hosts hold the VIP", func() error {
			if !bad[0].Holds(ipv4.vip()) || !bad[1].Holds(ipv4.vip()) {
				return errors.New("one does not")
			}
			return nil
		})
		waitForOneHolder(t, ipv4.vip(), good)
	}
}
