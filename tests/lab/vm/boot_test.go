//go:build vm

package vm

import (
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/network"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/plugin"
)

// Both of the machine's networks are inside the emulator, and lead nowhere.
const closedNetworks = `-netdev user,id=a,restrict=on,net=192.0.2.0/24,hostfwd=tcp:127.0.0.1:2222-:22 -device virtio-net-pci,netdev=a
	-netdev user,id=b,restrict=on,net=198.51.100.0/24 -device virtio-net-pci,netdev=b`

// What the user data must bring about: a command, and what it prints.
var wanted = [][2]string{
	{"cloud-init status --format=json | grep -c '^  \"errors\": \\[\\]'", "1"},
	{"lsblk -rno PARTLABEL,SIZE,FSTYPE /dev/vda | tail -n 3 | xargs", "4G ext4 node-local 2G ext4 ceph 4G"},
	{"df --output=size -BG / | tail -n 1", "4G"},
	{"findmnt -no LABEL /mnt/disks/node-local-storage", "node-local"},
	{"stat -c %u:%g /mnt/disks/node-local-storage", "65534:65534"},
	{"ip -br address show to 198.51.100.0/24 | cut -d ' ' -f 1", "eth1"},
	{"ip -br address show to 203.0.113.80 | cut -d ' ' -f 1", "lo"},
	{"systemctl is-active fairlead-first-boot", "active"},
	{"getent hosts api.lab.example | cut -d ' ' -f 1", "192.0.2.11"},
}

type machine struct {
	t    *testing.T
	host *network.Host
}

func TestUserData(t *testing.T) {
	host := network.New(t).AddHost("hypervisor", netip.MustParsePrefix("192.0.2.1/24"))
	host.MustRun("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "lab", "-f", "/tmp/key")
	key := strings.TrimSpace(host.MustRun("cat", "/tmp/key.pub"))
	artifacts := plugin.Ask(t, "render", "testdata/cluster.yaml", "--set=cluster.cloudInit.sshAuthorizedKeys=["+key+"]").Artifacts
	isWorkers := func(a plugin.Artifact) bool { return a.Kind == "cloud-init" && slices.Contains(a.Hosts, "worker-1") }
	start(t, host, "worker-1", artifacts[slices.IndexFunc(artifacts, isWorkers)].Content, "{dhcp4: true}", closedNetworks)

	m := machine{t, host}
	first := m.waitForBoot("")
	m.verify()
	if _, err := m.run("echo kept >/mnt/disks/node-local-storage/file && systemd-run --on-active=1 systemctl reboot"); err != nil {
		t.Fatal(err)
	}
	m.waitForBoot(first)
	m.verify([2]string{"cat /mnt/disks/node-local-storage/file", "kept"})
}

func (m machine) run(script string) (string, error) {
	output, err := m.host.RunWithInput(script, "ssh", "-F", "none", "-i", "/tmp/key", "-p", "2222", "-o", "StrictHostKeyChecking=no",
		"-o", "UserKnownHostsFile=/dev/null", "-o", "LogLevel=ERROR", "-o", "ConnectTimeout=20", "-o", "BatchMode=yes",
		// A connection that the reboot has cut would else wait for ever.
		"-o", "ServerAliveInterval=10", "debian@127.0.0.1", "sudo sh 2>/dev/null")
	return strings.TrimSpace(output), err
}

// waitForBoot gives the id of a boot other than this one, once cloud-init has ended in it.
func (m machine) waitForBoot(earlier string) string {
	m.t.Helper()
	start := time.Now()
	for ; time.Since(start) < 15*time.Minute; time.Sleep(5 * time.Second) {
		if id, err := m.run("test -e /run/cloud-init/result.json && cat /proc/sys/kernel/random/boot_id"); err == nil && id != earlier {
			m.t.Logf("it booted in %.0f s", time.Since(start).Seconds())
			return id
		}
	}
	m.t.Fatalf("it did not boot:\n%s", m.host.MustRun("tail", "-n", "60", "/tmp/console"))
	return ""
}

func (m machine) verify(more ...[2]string) {
	m.t.Helper()
	for _, check := range append(more, wanted...) {
		if got, err := m.run(check[0]); got != check[1] {
			m.t.Errorf("%s printed %q (%v), want %q", check[0], got, err, check[1])
		}
	}
	if m.t.Failed() {
		log, _ := m.run("cloud-init status --long; tail -n 40 /var/log/cloud-init-output.log")
		m.t.Fatal(log)
	}
}
