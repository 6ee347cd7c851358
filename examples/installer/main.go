// Command installer is a small Kubernetes installer, with machines and connections of its own. `up` installs a cluster
// behind a VIP, or adds the machines that are new in its file. `down` deletes the VIP, and the cluster runs on.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strings"

	fairlead "github.com/fairlead-lb/fairlead/go"
	"github.com/fairlead-lb/fairlead/go/runner"
)

type site struct {
	Domain, VIP, Version string
	Templates            map[string]string // such as kubeadm's settings
	Machines             []struct{ Name, IP, Role string }
}

// Run makes a site a [runner.Connector]. The runner's arguments are plain words, which need no quotes.
func (site) Run(ctx context.Context, host fairlead.Login, command runner.Command) (int, error) {
	ssh := exec.CommandContext(ctx, "ssh", append([]string{"--", host.Address, "sudo sh -s --"}, command.Arguments...)...)
	ssh.Stdin, ssh.Stdout, ssh.Stderr = strings.NewReader(command.Script), command.Stdout, command.Stderr
	if err := ssh.Run(); ssh.ProcessState.ExitCode() < 0 || ssh.ProcessState.ExitCode() == 255 {
		return 0, err
	}
	return ssh.ProcessState.ExitCode(), nil
}

func (s site) shell(ctx context.Context, ip, script string) string {
	var output strings.Builder
	if status, err := s.Run(ctx, fairlead.Login{Address: ip}, runner.Command{Script: script, Stdout: &output, Stderr: os.Stderr}); status != 0 || err != nil {
		log.Fatalf("%s: status %d, %v", ip, status, err)
	}
	return output.String()
}

func main() {
	var s site
	if len(os.Args) != 2 || os.Args[1] != "up" && os.Args[1] != "down" {
		log.Fatal("usage: installer up|down <site.json")
	} else if err := json.NewDecoder(os.Stdin).Decode(&s); err != nil {
		log.Fatal(err)
	}
	ctx, ips := context.Background(), map[string]string{}
	document := fairlead.Document{Templates: s.Templates, Cluster: fairlead.Cluster{
		KubernetesVersion: s.Version,
		Endpoint:          fairlead.ClusterEndpoint{Domain: s.Domain, Address: s.VIP, Port: 8443},
		Balancer:          fairlead.Balancer{Type: fairlead.BalancerTypeKeepalived},
		Unmanaged:         []fairlead.Unmanaged{fairlead.UnmanagedHostsFile},
	}}
	for _, m := range s.Machines {
		ips[m.Name] = m.IP
		roles, links := []fairlead.Role{fairlead.Role(m.Role)}, s.shell(ctx, m.IP, "ip -j addr") // links tell the VIP's interface
		document.Hosts = append(document.Hosts, fairlead.Host{Name: m.Name, Roles: roles, Address: m.IP, NetworkData: links})
	}

	engine, err := fairlead.New(ctx)
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()
	r := runner.Runner{Engine: engine, Hosts: s, Report: func(event runner.Event) { log.Println(event.Kind, event.Host, event.Text) }}
	// The installer's own work: kubeadm, and /etc/hosts.
	r.Pause = func(ctx context.Context, tasks []fairlead.Run) error {
		invitation := ""
		for _, task := range tasks {
			for _, duty := range task.Duties {
				task.Command = fmt.Sprintf("sed -i '/ %s$/d' /etc/hosts; [ -z %[2]q ] || echo %[2]s %[1]s >>/etc/hosts", duty.Name, duty.Address)
			}
			if task.Command == "" {
				return fmt.Errorf("this is left to you: %s", task.Why)
			}
			for _, host := range task.Hosts {
				if output := s.shell(ctx, ips[host], invitation+task.Command); task.Task == fairlead.TaskInvite {
					invitation = output
				}
			}
		}
		return nil
	}
	if _, err := r.Apply(ctx, runner.Change{Input: fairlead.Input{Document: document}, Remove: os.Args[1] == "down"}); err != nil {
		log.Fatal(err)
	}
}
