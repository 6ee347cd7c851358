package site

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/plugin"
)

// ReleasedVariable names the path of the released version's kubectl-fairlead.
const ReleasedVariable = "FAIRLEAD_RELEASED"

// ReinstallAsReleased removes the balancer, and has the released version set the input up on hosts that keep no
// record of it. It gives the file of that version's response.
func (s *Site) ReinstallAsReleased(input ...string) string {
	s.t.Helper()
	s.check(s.Remove())
	released := func(args ...string) string {
		output, err := exec.Command(os.Getenv(ReleasedVariable), append(args, input...)...).Output()
		s.check(err)
		return string(output)
	}
	script := func(host string) (string, error) { return released("script", "--host", host), nil }
	var names []string
	for _, host := range s.Hosts() {
		host.MustRun("rm", "-r", "/var/lib/fairlead")
		names = append(names, host.Name)
	}
	for _, phase := range []string{"joined", "finish"} {
		output, err := s.onHosts(plugin.Run{Hosts: names, Arguments: []string{phase}, MaxParallel: 1}, "released "+phase, script)
		s.t.Log(strings.TrimSpace(output))
		s.check(err)
	}
	s.clients.pointOutsideAt(s.endpoint)
	saved := filepath.Join(s.t.TempDir(), "response.json")
	s.check(os.WriteFile(saved, []byte(released("render", "-o", "json")), 0o600))
	return saved
}
