package site

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"io"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/network"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/plugin"
)

// UserData gives a host's, from the present input with these edits.
func (s *Site) UserData(name string, edits ...string) string {
	s.t.Helper()
	artifacts := plugin.Ask(s.t, append([]string{"render", s.file}, edits...)...).Artifacts
	isIts := func(a plugin.Artifact) bool { return a.Kind == "cloud-init" && slices.Contains(a.Hosts, name) }
	return artifacts[slices.IndexFunc(artifacts, isIts)].Content
}

// RunUserData writes its files and runs its commands. The lab's containers have no cloud-init; its virtual machine has.
func (s *Site) RunUserData(name string) error {
	s.t.Helper()
	var data struct {
		Files    []struct{ Path, Permissions, Encoding, Content string } `json:"write_files"`
		Commands []string                                                `json:"runcmd"`
	}
	s.check(yaml.Unmarshal([]byte(s.UserData(name)), &data))
	for _, file := range data.Files {
		if file.Encoding != "" {
			file.Content = s.unpack(file.Content)
		}
		_, err := s.Host(name).RunWithInput(file.Content, "sh", "-ec", `mkdir -p "${0%/*}"; cat >"$0"; chmod "$1" "$0"`, file.Path, file.Permissions)
		s.check(err)
	}
	_, err := s.Host(name).Run("sh", "-c", strings.Join(data.Commands, "\n"))
	return err
}

func (s *Site) unpack(text string) string {
	s.t.Helper()
	packed, err := base64.StdEncoding.DecodeString(strings.TrimSpace(text))
	s.check(err)
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	s.check(err)
	plain, err := io.ReadAll(reader)
	s.check(err)
	return string(plain)
}

// Init starts the cluster on cp-1, as a command of the user's would.
func (s *Site) Init() {
	s.t.Helper()
	s.Host("cp-1").MustRun("sh", "-c", prelude+"kubeadm init --config /etc/fairlead/kubeadm.yaml")
}

// JoinCommand gives the shell command with which a host joins.
func (s *Site) JoinCommand(asServer bool) string {
	s.t.Helper()
	lastLine := func(command string) string {
		lines := strings.Split(strings.TrimSpace(s.Host("cp-1").MustRun("sh", "-c", command)), "\n")
		return strings.TrimSpace(lines[len(lines)-1])
	}
	command := lastLine("kubeadm token create --print-join-command") + " " + ignoredChecks
	if asServer {
		command += " --control-plane --certificate-key " + lastLine("kubeadm init phase upload-certs --upload-certs")
	}
	return command
}

// Join joins a machine to the cluster.
func (s *Site) Join(name string) {
	s.t.Helper()
	s.Host(name).MustRun("sh", "-c", s.JoinCommand(strings.HasPrefix(name, "cp-")))
}

// Network is the one that the nodes are on.
func (s *Site) Network() *network.Network { return s.network }
