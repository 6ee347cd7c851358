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
	lists.Restore(response)
	return nil
}
