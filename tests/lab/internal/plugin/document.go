package plugin

import (
	"maps"
	"net/netip"
	"slices"
)

// Fields is a JSON object.
type Fields = map[string]any

// A Document is fairlead's input. Its methods return a changed copy.
type Document struct {
	Cluster Fields `json:"cluster"`
	Hosts   []Host `json:"hosts"`
}

// A Host is one of a document's hosts.
type Host struct {
	Name    string       `json:"name"`
	Roles   []string     `json:"roles"`
	Address netip.Prefix `json:"address"`
	State   string       `json:"state,omitempty"`
}

// WithInitHost describes the cluster before it exists.
func (d Document) WithInitHost(name string) Document {
	d.Cluster = maps.Clone(d.Cluster)
	d.Cluster["initHost"] = name
	return d
}

// WithHost adds a host.
func (d Document) WithHost(host Host) Document {
	d.Hosts = append(slices.Clone(d.Hosts), host)
	return d
}

// WithState sets the state of a host.
func (d Document) WithState(name, state string) Document {
	d.Hosts = slices.Clone(d.Hosts)
	d.Hosts[slices.IndexFunc(d.Hosts, func(h Host) bool { return h.Name == name })].State = state
	return d
}

// WithoutHost forgets a host.
func (d Document) WithoutHost(name string) Document {
	d.Hosts = slices.DeleteFunc(slices.Clone(d.Hosts), func(h Host) bool { return h.Name == name })
	return d
}
