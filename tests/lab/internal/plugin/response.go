package plugin

import "slices"

// A Response is the part of the engine's answer that the lab reads.
type Response struct {
	Artifacts []Artifact
	Plan      []struct{ Action, Target, Artifact string }
	Endpoint  struct {
		URL, Address string
		CertSANs     []string
	}
}

// An Artifact is a file or a set of objects.
type Artifact struct {
	ID, Kind, Path, Content string
	Hosts                   []string
}

// AppliedTo gives the artifacts that the plan applies to a target.
func (r Response) AppliedTo(target string) []Artifact {
	var applied []Artifact
	for _, step := range r.Plan {
		if step.Action == "apply" && step.Target == target {
			applied = append(applied, r.Artifacts[slices.IndexFunc(r.Artifacts, func(a Artifact) bool { return a.ID == step.Artifact })])
		}
	}
	return applied
}
