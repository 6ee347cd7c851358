package plugin

import "slices"

// A Response is the part of the engine's answer that the lab reads.
type Response struct {
	Artifacts   []Artifact
	Plan        []Step
	Document    Document
	Endpoint    Endpoint
	Ports       struct{ Free []NeededPort }
	Diagnostics []struct{ Code string }
}

// A NeededPort is one that the balancer takes on some hosts.
type NeededPort struct {
	Hosts, Addresses []string
	Port             int
}

// An Interruption is a gap that the plan announces.
type Interruption struct {
	Clients, Hosts []string
	Step, Why      string
}

// An Endpoint is where clients reach the API.
type Endpoint struct {
	URL, Address string
	CertSANs     []string
}

// A Step is one of the plan's.
type Step struct {
	ID, Action, Target, Artifact, Image string
	Hosts                               []string
}

// An Artifact is a file or a set of objects.
type Artifact struct {
	ID, Kind, Path, Mode, Content string
	Hosts                         []string
}

// Artifact gives the one with this id.
func (r Response) Artifact(id string) Artifact {
	return r.Artifacts[slices.IndexFunc(r.Artifacts, func(a Artifact) bool { return a.ID == id })]
}

// AppliedTo gives the artifacts that the plan applies to a target.
func (r Response) AppliedTo(target string) []Artifact {
	var applied []Artifact
	for _, step := range r.Plan {
		if step.Action == "apply" && step.Target == target {
			applied = append(applied, r.Artifact(step.Artifact))
		}
	}
	return applied
}
