//go:build bench

package lab

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
)

// A table holds a figure for each fault and balancer. Goroutines may share it.
type table struct {
	t    *testing.T
	mu   sync.Mutex
	rows map[string]map[string]string
}

func (table *table) set(row, balancer, figure string, meetsTarget bool) {
	table.mu.Lock()
	defer table.mu.Unlock()
	if table.rows[row] == nil {
		table.rows[row] = map[string]string{}
	}
	if !meetsTarget {
		figure += " (misses the target)"
		// nginx has no health checks to meet the targets with, which `slow-failover` tells its users.
		if balancer != "nginx" {
			table.t.Errorf("%s, %s: %s", balancer, row, figure)
		}
	}
	table.rows[row][balancer] = figure
}

// String gives the table in Markdown.
func (table *table) String() string {
	text := "| Fault | haproxy | keepalived | nginx |\n|---|---|---|---|\n"
	for _, row := range slices.Sorted(maps.Keys(table.rows)) {
		cells := table.rows[row]
		text += "| " + strings.Join([]string{row, cells["haproxy"], cells["keepalived"], cells["nginx"]}, " | ") + " |\n"
	}
	return text
}
