package e2e

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// The hosts of cluster.yaml, by address.
const (
	cp1, cp2, cp3    = "192.0.2.11", "192.0.2.12", "192.0.2.13"
	worker1, worker2 = "192.0.2.21", "192.0.2.22"

	proxyConfig = "/etc/fairlead/haproxy/haproxy.cfg"
)

// A site is a shell whose folder hosts/ has a folder for each host, on which the real scripts work.
type site struct{ shell }

// newSite has a running cluster with no balancer.
func newSite(t *testing.T, files ...string) site {
	s := site{newShell(t, files...)}
	for _, address := range []string{cp1, cp2, cp3, worker1, worker2} {
		s.join(address, address < worker1)
	}
	return s
}

func (s site) join(address string, isServer bool) {
	const kubeconfig = "clusters:\n- name: own\n  cluster:\n    server: https://192.0.2.11:6443\nusers:\n- name: own\n  user:\n    client-key-data: c2VjcmV0LWtleQ==\n"
	if _, err := os.Stat(s.path("hosts/" + address + "/etc/hosts")); err != nil {
		s.put(address, "/etc/hosts", "127.0.0.1 localhost\n")
	}
	s.put(address, "/etc/kubernetes/kubelet.conf", kubeconfig)
	if isServer {
		s.put(address, "/etc/kubernetes/admin.conf", kubeconfig)
		s.put(address, "/etc/kubernetes/manifests/kube-apiserver.yaml", "kind: Pod\n")
	}
}

func (s site) put(address, path, text string) { s.write("hosts/"+address+path, text) }

// hook runs before each command on a host, which is its $1. If it fails, so does the connection.
func (s site) hook(address, script string) {
	check(s.t, os.WriteFile(s.path("hosts/"+address+".hook"), []byte("#!/bin/sh\n"+script+"\n"), 0o755))
}

func (s site) read(name string) stream {
	text, _ := os.ReadFile(s.path(name))
	return stream{s.t, string(text)}
}

func (s site) on(address, path string) stream { return s.read("hosts/" + address + path) }

func applyArguments(args ...string) []string {
	return append([]string{"apply", "--ssh-command", filepath.Join(here, "testdata/stand-ins/ssh")}, args...)
}

func (s site) apply(status int, args ...string) result {
	s.t.Helper()
	return s.fairlead(status, applyArguments(args...)...)
}

// files leaves out the scripts' own records.
func (s site) files() map[string]string {
	files, hosts := map[string]string{}, os.DirFS(s.path("hosts"))
	check(s.t, fs.WalkDir(hosts, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.Contains(path, "/var/lib/fairlead/") && !strings.HasSuffix(path, ".hook") {
			files[path] = s.read("hosts/" + path).text
		}
		if inside, _ := fs.ReadDir(hosts, path); entry.IsDir() && len(inside) == 0 && strings.Contains(path, "/etc/") && entry.Name() != "manifests" {
			files[path] = "an empty folder"
		}
		return err
	}))
	return files
}

func (s site) hasFiles(want map[string]string) {
	s.t.Helper()
	got, all := s.files(), maps.Clone(want)
	maps.Copy(all, got)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if got[path] != want[path] {
			s.t.Errorf("%s has:\n%s\nwant:\n%s", path, got[path], want[path])
		}
	}
}

// withWorkers gives cluster.yaml more of them, from 192.0.2.31 on.
func (s site) withWorkers(count int) site {
	document := cluster
	for i := 31; i < 31+count; i++ {
		document += fmt.Sprintf("  - {name: worker-%d, roles: [worker], address: 192.0.2.%[1]d/24}\n", i)
		s.join(fmt.Sprint("192.0.2.", i), false)
	}
	s.write("cluster.yaml", document)
	return s
}

type event struct {
	Event, Name, Host, Text string
	Run                     int
	States                  map[string]string
	Tasks                   []struct {
		Task, Command string
		Hosts         []string
	}
}

func (s stream) events() (events []event) {
	s.t.Helper()
	for line := range strings.Lines(s.text) {
		var next event
		check(s.t, json.Unmarshal([]byte(line), &next))
		events = append(events, next)
	}
	return events
}

func (s stream) lastEvent() event {
	events := s.events()
	return events[len(events)-1]
}
