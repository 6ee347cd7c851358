package site

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	fairlead "github.com/fairlead-lb/fairlead/go"
	"github.com/fairlead-lb/fairlead/go/runner"
	"github.com/fairlead-lb/fairlead/tests/internal/terminal"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/plugin"
)

// Where the operator's host has these.
const (
	pluginPath = "/usr/local/bin/kubectl-fairlead"
	inputPath  = "/tmp/cluster.yaml"
	sshKey     = "/tmp/key"
)

// The machines are new, so the operator takes each one's key at first sight.
const sshConfig = "StrictHostKeyChecking accept-new\nUserKnownHostsFile /tmp/known_hosts\nLogLevel ERROR\n"

// ErrKilled means that apply was still at work when [Site.KillAfter] ran out.
var ErrKilled = errors.New("apply was killed")

// An event is a line of `apply -o json`.
type event struct {
	runner.Event
	Interruptions []plugin.Interruption
	Tasks         []fairlead.Run
}

func (s *Site) equipOperator() {
	s.outside.MustRun("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", sshKey)
	s.outside.WriteFile("/etc/ssh/ssh_config", sshConfig, 0o644)
	s.copyToOperator(plugin.Program(), pluginPath)
}

func (s *Site) copyToOperator(file, path string) {
	s.t.Helper()
	content, err := os.ReadFile(file)
	s.check(err)
	s.outside.WriteFile(path, string(content), 0o700)
}

// apply runs one `kubectl fairlead apply` at a terminal, and does the tasks that it asks for.
func (s *Site) apply(file string, endpoint plugin.Endpoint, flags ...string) error {
	s.t.Helper()
	if s.hasInstaller && slices.Contains(flags, "--remove") {
		return s.runInstaller(file, "down")
	} else if s.hasInstaller {
		return s.runInstaller(file, "up")
	}
	s.copyToOperator(file, inputPath)
	keyboard, stdin := terminal.Open(s.t)
	argv := []string{pluginPath, "apply", inputPath, "--yes", "--output=json", "--ssh-user=operator", "--ssh-key=" + sshKey}
	apply, err := s.outside.StartWithInput(stdin, slices.Concat(argv, flags)...)
	s.check(err)
	defer apply.Kill()

	start, read, failure := time.Now(), 0, ""
	for isRunning := true; isRunning; time.Sleep(50 * time.Millisecond) {
		isRunning = apply.Running()
		if s.KillAfter > 0 && isRunning && time.Since(start) > s.KillAfter {
			return ErrKilled
		}
		for line := range strings.Lines(apply.Output()[read:]) {
			if !strings.HasSuffix(line, "\n") {
				break
			}
			read += len(line)
			// Its question to the person ends no line.
			var e event
			if at := strings.Index(line, `{"time"`); at < 0 || json.Unmarshal([]byte(line[at:]), &e) != nil {
				continue
			}
			if s.note(e, endpoint); e.Kind == "failed" {
				failure = e.Text
			}
			if e.Kind == runner.Waiting && len(e.Tasks) > 0 {
				if err := s.doTasks(e.Tasks, endpoint); err != nil {
					return err
				}
				_, err := fmt.Fprintln(keyboard)
				s.check(err)
			}
		}
	}
	if failure != "" {
		return errors.New(failure)
	}
	return apply.Err()
}

func (s *Site) note(e event, endpoint plugin.Endpoint) {
	s.t.Helper()
	s.Interruptions = append(s.Interruptions, e.Interruptions...)
	switch e.Kind {
	case runner.Advised:
		s.t.Logf("left to a person: %s", e.Name)
		s.tellOutside(fairlead.Task(e.Name), endpoint)
	case runner.RunStarted:
		s.t.Logf("%s [%d/%d] %s on %s", e.Time.Format(time.TimeOnly), e.Run, e.Runs, e.Name, e.Hosts)
	case runner.Printed, runner.Drifted, runner.HostFailed, runner.Waiting:
		s.t.Logf("%s %s: %s", e.Time.Format(time.TimeOnly), e.Host, e.Text)
	}
	if strings.Contains(e.Text, "level=warning") {
		s.t.Error("a script printed one of crictl's warnings")
	}
}
