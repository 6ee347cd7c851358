package fairlead

import "strings"

// HostsFile is the path that [TrimHostsFile] is for.
const HostsFile = "/etc/hosts"

// TrimHostsFile drops the lines of an /etc/hosts that only name one of the cluster's hosts. The engine has no use for
// them, and where every host lists every other, they would make [Observed] grow with the square of the cluster.
func TrimHostsFile(text string, isHost map[string]bool) string {
	var kept strings.Builder
	for line := range strings.Lines(text) {
		if !namesOneHost(line, isHost) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// namesOneHost is true of `192.0.2.5 node-5.cluster.local node-5`.
func namesOneHost(line string, isHost map[string]bool) bool {
	entry, _, _ := strings.Cut(line, "#")
	var label string
	isAddress, hasHost := true, false
	for word := range strings.FieldsSeq(entry) {
		if isAddress {
			isAddress = false
			continue
		}
		own, _, _ := strings.Cut(word, ".")
		if label != "" && own != label {
			return false
		}
		label, hasHost = own, hasHost || isHost[word]
	}
	return hasHost
}
