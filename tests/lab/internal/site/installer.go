package site

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/plugin"
	"sigs.k8s.io/yaml"
)

const installerPath = "/usr/local/bin/installer"

// The example knows nothing of the lab, so the machines' own kubeadm gets what [prelude] adds.
const wrapKubeadm = `real=$(command -v kubeadm)
[ "$real" != /usr/local/sbin/kubeadm ] || exit 0
printf '#!/bin/sh\n%s\nkubeadm "$@"\n' "$(echo "$0" | sed "s#command kubeadm#$real#")" >/usr/local/sbin/kubeadm
chmod +x /usr/local/sbin/kubeadm`

// UseInstaller has examples/installer do from now on what the plugin would. It is given only the input's machines, its
// endpoint and kubeadm's settings.
func (s *Site) UseInstaller() {
	s.copyToOperator(filepath.Join(filepath.Dir(plugin.Program()), "installer"), installerPath)
	s.outside.WriteFile("/etc/ssh/ssh_config", sshConfig+"User operator\nIdentityFile "+sshKey+"\n", 0o644)
	s.hasInstaller = true
}

func (s *Site) runInstaller(file, command string) error {
	s.t.Helper()
	var document struct {
		Cluster struct {
			KubernetesVersion string
			Endpoint          struct{ Domain, Address string }
		}
		Hosts     []plugin.Host
		Templates map[string]string
	}
	text, err := os.ReadFile(file)
	s.check(err)
	s.check(yaml.Unmarshal(text, &document))

	var machines []map[string]string
	for _, host := range document.Hosts {
		s.Host(host.Name).MustRun("sh", "-ec", `PATH=/usr/local/sbin:$PATH; `+wrapKubeadm, prelude)
		ip, _, _ := strings.Cut(host.Address, "/")
		machines = append(machines, map[string]string{"name": host.Name, "ip": ip, "role": host.Roles[0]})
	}
	cluster := document.Cluster
	input, err := json.Marshal(map[string]any{
		"domain": cluster.Endpoint.Domain, "vip": cluster.Endpoint.Address, "version": cluster.KubernetesVersion,
		"templates": document.Templates, "machines": machines,
	})
	s.check(err)
	output, err := s.outside.RunWithInput(string(input), installerPath, command)
	s.t.Logf("installer %s:\n%s", command, output)
	return err
}
