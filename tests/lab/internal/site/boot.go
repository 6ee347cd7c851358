package site

import (
	"errors"
	"fmt"
	"net/netip"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/machine"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/network"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/plugin"
)

// KubeVIPVariable names the kube-vip program, which no registry of packages has.
const KubeVIPVariable = "FAIRLEAD_KUBE_VIP"

const rootVariable = "FAIRLEAD_NODE_ROOT"

// Arguments: the operator's public key, the node's number, and its images.
const firstBoot = `
install -d -o operator /home/operator/.ssh
echo "$1" >/home/operator/.ssh/authorized_keys
printf '127.0.0.1 localhost\n127.0.1.1 %s\n' "$(hostname)" >/etc/hosts
mkdir -p /etc/cni/net.d
cat >/etc/cni/net.d/10-lab.conf <<END
{"cniVersion": "1.0.0", "name": "lab", "type": "ptp", "ipMasq": true,
 "ipam": {"type": "host-local", "subnet": "10.244.$2.0/24", "routes": [{"dst": "0.0.0.0/0"}]}}
END
find /etc /usr/libexec >/var/lib/born-with
shift 2
` + importImages

const importImages = `for image; do ctr -n k8s.io images import "/opt/images/$image.tar"; done`

var serverImages = []string{"etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"}

// boot gives each new host a machine with no Kubernetes on it yet.
func (s *Site) boot(hosts []plugin.Host) {
	s.t.Helper()
	root := os.Getenv(rootVariable)
	if root == "" {
		s.t.Fatalf("%s is not set; run this with `make test-nodes`", rootVariable)
	}
	images := map[string][]string{}
	for _, host := range hosts {
		if slices.Contains(s.dead, host.Name) {
			continue
		}
		isServer := slices.Contains(host.Roles, "control-plane")
		if m := s.machines[host.Name]; m != nil {
			// A worker may be about to become a server.
			if _, err := m.Host().Run("test", "-e", adminConfig); isServer && err != nil {
				m.Host().MustRun(append([]string{"sh", "-ec", importImages, "-"}, serverImages...)...)
			}
			continue
		}
		address, _, _ := strings.Cut(host.Address, "/")
		m := machine.New(s.t, s.network, root, host.Name, netip.PrefixFrom(netip.MustParseAddr(address), outsideAddress.Bits()))
		m.PowerOn()
		s.t.Cleanup(func() { s.logIfFailed(m) })
		s.machines[host.Name], images[host.Name] = m, []string{"pause", "kube-proxy"}
		if isServer {
			images[host.Name] = append(images[host.Name], serverImages...)
		}
	}
	key := s.outside.MustRun("cat", sshKey+".pub")
	for name, images := range images {
		m := s.machines[name]
		m.WaitUntilUp()
		number := fmt.Sprint(m.Address.Addr().As4()[3])
		m.Host().MustRun(slices.Concat([]string{"sh", "-ec", firstBoot, "-", key, number}, images)...)
	}
}

var imageLine = regexp.MustCompile(`(?m)^ +image: "(.*)"$`)

// stockFor gives every machine the images of an input, and tells its endpoint.
func (s *Site) stockFor(file string) plugin.Endpoint {
	s.t.Helper()
	rendering := plugin.Ask(s.t, "render", file)
	for _, artifact := range rendering.Artifacts {
		for _, image := range imageLine.FindAllStringSubmatch(artifact.Content, -1) {
			for name, m := range s.machines {
				if key := name + " " + image[1]; !s.stocked[key] {
					s.check(stock(m.Host(), image[1]))
					s.stocked[key] = true
				}
			}
		}
	}
	return rendering.Endpoint
}

// stock stands in for a registry: it puts the lab's build of a balancer on a host, under the name that a plan pulls.
func stock(host *network.Host, image string) error {
	program, _, _ := strings.Cut(image[strings.LastIndex(image, "/")+1:], ":")
	switch program {
	case "kube-vip":
		binary, err := os.ReadFile(os.Getenv(KubeVIPVariable))
		_, packErr := host.RunWithInput(string(binary), "sh", "-ec",
			`cat >/kube-vip; chmod +x /kube-vip; make-image kube-vip:lab '"Entrypoint":["/kube-vip"]' /kube-vip`)
		if err := errors.Join(err, packErr); err != nil {
			return err
		}
	case "haproxy", "nginx":
	default:
		return nil
	}
	_, err := host.Run("sh", "-ec", `ctr -n k8s.io images import "/opt/images/$0.tar"
		ctr -n k8s.io images tag --force "images.lab.example/$0:lab" "$1"`, program, image)
	return err
}

func (s *Site) logIfFailed(m *machine.Machine) {
	if s.t.Failed() {
		output, _ := m.Host().Run("sh", "-c", `journalctl -q -o cat -n 10 -u kubelet -u haproxy -u keepalived | cut -c-250
			tail -n 4 /var/log/pods/*/*/*.log | cut -c-250`)
		s.t.Logf("the last logs of %s:\n%s", m.Name, output)
	}
}
