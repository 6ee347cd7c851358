package fairlead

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
	// Policy marks the administrator's policy. Nothing else in the input can lower or replace what it sets.
	Policy bool `json:"policy,omitempty"`
}
