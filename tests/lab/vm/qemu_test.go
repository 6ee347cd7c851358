//go:build vm

package vm

import (
	"os"
	"strings"
	"testing"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/network"
)

// Arguments: the image's folder, then the options for its networks.
const qemu = `cd /tmp
genisoimage -quiet -volid cidata -joliet -rock -output seed user-data meta-data network-config
qemu-img create -q -f qcow2 -F raw -b "$0/disk" disk 10G
exec qemu-system-x86_64 -accel tcg -cpu max -m 2048 -nodefaults -display none -serial file:console \
	-kernel "$0/kernel" -initrd "$0/initrd" -append 'root=/dev/vda1 console=ttyS0 net.ifnames=0 ds=nocloud' \
	-drive file=disk,if=virtio -drive file=seed,if=virtio,format=raw,readonly=on -device virtio-rng-pci "$@"`

// start boots a machine on the hypervisor. eth0 is that interface's settings for netplan.
func start(t *testing.T, hypervisor *network.Host, name, userData, eth0, networks string) {
	t.Helper()
	image := os.Getenv("FAIRLEAD_VM_IMAGE")
	if image == "" {
		t.Fatal("FAIRLEAD_VM_IMAGE is not set; run this with `make test-vm`")
	}
	hypervisor.WriteFile("/tmp/user-data", userData, 0o600)
	hypervisor.WriteFile("/tmp/meta-data", "instance-id: lab\nlocal-hostname: "+name+"\n", 0o600)
	hypervisor.WriteFile("/tmp/network-config", "version: 2\nethernets: {eth0: "+eth0+"}\n", 0o600)
	if _, err := hypervisor.Start(append([]string{"sh", "-ec", qemu, image}, strings.Fields(networks)...)...); err != nil {
		t.Fatal(err)
	}
}
