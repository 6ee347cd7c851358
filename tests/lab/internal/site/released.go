package site

import (
	"os"
	"os/exec"
	"strings"
)

// ReleasedVariable names the path of the released version's kubectl-fairlead.
const ReleasedVariable = "FAIRLEAD_RELEASED"

// ReinstallAsReleased removes the balancer, and has the released version set the input up on hosts that keep no
// record of it.
func (s *Site) ReinstallAsReleased(input ...string) {
	s.t.Helper()
	s.check(s.Remove())
	released := func(args ...string) string {
		output, err := exec.Command(os.Getenv(ReleasedVariable), append(args, input...)...).Output()
		s.check(err)
		return string(output)
	}
	for _, host := range s.Hosts() {
		host.MustRun("rm", "-r", "/var/lib/fairlead")
	}
	for _, phase := range []string{"joined", "finish"} {
		for _, host := range s.Hosts() {
			output, err := s.ssh(host.Name, released("script", "--host", host.Name), phase)
			s.t.Log(strings.TrimSpace(output))
			s.check(err)
		}
	}
	s.clients.pointOutsideAt(s.endpoint)
}
