package native

import (
	"fmt"
	"slices"
	"strings"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

const reissueCommand = `pki=/etc/kubernetes/pki new=$(mktemp -d) &&
names=$(openssl x509 -in $pki/apiserver.crt -noout -ext subjectAltName) &&
names=$(echo "$names" | sed '1d; s/ //g; s/DNS://g; s/IPAddress://g') &&
ln -s $pki/ca.crt $pki/ca.key "$new" &&
kubeadm init phase certs apiserver --cert-dir "$new" --kubernetes-version "$(kubeadm version -o short)" \
  --apiserver-cert-extra-sans "$names,NAMES" &&
mv -b "$new"/apiserver.* $pki && rm -r "$new"`

const inviteCommand = `echo "JOIN='$(kubeadm token create --print-join-command)'"
echo "CERTIFICATE_KEY=$(kubeadm init phase upload-certs --upload-certs | tail -n 1)"`

func runs(v variables, workers []string) []fairlead.Run {
	const kubeconfig = "/etc/kubernetes/kubelet.conf"
	servers := names(v.Servers)
	script := func(phase fairlead.Phase, hosts []string, most int) fairlead.Run {
		return fairlead.Run{Kind: "script", Phase: phase, Arguments: []string{string(phase)}, Hosts: hosts, MaxParallel: most, When: "always"}
	}
	join := func(hosts []string, options, why string) fairlead.Run {
		return fairlead.Run{Kind: "manual", Task: "join", Command: "${JOIN:?}" + options, Why: why, Hosts: hosts, When: "not-joined", JoinedFile: kubeconfig}
	}
	all := []fairlead.Run{
		{
			Kind: "manual", Task: "reissue-certificates", Command: strings.Replace(reissueCommand, "NAMES", v.Domain, 1),
			Hosts: servers, MaxParallel: 1, When: "joined", JoinedFile: kubeconfig,
			Why: "The API server's certificate must name " + v.Domain + ". Skip a server where it does. " +
				"Add the names to `certSANs` in the ConfigMap `kubeadm-config` too.",
		},
		script("prepare", servers, 0), script("prepare", workers, 0),
		{
			Kind: "manual", Task: "invite", Command: inviteCommand, Hosts: servers, MaxParallel: 1, When: "joined", JoinedFile: kubeconfig,
			Why: "One of them is enough. This prints shell variables. Paste them into the shell of each host below, before its join command. Skip this if all hosts have joined.",
		},
	}
	for _, server := range v.Servers {
		options := fmt.Sprintf(` --control-plane --certificate-key "$CERTIFICATE_KEY" --apiserver-bind-port %d --apiserver-advertise-address %s`, v.Port, server.Address)
		all = append(all, join([]string{server.Name}, options, "Join as a server."))
	}
	return slices.Concat(all, []fairlead.Run{
		join(workers, "", "Join as a worker."), script("joined", servers, 1), script("joined", workers, 1), script("finish", servers[:1], 0),
	})
}
