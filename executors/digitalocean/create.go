package digitalocean

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"
)

// How long, and how often, the listing is searched for a balancer that may have been made.
const (
	searchTime  = 2 * time.Minute
	searchPause = 5 * time.Second
)

const searchAdvice = "It is not asked for twice. Look at the account's load balancers before you try again"

func (p *Provider) prepareCreate(ctx context.Context, r request, name string) (func(context.Context) error, error) {
	if !p.creates.has(name) {
		return func(ctx context.Context) error { return p.create(ctx, r, name) }, nil
	}
	// The plan comes from a listing that lags.
	if err := p.search(ctx, name); err != nil {
		return nil, fmt.Errorf("the balancer %s was asked for already, and %w. %s", name, err, searchAdvice)
	}
	return nil, nil
}

// create leaves it to the next plan to judge a balancer that has the name.
func (p *Provider) create(ctx context.Context, r request, name string) error {
	// A person may have taken minutes to approve the plan.
	if listed, err := p.isListed(ctx, name); listed || err != nil {
		return err
	}
	if !p.creates.begin(name) {
		return nil
	}
	err := p.send(ctx, r, nil)
	if err == nil {
		return nil
	}
	if isRefusal(err) {
		p.creates.forget(name)
		return err
	}
	if missing := p.search(ctx, name); missing != nil {
		return fmt.Errorf("the balancer %s may have been made (%w), but %w. %s", name, err, missing, searchAdvice)
	}
	return nil
}

// search waits until the listing shows the name.
func (p *Provider) search(ctx context.Context, name string) error {
	for waited := time.Duration(0); ; waited += searchPause {
		listed, err := p.isListed(ctx, name)
		if listed {
			return nil
		}
		if err == nil && waited >= searchTime {
			return fmt.Errorf("the listing does not show it after %s", searchTime)
		}
		if err == nil {
			err = p.sleep(ctx, searchPause)
		}
		if err != nil {
			return fmt.Errorf("the search for it failed: %w", err)
		}
	}
}

func (p *Provider) isListed(ctx context.Context, name string) (bool, error) {
	_, balancers, err := p.list(ctx)
	return slices.ContainsFunc(balancers, func(b balancer) bool { return b.Name == name }), err
}

// creates are those that were sent and not refused. One stays on record after a listing has shown its balancer, since
// the next listing may be an older one.
type creates struct {
	mutex sync.Mutex
	// By name. An id is empty until a listing shows it.
	ids map[string]string
}

func (c *creates) has(name string) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	_, sent := c.ids[name]
	return sent
}

// begin tells whether this is the first create for the name.
func (c *creates) begin(name string) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if _, sent := c.ids[name]; sent {
		return false
	}
	if c.ids == nil {
		c.ids = map[string]string{}
	}
	c.ids[name] = ""
	return true
}

func (c *creates) noteIDs(listed []balancer) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, b := range listed {
		if _, sent := c.ids[b.Name]; sent {
			c.ids[b.Name] = b.ID
		}
	}
}

func (c *creates) forget(name string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	delete(c.ids, name)
}

func (c *creates) forgetID(id string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	maps.DeleteFunc(c.ids, func(_, known string) bool { return known == id })
}
