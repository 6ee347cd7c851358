package site

import (
	"fmt"
	"regexp"
	"strings"

	fairlead "github.com/fairlead-lb/fairlead/go"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/plugin"
)

// A command's warnings come mixed with its output.
var assignment = regexp.MustCompile(`(?m)^[A-Z_]+=.*\n`)

// A container may have no kernel config for kubeadm to verify, and the lab's pause image has a tag of its own.
const ignoredChecks = "--ignore-preflight-errors=SystemVerification,ImagePull"

const prelude = `set -e
kubeadm() {
	case "$1 $2" in
	'init phase') ;;
	init* | join*) set -- "$@" ` + ignoredChecks + ` ;;
	esac
	command kubeadm "$@"
}
`

// doTasks does what apply leaves to a person, with the commands that it printed.
func (s *Site) doTasks(tasks []fairlead.Run, endpoint plugin.Endpoint) error {
	s.t.Helper()
	variables := ""
	for _, task := range tasks {
		s.t.Logf("doing by hand: %s on %s", task.Task, task.Hosts)
		s.tellOutside(task.Task, endpoint)
		if task.Task == fairlead.TaskReset {
			// No client runs on a host that is out of the cluster.
			s.clients.stop(task.Hosts...)
		}
		for _, host := range task.Hosts {
			output, err := s.ssh(host, prelude+variables+task.Command)
			if err != nil {
				return err
			}
			if task.Task == fairlead.TaskInvite {
				variables = strings.Join(assignment.FindAllString(output, -1), "")
			}
		}
	}
	return nil
}

func (s *Site) tellOutside(task fairlead.Task, endpoint plugin.Endpoint) {
	if s.clients != nil && (task == fairlead.TaskChangeDNS || task == fairlead.TaskUpdateClients) {
		s.clients.pointOutsideAt(endpoint)
	}
}

func (s *Site) ssh(name, script string, arguments ...string) (string, error) {
	argv := []string{"ssh", "-i", sshKey, fmt.Sprint("operator@", s.Host(name).Address), "sudo", "sh", "-s", "--"}
	output, err := s.outside.RunWithInput(script, append(argv, arguments...)...)
	if err != nil {
		return output, fmt.Errorf("%s: %w", name, err)
	}
	return output, nil
}
