//go:build nodes

package nodes

import (
	"errors"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	controlplane "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	"sigs.k8s.io/yaml"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/network"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/plugin"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/site"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/wait"
)

const ownControlPlane = `apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata: {name: lab}
spec:
  kubeadmConfigSpec:
    format: FORMAT
    clusterConfiguration: {apiServer: {certSANs: [mine.lab.example]}}
    files:
      - {path: /etc/mine, content: "written\n"}
    preKubeadmCommands:
      - printf '127.0.0.1 localhost\n127.0.1.1 %s\n' "$(hostname)" >/etc/hosts
      - echo before >>/etc/mine
    postKubeadmCommands:
      - kubectl --kubeconfig=/etc/kubernetes/admin.conf get --raw=/livez/ping >>/etc/mine
`

func TestClusterAPI(t *testing.T) {
	needKubeVIP(t)
	twoServers(t, "cloud-config", "6443", "{type: kube-vip}")
}

func TestClusterAPIIgnition(t *testing.T) {
	needKubeVIP(t)
	twoServers(t, "ignition", "6443", "{type: kube-vip}")
}

func TestClusterAPIKeepalived(t *testing.T) {
	twoServers(t, "cloud-config", "8443", "{type: keepalived, authPass: sesame}", "haproxy", "keepalived")
}

// twoServers makes a cluster from a control plane with the balancer in it, and then stops the API server that has the VIP.
func twoServers(t *testing.T, format, port, balancer string, packages ...string) {
	render := exec.Command(plugin.Program(), "render", "-", "-o", "capi", "--strict", "--set=cluster.interface=eth0",
		"--set=cluster.endpoint={domain: api.lab.example, address: 192.0.2.10, port: "+port+"}", "--set=cluster.balancer="+balancer)
	render.Stdin, render.Stderr = strings.NewReader(strings.Replace(ownControlPlane, "FORMAT", format, 1)), t.Output()
	printed, err := render.Output()
	first, second, _ := strings.Cut(string(printed), "\n---\n")
	var object controlplane.KubeadmControlPlane
	var secret struct{ StringData map[string]string }
	if err := errors.Join(err, yaml.UnmarshalStrict([]byte(first), &object), yaml.Unmarshal([]byte(second), &secret)); err != nil {
		t.Fatal(err)
	}
	plane := site.ControlPlane{Spec: object.Spec.KubeadmConfigSpec, Endpoint: "api.lab.example:" + port, Secret: secret.StringData, Packages: packages}

	s := scenario{site.New(t), t}
	// The user's own name must be in the certificate of whichever server answers.
	answers := func(host *network.Host) {
		t.Helper()
		start := time.Now()
		wait.Until(t, "the API answers at the VIP", func() error {
			_, err := host.Run("curl", "-fsS", "-m", "2", "--cacert", "/etc/kubernetes/pki/ca.crt",
				"--resolve", "mine.lab.example:"+port+":"+vip.String(), "https://mine.lab.example:"+port+"/readyz")
			return err
		})
		t.Logf("the VIP answered %s after %s", host.Name, time.Since(start).Round(100*time.Millisecond))
	}
	for range 2 {
		host := s.AddServer(plane)
		answers(host)
		if got := host.MustRun("cat", "/etc/mine"); got != "written\nbefore\nok" {
			t.Errorf("the user's file and commands left %q on %s", got, host.Name)
		}
		if output, err := host.Run("grep", "-rl", "super-admin", "/etc/kubernetes/manifests"); err == nil {
			t.Errorf("%s still has super-admin.conf in %s", host.Name, output)
		}
	}
	wait.Until(t, "both nodes are Ready", func() error {
		_, err := s.Kubectl("wait", "--for=condition=Ready", "--timeout=10s", "node/cp-1", "node/cp-2")
		return err
	})

	// etcd stays, since two members cannot lose one.
	holder := s.holder()
	other := slices.DeleteFunc(s.Hosts(), func(host *network.Host) bool { return host.Name == holder.Name })[0]
	start := time.Now()
	holder.MustRun("sh", "-ec", "mv /etc/kubernetes/manifests/kube-apiserver.yaml /root/; crictl stop $(crictl ps -q --name kube-apiserver)")
	wait.Until(t, other.Name+" alone holds the VIP", func() error {
		if holder.Holds(vip) || !other.Holds(vip) {
			return errors.New("it has not moved")
		}
		return nil
	})
	t.Logf("the VIP left %s %s after its API server was stopped", holder.Name, time.Since(start).Round(100*time.Millisecond))
	answers(holder)
}
