package site

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	bootstrap "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	"sigs.k8s.io/yaml"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/network"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/plugin"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/wait"
)

// A ControlPlane is what Cluster API makes its servers from.
type ControlPlane struct {
	Spec     bootstrap.KubeadmConfigSpec
	Endpoint string
	// Secret holds the files that the spec only refers to.
	Secret map[string]string
	// Packages are part of the machines' image.
	Packages []string
}

// Cluster API hands these to each further server as files.
var authorities = []string{"ca.crt", "ca.key", "sa.key", "sa.pub", "front-proxy-ca.crt", "front-proxy-ca.key", "etcd/ca.crt", "etcd/ca.key"}

var invitation = regexp.MustCompile(`--token (\S+) --discovery-token-ca-cert-hash (\S+)`)

// AddServer does with a new machine what Cluster API's bootstrap data would: it writes the files and kubeadm's config,
// and runs the commands around kubeadm as one script. The first is cp-1, and makes the cluster.
func (s *Site) AddServer(plane ControlPlane) *network.Host {
	s.t.Helper()
	number := len(s.document.Hosts) + 1
	name, isFirst := fmt.Sprint("cp-", number), number == 1
	machine := plugin.Host{Name: name, Roles: []string{"control-plane"}, Address: fmt.Sprint("192.0.2.", 10+number)}
	s.document = s.document.WithHost(machine)
	s.boot([]plugin.Host{machine})
	host := s.Host(name)
	host.MustRun("sh", "-ec", `PATH=/usr/local/sbin:$PATH; `+wrapKubeadm, prelude)
	if len(plane.Packages) > 0 {
		host.MustRun("sh", "-ec", `apt-get update -qq; DEBIAN_FRONTEND=noninteractive apt-get install -qq `+strings.Join(plane.Packages, " "))
	}
	write := func(file, text, mode string) {
		_, err := host.RunWithInput(text, "sh", "-ec", `mkdir -p "${0%/*}"; cat >"$0"; chmod "$1" "$0"`, file, mode)
		s.check(err)
	}
	for _, file := range plane.Spec.Files {
		text := file.Content + plane.Secret[file.ContentFrom.Secret.Key]
		write(file.Path, text, cmp.Or(file.Permissions, "0644"))
		for _, image := range imageLine.FindAllStringSubmatch(text, -1) {
			s.check(stock(host, image[1]))
		}
	}

	verb, file, config := "init", "/run/kubeadm/kubeadm.yaml", ""
	if isFirst {
		config = s.initConfig(plane, host.Address)
	} else {
		verb, file, config = "join", "/run/kubeadm/kubeadm-join-config.yaml", s.joinConfig(plane, host.Address)
		for _, name := range authorities {
			write("/etc/kubernetes/pki/"+name, s.Host("cp-1").MustRun("cat", "/etc/kubernetes/pki/"+name), "0600")
		}
	}
	// Both formats' scripts stop at a failure here, though cloud-init's would go on.
	shell, afterwards := "sh", ":"
	if plane.Spec.Format == bootstrap.Ignition {
		shell, file, afterwards = "bash", "/etc/kubeadm.yml", "mv /etc/kubeadm.yml /tmp/"
	}
	write(file, config, "0600")
	kubeadm := []string{"kubeadm " + verb + " --config " + file, afterwards}
	write("/etc/kubeadm.sh", strings.Join(slices.Concat(plane.Spec.PreKubeadmCommands, kubeadm, plane.Spec.PostKubeadmCommands), "\n"), "0700")
	_, err := s.ssh(name, shell+" -e /etc/kubeadm.sh </dev/null")
	s.check(err)
	return host
}

func (s *Site) initConfig(plane ControlPlane, address netip.Addr) string {
	var lab struct{ Templates map[string]string }
	s.check(yaml.Unmarshal(kubeadmSettings, &lab))
	version := strings.TrimSpace(s.outside.MustRun("kubeadm", "version", "-o", "short"))
	const init = "kind: InitConfiguration\n"
	settings := strings.NewReplacer("{{ cluster.kubernetesVersion }}", version, init, init+"localAPIEndpoint: {advertiseAddress: "+address.String()+"}\n").
		Replace(regexp.MustCompile(`{%.*%}\n`).ReplaceAllString(lab.Templates["kubeadm.yaml"], ""))
	names, err := json.Marshal(plane.Spec.ClusterConfiguration.APIServer.CertSANs)
	s.check(err)
	return fmt.Sprintf(`apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
controlPlaneEndpoint: %s
apiServer: {certSANs: %s}
%s`, plane.Endpoint, names, settings)
}

func (s *Site) joinConfig(plane ControlPlane, address netip.Addr) string {
	s.t.Helper()
	var found []string
	wait.Until(s.t, "the first server gives a token", func() error {
		output, err := s.Host("cp-1").Run("kubeadm", "token", "create", "--print-join-command")
		found = invitation.FindStringSubmatch(output)
		return err
	})
	return fmt.Sprintf(`apiVersion: kubeadm.k8s.io/v1beta4
kind: JoinConfiguration
discovery: {bootstrapToken: {apiServerEndpoint: %q, token: %q, caCertHashes: [%q]}}
controlPlane: {localAPIEndpoint: {advertiseAddress: %s}}
`, plane.Endpoint, found[1], found[2], address)
}
