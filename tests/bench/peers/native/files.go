// Package native renders the node-local haproxy in plain Go, with text/template and encoding/json.
package native

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"slices"
	"strings"
	"text/template"
)

//go:embed *.tmpl
var templateFiles embed.FS

var templates = template.Must(template.ParseFS(templateFiles, "*.tmpl"))

const (
	idMark       = "fairlead-config-id-goes-here"
	settingsMark = "fairlead-settings-id-goes-here"
	manifestMark = "fairlead-manifest-id-goes-here"
	image        = "docker.io/library/haproxy:3.2.21-alpine"
)

// Document has the fields that the benchmark's clusters use.
type Document struct {
	Cluster struct {
		Endpoint struct {
			Domain string `json:"domain"`
		} `json:"endpoint"`
	} `json:"cluster"`
	Hosts []Host `json:"hosts"`
}

// Host is one machine.
type Host struct {
	Name    string   `json:"name"`
	Roles   []string `json:"roles"`
	Address string   `json:"address"`
	IsSpare bool     `json:"-"`
}

// Files are what one worker gets.
type Files struct{ Config, Pod, id, settingsID, manifestID string }

type variables struct {
	Servers                          []Host
	Domain, Image                    string
	Port, HealthPort, MaxConnections int
}

// RenderForEachWorker works as an installer does that runs one task for each host.
func RenderForEachWorker(document Document) (map[string]Files, error) {
	servers, workers := split(document.Hosts)
	rendered := make(map[string]Files, len(workers))
	for _, worker := range workers {
		files, err := renderFiles(variablesOf(document, servers))
		if err != nil {
			return nil, err
		}
		rendered[worker.Name] = files
	}
	return rendered, nil
}

func split(hosts []Host) (servers, workers []Host) {
	for _, host := range hosts {
		if slices.Contains(host.Roles, "control-plane") {
			servers = append(servers, host)
		} else {
			workers = append(workers, host)
		}
	}
	return servers, workers
}

func variablesOf(document Document, servers []Host) variables {
	return variables{Servers: servers, Domain: document.Cluster.Endpoint.Domain, Image: image, Port: 6443, HealthPort: 8081, MaxConnections: 4000}
}

func renderFiles(v variables) (files Files, err error) {
	if files.Config, err = render("haproxy.cfg.tmpl", v); err != nil {
		return files, err
	}
	files.settingsID = checksum(withoutServers(files.Config))[:16]
	files.Config = strings.Replace(files.Config, settingsMark, files.settingsID, 1)
	files.id = checksum(files.Config)[:16]
	files.Config = strings.Replace(files.Config, idMark, files.id, 1)
	files.Pod, err = render("haproxy.yaml.tmpl", v)
	files.manifestID = "m" + checksum(files.Pod)[:15]
	files.Pod = strings.Replace(files.Pod, manifestMark, files.manifestID, 1)
	return files, err
}

// Backends are the servers, and two spares.
func (v variables) Backends() []Host {
	spare := func(name string) Host { return Host{Name: name, Address: "0.0.0.0", IsSpare: true} }
	return append(slices.Clip(v.Servers), spare("_spare1"), spare("_spare2"))
}

// withoutServers keeps one line with the options of each backend's servers.
func withoutServers(config string) string {
	var kept []string
	for line := range strings.SplitSeq(strings.TrimSuffix(config, "\n"), "\n") {
		if options, isFirstSpare := strings.CutPrefix(line, "    server _spare1 0.0.0.0:"); isFirstSpare {
			kept = append(kept, "server "+strings.TrimSuffix(options, " disabled"))
		} else if !strings.HasPrefix(line, "    server ") && !strings.Contains(line, "srv_is_up(") {
			kept = append(kept, line)
		}
	}
	return strings.Join(kept, "\n")
}

func render(name string, v variables) (string, error) {
	var text strings.Builder
	err := templates.ExecuteTemplate(&text, name, v)
	return text.String(), err
}

func checksum(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}
