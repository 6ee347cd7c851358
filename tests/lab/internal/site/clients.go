package site

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	neturl "net/url"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/client"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/plugin"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/wait"
)

var serverLine = regexp.MustCompile(`server: (\S+)`)

// clients ask the API ten times a second, and each holds a watch.
type clients struct {
	site  *Site
	admin *client.Client
	all   map[string]*asker

	outsideURL atomic.Pointer[string]
}

type asker struct {
	traffic *client.Traffic
	stop    func()

	mu   sync.Mutex
	cuts []cut
}

// A cut is the end of a watch.
type cut struct {
	at     time.Time
	server client.Server
}

// A node's client dials what its kubelet does. The one outside dials the VIP, or else cp-1, which so shows what the
// machine's load alone costs.
func startClients(s *Site) *clients {
	admin, err := client.FromKubeconfig(s.Host("cp-1"), adminConfig)
	s.check(err)
	c := &clients{site: s, admin: admin, all: map[string]*asker{}}
	c.pointOutsideAt(s.endpoint)
	c.startOnNewNodes()
	return c
}

func (c *clients) pointOutsideAt(endpoint plugin.Endpoint) {
	s, url := c.site, directURL(c.site.Host("cp-1"))
	if endpoint.Address != "" {
		parsed, err := neturl.Parse(endpoint.URL)
		s.check(err)
		url = "https://" + net.JoinHostPort(endpoint.Address, parsed.Port())
	}
	c.outsideURL.Store(&url)
	if c.all[s.outside.Name] == nil {
		c.start(s.outside.Name, func() (*client.Client, error) { return c.admin.At(s.outside, *c.outsideURL.Load()), nil })
	}
}

func (c *clients) startOnNewNodes() {
	for _, host := range c.site.Hosts() {
		if m := c.site.machines[host.Name]; c.all[m.Name] == nil {
			c.start(m.Name, func() (*client.Client, error) {
				config, err := m.Host().ReadFile(kubeletConfig)
				if server := serverLine.FindStringSubmatch(config); server != nil {
					return c.admin.At(m.Host(), server[1]), nil
				}
				return nil, fmt.Errorf("kubelet has no server: %w", err)
			})
		}
	}
}

func (c *clients) start(name string, connect func() (*client.Client, error)) {
	a := &asker{}
	a.traffic = client.StartTraffic(100*time.Millisecond, func() (client.Server, error) {
		api, err := connect()
		if err != nil {
			return "", err
		}
		return api.Get("/version")
	})
	ctx, cancel := context.WithCancel(context.Background())
	var watching sync.WaitGroup
	watching.Go(func() { a.watch(ctx, connect) })
	a.stop = sync.OnceFunc(func() {
		cancel()
		a.traffic.Stop()
		watching.Wait()
	})
	c.site.t.Cleanup(a.stop)
	c.all[name] = a
}

func (c *clients) stop(names ...string) {
	for _, name := range names {
		if asker := c.all[name]; asker != nil {
			asker.stop()
			delete(c.all, name)
		}
	}
}

func (a *asker) watch(ctx context.Context, connect func() (*client.Client, error)) {
	var watch *client.Watch
	for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		if watch == nil {
			if api, err := connect(); err == nil {
				watch, _ = api.Watch("") // The requests count failures.
			}
		} else if at, ended := watch.Ended(); ended {
			a.mu.Lock()
			a.cuts, watch = append(a.cuts, cut{at, watch.Server}), nil
			a.mu.Unlock()
		}
	}
	if watch != nil {
		watch.Close()
	}
}

func (c *clients) waitUntilServed() {
	since := time.Now()
	for name, a := range c.all {
		wait.Until(c.site.t, "the client on "+name+" is served", func() error {
			results := a.traffic.Since(since)
			if len(results) < 10 {
				return errors.New("it has too few answers")
			}
			if failed := results[len(results)-10:].Failed(); len(failed) > 0 {
				return failed[0].Err
			}
			return nil
		})
	}
}

// An Experience is what one client saw.
type Experience struct {
	client.Results
	// CutFrom has the server of each watch that ended.
	CutFrom []client.Server
}

// Refused keeps the requests that found nothing listening.
func (e Experience) Refused() client.Results {
	return e.Where(func(r client.Result) bool { return errors.Is(r.Err, syscall.ECONNREFUSED) })
}

// Measure logs and gives what each client saw from the start of event until all are served again.
func (s *Site) Measure(title string, event func()) map[string]Experience {
	s.t.Helper()
	s.clients.waitUntilServed()
	start := time.Now()
	// A gap counts from the last answer before it.
	s.clients.waitUntilServed()
	event()
	// An old proxy process takes two seconds to let its connections go.
	time.Sleep(2 * time.Second)
	s.clients.waitUntilServed()

	seen, table := map[string]Experience{}, fmt.Sprintf("%s (%.0f s):", title, time.Since(start).Seconds())
	for _, name := range slices.Sorted(maps.Keys(s.clients.all)) {
		a := s.clients.all[name]
		e := Experience{Results: a.traffic.Since(start)}
		a.mu.Lock()
		for _, cut := range a.cuts {
			if cut.at.After(start) {
				e.CutFrom = append(e.CutFrom, cut.server)
			}
		}
		a.mu.Unlock()
		seen[name] = e
		table += fmt.Sprintf("\n%-10s %d of %d requests failed, %d were refused; longest gap %.1f s; %d watches cut",
			name, len(e.Failed()), len(e.Results), len(e.Refused()), e.LongestGap().Seconds(), len(e.CutFrom))
	}
	s.t.Log(table)
	return seen
}

// ServerOn identifies the API server of a host.
func (s *Site) ServerOn(name string) client.Server {
	s.t.Helper()
	server, err := s.clients.admin.At(s.outside, directURL(s.Host(name))).Get("/version")
	s.check(err)
	return server
}

// ServersReachedFrom gives the servers that a node's new connections go to.
func (s *Site) ServersReachedFrom(name string) []client.Server {
	s.t.Helper()
	watches := s.WatchEachServer(name, s.endpoint.URL)
	for _, watch := range watches {
		watch.Close()
	}
	return slices.Collect(maps.Keys(watches))
}

// WatchEachServer gives a watch on each server that a node reaches at url. The caller closes them.
func (s *Site) WatchEachServer(name, url string) map[client.Server]*client.Watch {
	s.t.Helper()
	watches := map[client.Server]*client.Watch{}
	// They stay open, or each would go to the one server with the fewest.
	for range 30 {
		watch, err := s.clients.admin.At(s.Host(name), url).Watch("")
		s.check(err)
		if watches[watch.Server] == nil {
			watches[watch.Server] = watch
		} else {
			defer watch.Close()
		}
	}
	return watches
}
