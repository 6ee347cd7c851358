package digitalocean

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/digitalocean/godo"
	fairlead "github.com/fairlead-lb/fairlead/go"
)

const (
	// The most that the API allows.
	pageSize = 200
	maxPages = 100
)

type balancer struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Observe puts every page of the account's present listing into observed, as the API gave it.
func (p *Provider) Observe(ctx context.Context, observed *fairlead.Observed) error {
	pages, _, err := p.list(ctx)
	if err != nil {
		return err
	}
	observed.DigitalOcean = pages
	return nil
}

func (p *Provider) list(ctx context.Context) (pages []any, balancers []balancer, err error) {
	for len(pages) < maxPages {
		// Pages are counted, since a link could lead away from the base URL.
		r := request{method: http.MethodGet, path: fmt.Sprintf("%s?page=%d&per_page=%d", collection, len(pages)+1, pageSize)}
		var raw json.RawMessage
		if err := p.send(ctx, r, &raw); err != nil {
			return nil, nil, fmt.Errorf("list the balancers: %w", err)
		}
		var page struct {
			Balancers []balancer `json:"load_balancers"`
			Links     godo.Links `json:"links"`
		}
		if err := json.Unmarshal(raw, &page); err != nil {
			return nil, nil, fmt.Errorf("list the balancers: page %d is not a listing: %w", len(pages)+1, err)
		}
		pages, balancers = append(pages, raw), append(balancers, page.Balancers...)
		if page.Links.IsLastPage() {
			p.creates.noteIDs(balancers)
			return pages, balancers, nil
		}
	}
	return nil, nil, fmt.Errorf("list the balancers: the listing does not end within %d pages", maxPages)
}
