package fairlead

import (
	"encoding/json"

	"github.com/fairlead-lb/fairlead/go/internal/hostlists"
)

// decodePlan is [json.Unmarshal] for a response with a plan, and much quicker on a large cluster's.
func decodePlan(raw []byte, response *Response) error {
	raw, lists := hostlists.Lift(raw)
	if err := json.Unmarshal(raw, response); err != nil {
		return err
	}
	for i := range response.Artifacts {
		lists.Restore(&response.Artifacts[i].Hosts)
	}
	for i := range response.Plan {
		lists.Restore(&response.Plan[i].Hosts)
	}
	for i := range response.Runs {
		lists.Restore(&response.Runs[i].Hosts)
	}
	for i := range response.Scripts {
		lists.Restore(&response.Scripts[i].Hosts)
	}
	for i := range response.Changes {
		lists.Restore(&response.Changes[i].Hosts)
	}
	for i := range response.Restarts {
		lists.Restore(&response.Restarts[i].Hosts)
	}
	for i := range response.Interruptions {
		lists.Restore(&response.Interruptions[i].Hosts)
	}
	if response.Installed != nil {
		lists.Restore(&response.Installed.Cluster.Nodes)
		for i := range response.Installed.Hosts {
			lists.Restore(&response.Installed.Hosts[i].Hosts)
		}
	}
	return nil
}
