package e2e

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/fairlead-lb/fairlead/tests/internal/terminal"
)

// A running apply, whose output the test reads as it comes.
type running struct {
	*exec.Cmd
	t      *testing.T
	output *bufio.Reader
	seen   string
}

func (s site) start(onTerminal *os.File, args ...string) *running {
	cmd := exec.CommandContext(s.t.Context(), plugin, applyArguments(args...)...)
	cmd.Dir, cmd.SysProcAttr = s.dir, &syscall.SysProcAttr{Setpgid: true}
	cmd.Env = append(cmd.Environ(), "TERM=xterm", "TMPDIR="+s.dir)
	r := &running{Cmd: cmd, t: s.t}
	if onTerminal != nil {
		cmd.Stdin, cmd.Stdout, cmd.Stderr = onTerminal, onTerminal, onTerminal
	} else {
		output, err := cmd.StdoutPipe()
		check(s.t, err)
		cmd.Stderr, r.output = cmd.Stdout, bufio.NewReader(output)
	}
	check(s.t, cmd.Start())
	return r
}

// reaches is false if the output ends first.
func (r *running) reaches(text string) bool {
	for start := len(r.seen); !strings.HasSuffix(r.seen[start:], text); {
		next, err := r.output.ReadByte()
		if err != nil {
			return false
		}
		r.seen += string(next)
	}
	return true
}

func (r *running) mustReach(text string) {
	r.t.Helper()
	if !r.reaches(text) {
		r.t.Fatalf("%q is not in:\n%s", text, r.seen)
	}
}

func (r *running) endsWith(status int) {
	r.t.Helper()
	rest, _ := io.ReadAll(r.output)
	r.seen += string(rest)
	if err := r.Wait(); r.ProcessState.ExitCode() != status {
		r.t.Fatalf("%v, want status %d:\n%s", err, status, r.seen)
	}
}

func TestApply_asksAtATerminal(t *testing.T) {
	s := newSite(t)
	for _, answer := range []string{"", "no", "yes"} {
		user, program := terminal.Open(t)
		apply := s.start(program, "cluster.yaml")
		check(t, program.Close())
		apply.output = bufio.NewReader(user)
		apply.mustReach("Plan:")
		apply.mustReach("[y/N] ")
		s.on(worker1, proxyConfig).is("")
		fmt.Fprintln(user, answer)
		if answer != "yes" {
			apply.endsWith(2)
			continue
		}
		apply.endsWith(0)
		stream{t, apply.seen}.has("joined: 0 of 2 hosts done", "\x1b[J", "joined on worker-1, worker-2: done in")
		s.on(worker1, proxyConfig).has("backend")
	}
}

func TestApply_endsRightWhereverItIsKilled(t *testing.T) {
	change := append(yes(withKeepalived...), "--set=cluster.endpoint.domain=other.example", "--done=change-dns,update-clients")
	fresh := newSite(t)
	fresh.apply(0, change...)
	random := rand.New(rand.NewPCG(1, 1))
	for trial := range 4 {
		s := newSite(t)
		s.apply(0, yes([][]string{nil, withKubeVIP}[trial%2]...)...)
		for range 3 {
			apply := s.start(nil, change...)
			apply.reaches("Plan:")
			for range random.IntN(45) {
				apply.reaches("\n")
			}
			// Its scripts die with it, as they would if the hosts lost power.
			check(t, syscall.Kill(-apply.Process.Pid, syscall.SIGKILL))
			_ = apply.Wait()
		}
		apply := s.start(nil, change...)
		apply.endsWith(0)
		stream{t, apply.seen}.lacks("Waiting")
		files := s.files()
		// A killed script leaves the hidden file that it was writing, until it next writes in that folder.
		for path := range files {
			if strings.Contains(path, "/.") {
				check(t, os.Remove(s.path("hosts/"+path)))
			}
		}
		s.hasFiles(fresh.files())
		s.apply(0, append(change, "--dry-run")...)
	}
}

func TestApply_waitsForAnotherAndStopsAtCtrlC(t *testing.T) {
	s := newSite(t)
	s.hook(worker2, `case $1 in *" sh 'joined'") while [ ! -e go-on ]; do sleep 0.1; done ;; esac`)
	first := s.start(nil, yes()...)
	first.mustReach("worker-1: joined is complete")

	second := s.start(nil, yes("--set=cluster.balancer.timeouts.idle=2h")...)
	second.mustReach("Waiting for another apply")
	stream{t, second.seen}.lacks("Reading")
	check(t, syscall.Kill(-first.Process.Pid, syscall.SIGINT))
	first.endsWith(130)
	stream{t, first.seen}.has("done: ", "worker-1", "Run the same command again")

	s.write("go-on", "")
	second.endsWith(0)
	s.on(worker2, proxyConfig).has("2h")
	s.on(cp1, "/run/fairlead-lease").is("")
}
