package fairlead

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// decodeResponse is [json.Unmarshal], but quick on the lists of host names that are most of a large cluster's response.
func decodeResponse(raw []byte) (*Response, error) {
	raw, lists := liftHostLists(raw)
	var response Response
	if err := json.Unmarshal(raw, &response); err != nil {
		return nil, err
	}
	restore := func(hosts *[]string) {
		if len(*hosts) == 1 && lists[(*hosts)[0]] != nil {
			*hosts = slices.Clone(lists[(*hosts)[0]])
		}
	}
	for i := range response.Artifacts {
		restore(&response.Artifacts[i].Hosts)
	}
	for i := range response.Plan {
		restore(&response.Plan[i].Hosts)
	}
	for i := range response.Runs {
		restore(&response.Runs[i].Hosts)
	}
	for i := range response.Changes {
		restore(&response.Changes[i].Hosts)
	}
	for i := range response.Restarts {
		restore(&response.Restarts[i].Hosts)
	}
	return &response, nil
}

// liftHostLists leaves one stand-in, which cannot be a host's name, in place of each list's names.
func liftHostLists(raw []byte) (rest []byte, lists map[string][]string) {
	// Within a JSON string the quotes would be escaped, and a name has no bracket, quote or backslash.
	opening, closing := []byte(`,"hosts":["`), []byte(`"]`)
	standIns, lists := map[string]string{}, map[string][]string{}
	for {
		start := bytes.Index(raw, opening) + len(opening)
		if start < len(opening) {
			return append(rest, raw...), lists
		}
		rest, raw = append(rest, raw[:start]...), raw[start:]
		end := bytes.IndexByte(raw, ']') - 1
		if end < 0 || !bytes.HasPrefix(raw[end:], closing) || bytes.IndexByte(raw[:end], '\\') >= 0 {
			continue
		}
		standIn, seen := standIns[string(raw[:end])]
		if !seen {
			names := string(raw[:end])
			standIn = "#" + strconv.Itoa(len(lists))
			standIns[names], lists[standIn] = standIn, strings.Split(names, `","`)
		}
		rest, raw = append(rest, standIn...), raw[end:]
	}
}
