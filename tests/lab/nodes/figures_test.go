//go:build nodes && bench

package nodes

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/network"
)

const trials = 5

var onlyFault = flag.String("fault", "", "measure only the faults that have this in their name")

// These print the table of real nodes in docs/failover.md.
func TestFiguresOfKeepalived(t *testing.T) { measure(t, withKeepalived...) }

func TestFiguresOfKubeVIP(t *testing.T) {
	needKubeVIP(t)
	measure(t, vipCluster, "--set=cluster.balancer.type=kube-vip")
}

// A fault befalls the VIP's holder, or all hosts. Its cause gives the moment at which it took hold, and returns once it is over.
type fault struct {
	name   string
	trials int
	cause  func(s scenario, holder *network.Host) time.Time
}

var faults = []fault{
	{"its API server pauses for 3 s", trials, func(s scenario, holder *network.Host) time.Time { return s.freeze(holder, "kube-apiserver", 3) }},
	{"its API server is frozen for 10 s", trials, func(s scenario, holder *network.Host) time.Time { return s.freeze(holder, "kube-apiserver", 10) }},
	{"every machine is busy for 20 s", trials, func(s scenario, _ *network.Host) time.Time { return s.keepBusy(2) }},
	{"every machine is overloaded for 20 s", trials, func(s scenario, _ *network.Host) time.Time { return s.keepBusy(8) }},
	{"it loses power", trials, cutPower},
	{"etcd stalls for 60 s", 1, stallEtcd},
}

// An outcome is what the clients saw of one fault.
type outcome struct {
	// outside is the longest time without an answer at the VIP, and nodes the longest on a node other than the holder.
	outside, nodes time.Duration
	// released is when the worker's watch on the holder's API server was cut, if it was.
	released time.Duration
	// The worker's watches on the other servers that were cut, its failed requests, and the VIP's moves.
	othersCut, failed, moves int
}

func measure(t *testing.T, input ...string) {
	s := newCluster(t, append(slices.Clone(input), withLocalProxy)...)
	table := "| The holder | Gap outside | Gap on nodes | Its clients released after | Other watches cut | Failed on the worker | VIP moves |\n|---|---|---|---|---|---|---|\n"
	for _, fault := range faults {
		if !strings.Contains(fault.name, *onlyFault) {
			continue
		}
		var outside, nodes, released []time.Duration
		var sum outcome
		for range fault.trials {
			o := s.try(fault)
			outside, nodes = append(outside, o.outside), append(nodes, o.nodes)
			if o.released > 0 {
				released = append(released, o.released)
			}
			sum.othersCut, sum.failed, sum.moves = sum.othersCut+o.othersCut, sum.failed+o.failed, sum.moves+o.moves
		}
		table += fmt.Sprintf("| %s | %s | %s | %s | %d | %d | %d |\n", fault.name, seconds(outside), seconds(nodes), seconds(released), sum.othersCut, sum.failed, sum.moves)
	}
	fmt.Printf("\n%s\n", table)
}

func (s scenario) try(fault fault) (o outcome) {
	// The checks recover from the last fault, and the next comes at a random point between two of them.
	time.Sleep(3*time.Second + rand.N(time.Second))
	holder := s.holder()
	victim, watches := s.ServerOn(holder.Name), s.WatchEachServer("worker-1", loopback)
	if len(watches) != 3 {
		s.t.Fatalf("the worker reaches %d servers", len(watches))
	}
	var start time.Time
	seen := s.Measure(fault.name, func() { start = fault.cause(s, holder) })
	for server, watch := range watches {
		if at, isCut := watch.Ended(); isCut && server == victim {
			o.released = at.Sub(start)
		} else if isCut {
			o.othersCut++
		}
		watch.Close()
	}
	for _, host := range s.Hosts() {
		if host.Name != holder.Name {
			o.nodes = max(o.nodes, seen[host.Name].LongestGap())
		}
	}
	o.outside = seen[s.Outside().Name].LongestGap()
	o.failed = len(seen["worker-1"].Failed())
	if s.holder().Name != holder.Name {
		o.moves = 1
	}
	return o
}

func (s scenario) freeze(host *network.Host, program string, seconds int) time.Time {
	output, err := host.Run("sh", "-ec", `pid=$(pgrep -x "$0"); date +%s%N; kill -STOP $pid; sleep "$1"; kill -CONT $pid`, program, strconv.Itoa(seconds))
	start, parseErr := strconv.ParseInt(strings.TrimSpace(output), 10, 64)
	if err != nil || parseErr != nil {
		s.t.Errorf("freezing %s: %v, %v", program, err, parseErr)
	}
	return time.Unix(0, start)
}

// The loops run on each of four machines, which share the real machine's cores.
func (s scenario) keepBusy(loops int) time.Time {
	start := time.Now()
	var running sync.WaitGroup
	for _, host := range s.Hosts() {
		running.Go(func() {
			if _, err := host.Run("sh", "-c", `for _ in $(seq "$0"); do timeout 20 sh -c 'while :; do :; done' & done; wait`, strconv.Itoa(loops)); err != nil {
				s.t.Error(err)
			}
		})
	}
	running.Wait()
	load, _ := os.ReadFile("/proc/loadavg")
	s.t.Logf("load average: %s", load)
	return start
}

func cutPower(s scenario, holder *network.Host) time.Time {
	start := time.Now()
	holder.Unplug()
	holder.PowerOff()
	time.Sleep(time.Until(start.Add(12 * time.Second)))
	s.PowerOn(holder.Name)
	s.WaitUntilReady()
	return start
}

func stallEtcd(s scenario, _ *network.Host) time.Time {
	start := time.Now()
	var running sync.WaitGroup
	for _, name := range []string{"cp-1", "cp-2", "cp-3"} {
		running.Go(func() { s.freeze(s.Host(name), "etcd", 60) })
	}
	running.Wait()
	return start
}

func seconds(times []time.Duration) string {
	var texts []string
	for _, time := range times {
		texts = append(texts, fmt.Sprintf("%.2f", time.Seconds()))
	}
	if texts == nil {
		return "never"
	}
	return strings.Join(texts, ", ") + " s"
}
