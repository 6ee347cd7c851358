package site

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/plugin"
)

const sshKey = "/tmp/key"

// A command's warnings come mixed with its output.
var assignment = regexp.MustCompile(`(?m)^[A-Z_]+=.*\n`)

var imageLine = regexp.MustCompile(`(?m)^ +image: "(.*)"$`)

// A container may have no kernel config for kubeadm to verify, and the lab's pause image has a tag of its own.
const prelude = `set -e
kubeadm() {
	case "$1 $2" in
	'init phase') ;;
	init* | join*) set -- "$@" --ignore-preflight-errors=SystemVerification,ImagePull ;;
	esac
	command kubeadm "$@"
}
`

// follow does what `runs` says, in its order, and stops at the first failure.
func (s *Site) follow(bundle plugin.Bundle) error {
	s.t.Helper()
	for _, step := range bundle.Plan {
		for _, name := range step.Hosts {
			if step.Action == "pull-image" {
				s.check(stock(s.Host(name), step.Image))
			}
		}
	}
	variables := ""
	s.Interruptions = bundle.Interruptions
	for _, run := range bundle.Runs {
		switch {
		case run.Kind == "script":
			if err := s.runScripts(bundle, run); err != nil {
				return err
			}
		case run.Kind == "manual" && run.Command == "":
			s.t.Logf("left to a person: %s", run.Task)
			if s.clients != nil && (run.Task == "change-dns" || run.Task == "update-clients") {
				s.clients.pointOutsideAt(bundle.Endpoint)
			}
		case run.Kind == "manual":
			if run.Task == "reset" {
				// No client runs on a host that is out of the cluster.
				s.clients.stop(run.Hosts...)
			}
			output, err := s.onHosts(run, run.Task, func(string) (string, error) { return prelude + variables + run.Command, nil })
			if err != nil {
				return err
			}
			if run.Task == "invite" {
				variables = strings.Join(assignment.FindAllString(output, -1), "")
			}
		default:
			if err := s.carryOut(bundle, run.Step); err != nil {
				return err
			}
		}
	}
	return nil
}

// carryOut applies objects to this cluster. It has no earlier objects to prune, and none of Metal3's to label.
func (s *Site) carryOut(bundle plugin.Bundle, id string) error {
	step := bundle.Plan[slices.IndexFunc(bundle.Plan, func(step plugin.Step) bool { return step.ID == id })]
	if step.Action != "apply" {
		s.t.Logf("not carried out: %s", id)
		return nil
	}
	objects := bundle.Artifact(step.Artifact).Content
	for _, image := range imageLine.FindAllStringSubmatch(objects, -1) {
		for _, host := range s.Hosts() {
			s.check(stock(host, image[1]))
		}
	}
	_, err := s.kubectl(objects, "apply", "--server-side", "--field-manager=fairlead", "--filename=-")
	return err
}

func (s *Site) runScripts(bundle plugin.Bundle, run plugin.Run) error {
	output, err := s.onHosts(run, strings.Join(run.Arguments, " "), bundle.Script)
	if output != "" {
		s.t.Log(strings.TrimSpace(output))
	}
	if strings.Contains(output, "level=warning") {
		s.t.Error("a script printed one of crictl's warnings")
	}
	return err
}

// onHosts feeds each host of a run its text, as many at once as the run allows, and gives all that they printed.
func (s *Site) onHosts(run plugin.Run, title string, textFor func(host string) (string, error)) (string, error) {
	hosts := slices.DeleteFunc(slices.Clone(run.Hosts), func(name string) bool {
		_, err := s.Host(name).Run("test", "-e", run.JoinedFile)
		return run.When == "joined" && err != nil || run.When == "not-joined" && err == nil
	})
	var printed strings.Builder
	for batch := range slices.Chunk(hosts, cmp.Or(run.MaxParallel, max(len(hosts), 1))) {
		start := time.Now()
		outputs, errs := make([]string, len(batch)), make([]error, len(batch))
		var running sync.WaitGroup
		for i, name := range batch {
			running.Go(func() {
				text, err := textFor(name)
				if errs[i] = err; err == nil {
					outputs[i], errs[i] = s.ssh(name, text, run.Arguments)
				}
			})
		}
		running.Wait()
		s.t.Logf("%s %s on %s took %.0f s", start.Format(time.TimeOnly), title, batch, time.Since(start).Seconds())
		printed.WriteString(strings.Join(outputs, ""))
		if err := errors.Join(errs...); err != nil {
			return printed.String(), err
		}
	}
	return printed.String(), nil
}

func (s *Site) ssh(name, text string, arguments []string) (string, error) {
	output, err := s.outside.RunWithInput(text, append([]string{
		"ssh", "-F", "none", "-i", sshKey, "-o", "StrictHostKeyChecking=no", "-o", "UserKnownHostsFile=/dev/null", "-o", "LogLevel=ERROR",
		fmt.Sprint("operator@", s.Host(name).Address), "sudo", "sh", "-s", "--",
	}, arguments...)...)
	if err != nil {
		return output, fmt.Errorf("%s: %w", name, err)
	}
	return output, nil
}
