package e2e

import (
	"path/filepath"
	"strings"
	"testing"
)

const inventory = `[all:vars]
loadbalancer_apiserver_localhost=true
ansible_user=ops
ansible_ssh_common_args='-o ProxyCommand="touch ran"'
ansible_ssh_executable=./ran
[kube_control_plane]
cp-1 ansible_host=192.0.2.11 ip=192.0.2.11 ansible_port=2222 ansible_ssh_private_key_file=keys/one ansible_password=hunter22
[kube_node]
worker-1 ansible_host=192.0.2.21 ansible_user=other
`

const kubeKey = `apiVersion: kubekey.kubesphere.io/v1alpha2
kind: Cluster
spec:
  hosts:
    - {name: cp-1, address: 192.0.2.11, internalAddress: 198.51.100.11, user: ops, port: 2222, privateKeyPath: keys/one, password: hunter22}
    - {name: worker-1, address: 192.0.2.21, internalAddress: 198.51.100.21, user: other}
  roleGroups: {control-plane: [cp-1], worker: [worker-1]}
  controlPlaneEndpoint: {internalLoadbalancer: haproxy}
`

const kubeKey4 = `apiVersion: kubekey.kubesphere.io/v1
kind: Inventory
spec:
  hosts:
    cp-1: {internal_ipv4: 198.51.100.11, connector: {host: 192.0.2.11, user: ops, port: 2222, private_key: keys/one, password: hunter22}}
    worker-1: {internal_ipv4: 198.51.100.21, connector: {host: 192.0.2.21, user: other}}
  groups:
    kube_control_plane: {hosts: [cp-1]}
    kube_worker: {hosts: [worker-1]}
`

const documentWithLogins = `hosts:
  - {name: cp-1, roles: [control-plane], address: 192.0.2.11, ssh: {user: ops, port: 2222, identityFile: keys/one}}
  - {name: worker-1, roles: [worker], ssh: {address: 192.0.2.21, user: other}}
`

func TestApply_logsInAsTheInputSaysUnlessFlagsDo(t *testing.T) {
	for _, text := range []string{inventory, kubeKey, kubeKey4, documentWithLogins} {
		s := newSite(t, "input", text)
		arguments := []string{"input", "--dry-run", "--set=cluster.balancer.type=haproxy"}
		s.apply(1, arguments...)
		s.read("ssh.log").has("-l ops -p 2222 -i keys/one -- 192.0.2.11 ", "-l other -- 192.0.2.21 ").lacks("Proxy", "hunter22")

		s.write("ssh.log", "")
		s.apply(1, append(arguments, "--ssh-user=me", "--ssh-port=22", "--ssh-key=mine")...)
		s.read("ssh.log").has("-l me -p 22 -i mine -- 192.0.2.11 ", "-l me -p 22 -i mine -- 192.0.2.21 ")
		s.apply(2, append(arguments, "--ssh-by-name")...).stderr.has("connect to host worker-1 ")
	}
}

func TestApply_letsNoValueOfTheInputBecomeAnOptionOrACommand(t *testing.T) {
	for _, variable := range []string{
		"ansible_host=-oProxyCommand=x", "ansible_host='a;b'", "ansible_user=-oProxyCommand=x", "ansible_user='$(x)'",
		"ansible_port='22 -v'", "ansible_ssh_private_key_file=-F", `ansible_user="{{ lookup('pipe', 'x') }}"`,
	} {
		s := newSite(t, "input", strings.Replace(inventory, "ansible_host=192.0.2.21 ansible_user=other", "ip=192.0.2.21 "+variable, 1))
		s.apply(2, "input", "--yes").stderr.has("input:9:")
		s.read("ssh.log").is("")
		s.fairlead(0, "render", "input")
	}
	s := newSite(t, "input", strings.Replace(inventory, "=other", `="{{ vault_user }}"`, 1))
	s.apply(1, "input", "--dry-run", "--ssh-user=me")
}

func TestApply_usesSudoUnlessItIsRoot(t *testing.T) {
	s := site{newSite(t).withEnv("REMOTE_UID=1000")}
	s.apply(1, "cluster.yaml", "--dry-run")
	s.read("sudo.log").has("used")
}

func TestApply_leavesHostKeyCheckingToTheUsersSSH(t *testing.T) {
	s := newSite(t).withEnv("PATH=" + filepath.Join(here, "testdata/stand-ins") + ":/usr/bin:/bin")
	s.fairlead(1, "apply", "cluster.yaml", "--dry-run")
	site{s}.read("ssh.log").has("-- 192.0.2.11 ").lacks("HostKey", "KnownHosts", "-F")
}
