package digitalocean_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/digitalocean/godo"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

// Plans name the real API. Only the rest of a URL is used, through a client whose base is the stand-in.
const collection = "https://api.digitalocean.com/v2/load_balancers"

type operation func(context.Context, fairlead.Input, ...fairlead.CallOption) (*fairlead.Response, error)

// executor carries out provider steps through godo, and decides nothing itself.
type executor struct {
	client *godo.Client
	sleep  func(seconds int)
}

// settle follows plans, starting from a fresh listing, until one is empty or refused. It returns every response.
func (e executor) settle(ctx context.Context, plan operation, input fairlead.Input) ([]*fairlead.Response, error) {
	var responses []*fairlead.Response
	listURL := collection
	for range 20 {
		pages, err := e.list(ctx, listURL)
		if err != nil {
			return nil, err
		}
		input.Observed.DigitalOcean = pages
		response, err := plan(ctx, input)
		if err != nil {
			return nil, err
		}
		responses = append(responses, response)
		if len(response.Plan) == 0 {
			return responses, nil
		}
		for _, step := range response.Plan {
			if step.For == fairlead.WaitForRenderAgain {
				e.sleep(step.Seconds)
				listURL = step.URL
			} else if err := e.send(ctx, step, response.Artifact(step.Artifact)); err != nil {
				return nil, fmt.Errorf("%s: %w", step.ID, err)
			}
		}
	}
	return nil, errors.New("the plan does not settle")
}

func (e executor) list(ctx context.Context, listURL string) ([]any, error) {
	base, rawQuery, _ := strings.Cut(listURL, "?")
	query, err := url.ParseQuery(rawQuery)
	if err != nil || base != collection {
		return nil, fmt.Errorf("cannot list %s", listURL)
	}
	size, _ := strconv.Atoi(query.Get("per_page"))
	var pages []any
	for {
		balancers, response, err := e.client.LoadBalancers.List(ctx, &godo.ListOptions{Page: len(pages) + 1, PerPage: size})
		if err != nil {
			return nil, err
		}
		pages = append(pages, map[string]any{"load_balancers": balancers, "links": response.Links, "meta": response.Meta})
		if response.Links.IsLastPage() {
			return pages, nil
		}
	}
}

func (e executor) send(ctx context.Context, step fairlead.Step, body *fairlead.Artifact) (err error) {
	var request godo.LoadBalancerRequest
	if body != nil {
		// A field that godo does not know would be dropped in silence.
		decoder := json.NewDecoder(strings.NewReader(body.Content))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&request); err != nil {
			return err
		}
	}
	switch id, hasID := strings.CutPrefix(step.URL, collection+"/"); {
	case step.Action != fairlead.ActionHTTPRequest || step.Target != fairlead.TargetProvider:
		err = fmt.Errorf("cannot %s on the %s", step.Action, step.Target)
	case step.Method == http.MethodPost && step.URL == collection:
		_, _, err = e.client.LoadBalancers.Create(ctx, &request)
	case step.Method == http.MethodPut && hasID:
		_, _, err = e.client.LoadBalancers.Update(ctx, id, &request)
	case step.Method == http.MethodDelete && hasID:
		_, err = e.client.LoadBalancers.Delete(ctx, id)
	default:
		err = fmt.Errorf("cannot %s %s", step.Method, step.URL)
	}
	return err
}
