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
	idMark = "fairlead-config-id-goes-here"
	image  = "docker.io/library/haproxy:3.2.21-alpine"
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
}

// Files are what one worker gets.
type Files struct{ Config, Pod, id string }

type variables struct {
	Servers                          []Host
	Domain, Image, Checksum          string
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
	files.id = checksum(files.Config)[:16]
	files.Config = strings.Replace(files.Config, idMark, files.id, 1)
	v.Checksum = checksum(files.Config)
	files.Pod, err = render("haproxy.yaml.tmpl", v)
	return files, err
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
