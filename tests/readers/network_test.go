package readers_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Each sample has this address once, with a prefix length that its data decides.
const (
	address = "192.0.2.11"
	samples = 60
)

// seen is, for each sample, the interface and the address that the engine finds, as in `eth0 192.0.2.11/24`.
func seen(t *testing.T, data []object, interfaces []string) []string {
	hosts := make([]object, len(data))
	for i := range data {
		hosts[i] = object{"name": fmt.Sprint("h", i), "roles": "control-plane", "address": address, "networkData": data[i], "interface": interfaces[i]}
	}
	rule := object{"code": "seen", "for": "host", "assert": "false", "message": "{{ host.interface }} {{ host.addresses[0] }}"}
	byHost := map[string]string{}
	for _, diagnostic := range engine(t, object{"op": "check", "hosts": hosts, "policy": object{"rules": []object{rule}}}).Diagnostics {
		switch diagnostic.Code {
		case "seen":
			byHost[diagnostic.Host] = diagnostic.Message
		case "dead-interface", "dangling-link", "unknown-interface", "invalid-template":
			t.Errorf("%+v", diagnostic)
		}
	}
	found := make([]string, len(data))
	for i := range found {
		found[i] = byHost[fmt.Sprint("h", i)]
	}
	return found
}

// compare first leaves the interface to the engine. That may not know the name, and must then take the right one.
func compare(t *testing.T, data []object, want []string) {
	names, unknown := make([]string, len(data)), 0
	for i, got := range seen(t, data, names) {
		if name, _, _ := strings.Cut(want[i], " "); strings.HasPrefix(got, "None ") {
			names[i] = name
			unknown++
		}
	}
	for i, got := range seen(t, data, names) {
		if got != want[i] || !strings.Contains(got, address) {
			t.Errorf("got %q, want %q of %s", got, want[i], encode(t, data[i]))
		}
	}
	if unknown > len(data)/2 {
		t.Errorf("the engine knew no name in %d of %d samples", unknown, len(data))
	}
}

func mac(number int) string { return fmt.Sprintf("02:00:00:00:00:%02x", number) }

func (d dice) subnet(addressKey, kind string) object {
	subnet := object{"type": kind, addressKey: address + d.oneOf("", "", "/25"), "netmask": d.oneOf("255.255.255.0", "255.255.254.0")}
	if d.oneIn(2) {
		subnet["prefix"] = 26
	}
	return subnet
}

func (d dice) openStack() object {
	var links []object
	add := func(link object) string {
		link["id"] = fmt.Sprint("link", len(links))
		links = append(links, link)
		return link["id"].(string)
	}
	var tops []string
	for i := range 1 + d.IntN(4) {
		top := add(object{"type": "phy", "name": fmt.Sprint("eth", i), "ethernet_mac_address": mac(i)})
		if d.oneIn(2) {
			bond := object{"type": "bond", "bond_links": []string{top}, "ethernet_mac_address": mac(i)}
			if d.oneIn(3) {
				bond["name"] = fmt.Sprint("lag", i)
			}
			top = add(bond)
		}
		if d.oneIn(2) {
			top = add(object{"type": "vlan", "name": "unused", "vlan_link": top, "vlan_id": 40 + i, "vlan_mac_address": mac(i)})
		}
		tops = append(tops, top)
	}
	network := d.subnet("ip_address", "ipv4")
	network["id"], network["link"] = "nodes", d.oneOf(tops...)
	dynamic := object{"id": "boot", "link": tops[0], "type": "ipv4_dhcp", "ip_address": "198.51.100.1"}
	return object{"links": links, "networks": []object{dynamic, network}}
}

func (d dice) version1() object {
	devices := []object{{"type": "physical", "name": "eth0"}, {"type": "physical", "name": "eth1"},
		{"type": "bond", "name": "uplink", "bond_interfaces": []string{"eth0"}, "params": object{}},
		{"type": "vlan", "name": "nodes", "vlan_link": "uplink", "vlan_id": 7}}
	devices[1+d.IntN(3)]["subnets"] = []object{d.subnet(d.oneOf("address", "ip_address"), "static")}
	return object{"version": 1, "config": devices}
}

const askCloudInit = `
import json, sys
from cloudinit.net.network_state import parse_net_config_data
from cloudinit.sources.helpers.openstack import convert_net_json
found = []
for data in json.load(sys.stdin):
    config = convert_net_json(data, known_macs={}) if "links" in data else data
    for interface in parse_net_config_data(config).iter_interfaces():
        for subnet in interface.get("subnets") or []:
            if subnet["type"] == "static":
                found.append("%s %s/%s" % (interface["name"], subnet.get("address") or subnet["ip_address"], subnet["prefix"]))
json.dump(found, sys.stdout)
`

func TestNetworkDataGivesWhatCloudInitReads(t *testing.T) {
	var data []object
	for seed := range samples {
		data = append(data, newDice(seed).openStack(), newDice(seed).version1())
	}
	// Debian's own Python has the package.
	python := exec.Command("/usr/bin/python3", "-c", askCloudInit)
	python.Stdin = bytes.NewReader(encode(t, data))
	var want []string
	check(t, json.Unmarshal(run(t, python), &want))
	compare(t, data, want)
}

func (d dice) netplan() object {
	ethernet := []object{{}, {"match": object{"name": "ens3"}}, {"match": object{"macaddress": mac(1)}, "set-name": "lan"}}[d.IntN(3)]
	bond, vlan, bridge := object{"interfaces": []string{"eth1"}}, object{"id": 7, "link": "lag"}, object{"interfaces": []string{"eth2"}}
	prefixed := address + d.oneOf("/24", "/25")
	[]object{ethernet, ethernet, bond, vlan, bridge}[d.IntN(5)]["addresses"] = []any{[]any{prefixed, object{prefixed: object{"lifetime": "forever"}}}[d.IntN(2)]}
	return object{"network": object{"version": 2, "ethernets": object{"first": ethernet, "eth1": object{}, "eth2": object{}},
		"bonds": object{"lag": bond}, "vlans": object{"nodes": vlan}, "bridges": object{"br0": bridge}}}
}

func TestNetworkDataGivesWhatNetplanReads(t *testing.T) {
	var data []object
	var want []string
	assignment := regexp.MustCompile(`(?ms)^Name=(\S+).*^Address=(\S+)`)
	for seed := range samples {
		root := t.TempDir()
		data = append(data, newDice(seed).netplan())
		write(t, root+"/etc/netplan/a.yaml", encode(t, data[seed]))
		run(t, exec.Command("/usr/lib/netplan/generate", "--root-dir", root))
		units, err := filepath.Glob(root + "/run/systemd/network/*.network")
		check(t, err)
		for _, unit := range units {
			text, err := os.ReadFile(unit)
			check(t, err)
			if found := assignment.FindStringSubmatch(string(text)); found != nil {
				want = append(want, found[1]+" "+found[2])
			}
		}
	}
	compare(t, data, want)
}
