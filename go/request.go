package fairlead

// Request is one operation with its input, as in docs/protocol.md.
type Request struct {
	// Op is the operation, such as "render" or "explain".
	Op string `json:"op"`
	Input
	// Old and New are the two sides of a diff, and the request's own Set applies to both. A survey and a plan may have Old.
	Old *Input `json:"old,omitempty"`
	New *Input `json:"new,omitempty"`
	// Host keeps only one host's part, or names the host that departs.
	Host *string `json:"host,omitempty"`
	// Code is the rule to explain. With none, all are.
	Code string `json:"code,omitempty"`
	// Strict makes every warning an error.
	Strict bool `json:"strict,omitempty"`
	// Remove tells a survey or a plan that the balancer is to go.
	Remove bool `json:"remove,omitempty"`
	// SSH replaces the user, the port and the key in a survey's logins. SSHByName makes each address the host's name.
	SSH       *SSH `json:"ssh,omitempty"`
	SSHByName bool `json:"sshByName,omitempty"`
	// Teardown tells a removal that the cluster is going away.
	Teardown bool `json:"teardown,omitempty"`
	// Fleet tells a check that Sources are a repository with several clusters in it.
	Fleet bool `json:"fleet,omitempty"`
	// Format asks for the response's Output in this format, such as "text" or "sarif".
	Format string `json:"format,omitempty"`
	// Color lets text output have a terminal's colours.
	Color bool `json:"color,omitempty"`
	// Bundle, Topology and ProbeTargets ask for the response's Files, Topology and ProbeTargets.
	Bundle       bool `json:"bundle,omitempty"`
	Topology     bool `json:"topology,omitempty"`
	ProbeTargets bool `json:"probeTargets,omitempty"`
	// Archive adds to Files the record by which the plugin's --out knows them as its own.
	Archive bool `json:"archive,omitempty"`
	// Stages asks a diff for the response's Stages.
	Stages bool `json:"stages,omitempty"`
	// StandIns renders a made-up word for each placeholder of a secret. It is for previews.
	StandIns bool `json:"standIns,omitempty"`
	// Entries are the paths in a folder, for a select.
	Entries []string `json:"entries,omitempty"`
}

// Input describes one cluster. Sources are merged in order, the Document goes over them, and Set over that.
type Input struct {
	Document
	Sources []Source `json:"sources,omitempty"`
	// Set maps a path, such as `cluster.endpoint.port` or `hosts[cp-1].state`, to its value. Nil unsets the field.
	Set map[string]any `json:"set,omitempty"`
}

// Source is a file in any format that the engine reads. It is recognised by its content.
type Source struct {
	// Name is what diagnostics call the file.
	Name string `json:"name"`
	// Text is the file's content, in UTF-8.
	Text string `json:"text"`
	// FromFolder lets the engine pass over the file if it does not recognise it.
	FromFolder bool `json:"fromFolder,omitempty"`
	// Template names the template that Text replaces, if it is one.
	Template string `json:"template,omitempty"`
	// Policy marks the administrator's policy. Nothing else in the input can lower or replace what it sets.
	Policy bool `json:"policy,omitempty"`
}
