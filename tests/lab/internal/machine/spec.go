package machine

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
)

type object = map[string]any

// Folders of /var/lib that cannot be on an overlay.
var plainFolders = []string{"containerd", "kubelet"}

// They count only inside the machine's user namespace.
var capabilities = strings.Fields(`CAP_AUDIT_WRITE CAP_CHOWN CAP_DAC_OVERRIDE CAP_DAC_READ_SEARCH CAP_FOWNER CAP_FSETID
	CAP_IPC_LOCK CAP_KILL CAP_MKNOD CAP_NET_ADMIN CAP_NET_BIND_SERVICE CAP_NET_RAW CAP_SETFCAP CAP_SETGID CAP_SETPCAP
	CAP_SETUID CAP_SYS_ADMIN CAP_SYS_BOOT CAP_SYS_CHROOT CAP_SYS_NICE CAP_SYS_PTRACE CAP_SYS_RESOURCE
	CAP_AUDIT_CONTROL CAP_AUDIT_READ CAP_BLOCK_SUSPEND CAP_BPF CAP_CHECKPOINT_RESTORE CAP_IPC_OWNER CAP_LEASE
	CAP_LINUX_IMMUTABLE CAP_MAC_ADMIN CAP_MAC_OVERRIDE CAP_NET_BROADCAST CAP_PERFMON CAP_SYSLOG CAP_SYS_MODULE
	CAP_SYS_PACCT CAP_SYS_RAWIO CAP_SYS_TIME CAP_SYS_TTY_CONFIG CAP_WAKE_ALARM`)

// spec is runc's config.json.
func (m *Machine) spec() []byte {
	mount := func(kind, path string, options ...string) object {
		return object{"type": kind, "source": kind, "destination": path, "options": options}
	}
	mounts := []object{
		mount("proc", "/proc"),
		mount("tmpfs", "/dev", "mode=755"),
		mount("devpts", "/dev/pts", "newinstance", "ptmxmode=0666", "mode=0620", "gid=5"),
		mount("tmpfs", "/dev/shm", "mode=1777"),
		mount("tmpfs", "/run", "mode=755"),
		// A privileged pod needs it writable. Its files stay the real root's.
		mount("sysfs", "/sys"),
		mount("cgroup", "/sys/fs/cgroup"),
	}
	for _, folder := range plainFolders {
		mounts = append(mounts, object{"source": filepath.Join(m.folder, folder), "destination": "/var/lib/" + folder, "options": []string{"bind"}})
	}
	var namespaces []object
	for _, kind := range strings.Fields("user pid network ipc uts mount cgroup") {
		namespaces = append(namespaces, object{"type": kind})
	}
	users := []object{{"containerID": 0, "hostID": rootUser, "size": 65536}}

	text, err := json.Marshal(object{
		"ociVersion": "1.0.2",
		"hostname":   m.Name,
		"root":       object{"path": "rootfs"},
		"mounts":     mounts,
		"process": object{
			"args":         append([]string{"/sbin/init"}, cgroupArguments()...),
			"env":          []string{"PATH=/usr/local/bin:/usr/sbin:/usr/bin", "container=runc", "HOME=/root"},
			"cwd":          "/",
			"capabilities": object{"bounding": capabilities, "effective": capabilities, "permitted": capabilities},
		},
		// A relative path puts the machine under the test's own cgroups, whose limits so still hold.
		"linux": object{"namespaces": namespaces, "uidMappings": users, "gidMappings": users, "cgroupsPath": m.id},
	})
	m.check(err)
	return text
}

// systemd takes version 1 of cgroups only when it is made to.
func cgroupArguments() []string {
	if _, err := os.Stat("/sys/fs/cgroup/cgroup.controllers"); err == nil {
		return nil
	}
	return strings.Fields(`SYSTEMD_CGROUP_ENABLE_LEGACY_FORCE=1 systemd.unified_cgroup_hierarchy=0
		systemd.legacy_systemd_cgroup_controller=1`)
}
