package plugin

import "slices"

// Fields is a JSON object.
type Fields = map[string]any

// A Document is fairlead's input. Its methods return a changed copy.
type Document struct {
	Cluster Fields `json:"cluster"`
	Hosts   []Host `json:"hosts"`
}

// A Host is one of a document's hosts.
type Host struct {
	Name     string   `json:"name"`
	Roles    []string `json:"roles"`
	Address  string   `json:"address"`
	Address6 string   `json:"address6,omitempty"`
	State    string   `json:"state,omitempty"`
}

// WithHost adds a host.
func (d Document) WithHost(host Host) Document {
	d.Hosts = append(slices.Clone(d.Hosts), host)
	return d
}
