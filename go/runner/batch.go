package runner

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

const defaultBatch = 10

// A Batch is a number of hosts, or a share of a run's. The zero value is 10 hosts.
type Batch struct {
	Size      int
	IsPercent bool
}

// ParseBatch reads `N` or `N%`.
func ParseBatch(text string) (Batch, error) {
	number, isPercent := strings.CutSuffix(text, "%")
	size, err := strconv.Atoi(number)
	if err != nil || size < 1 || isPercent && size > 100 {
		return Batch{}, fmt.Errorf("%q is neither a number of hosts, such as 20, nor a share, such as 25%%", text)
	}
	return Batch{size, isPercent}, nil
}

// split gives a run's hosts in the groups that go at once. The first goes alone, so that a bad change stops there.
func (b Batch) split(run fairlead.Run) [][]string {
	size := cmp.Or(b.Size, defaultBatch)
	if b.IsPercent {
		size = len(run.Hosts) * size / 100
	}
	size = max(1, min(size, cmp.Or(run.MaxParallel, size)))
	first := min(1, len(run.Hosts))
	return slices.AppendSeq([][]string{run.Hosts[:first]}, slices.Chunk(run.Hosts[first:], size))
}
