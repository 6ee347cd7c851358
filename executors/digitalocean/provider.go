// Package digitalocean lists an account's load balancers for fairlead, and sends the requests of its plans. Its
// [Provider] is the Provider of a Runner of the package runner.
//
// docs/balancers/digitalocean.md says what is retried, and for how long.
package digitalocean

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/digitalocean/godo"
	fairlead "github.com/fairlead-lb/fairlead/go"
)

const (
	// Plans name the real API. Only the rest of a URL is used, so no plan can send the token elsewhere.
	publicAPI  = "https://api.digitalocean.com/"
	collection = "v2/load_balancers"

	requestTimeout = time.Minute
)

var balancerURL = regexp.MustCompile(`^` + regexp.QuoteMeta(publicAPI+collection) + `/([0-9A-Za-z-]+)$`)

// A Provider works on one account. Any number of goroutines may share one.
//
// It sends at most one create for a name, unless that is refused or it deletes the balancer itself. A program that
// runs for long should therefore make a Provider for each change.
type Provider struct {
	client  *godo.Client
	token   string
	sleep   func(context.Context, time.Duration) error
	creates creates
}

// New sends nothing. The token needs the scopes of load_balancer for what the plans do.
func New(token string, options ...Option) (*Provider, error) {
	if token = strings.TrimSpace(token); token == "" {
		return nil, errors.New("the DigitalOcean token is empty")
	}
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, errors.New("the DigitalOcean token holds a space or a character that no token has")
	}
	s := settings{sleep: sleep}
	for _, option := range options {
		option(&s)
	}
	base, err := baseURL(s.baseURL)
	if err != nil {
		return nil, err
	}
	// Following a redirect could send a create twice.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	// godo's own retries stay off, since they send a create again after a 5xx.
	client, err := godo.New(&http.Client{Transport: s.transport, Timeout: requestTimeout, CheckRedirect: stay},
		godo.SetBaseURL(base), godo.SetUserAgent("fairlead"), godo.SetRequestHeaders(map[string]string{"Authorization": "Bearer " + token}))
	if err != nil {
		return nil, err
	}
	return &Provider{client: client, token: token, sleep: s.sleep}, nil
}

// Prepare changes nothing. It gives the function that sends the request of an `http-request` step, or nil for a create
// that this Provider has made already.
func (p *Provider) Prepare(ctx context.Context, step fairlead.Step, artifact *fairlead.Artifact) (func(context.Context) error, error) {
	if step.Action != fairlead.ActionHTTPRequest || step.Target != fairlead.TargetProvider {
		return nil, fmt.Errorf("cannot carry out the action %q with the target %q at DigitalOcean", step.Action, step.Target)
	}
	r, id := request{method: step.Method, path: strings.TrimPrefix(step.URL, publicAPI)}, ""
	if match := balancerURL.FindStringSubmatch(step.URL); match != nil {
		id = match[1]
	}
	if r.method == http.MethodDelete && id != "" {
		return func(ctx context.Context) error { return p.delete(ctx, r, id) }, nil
	}
	isCreate := r.method == http.MethodPost && step.URL == publicAPI+collection
	if isUpdate := r.method == http.MethodPut && id != ""; !isCreate && !isUpdate {
		return nil, fmt.Errorf("cannot send %s %s: it is not a change to a DigitalOcean load balancer", step.Method, step.URL)
	}
	if artifact == nil {
		return nil, fmt.Errorf("there is no artifact %s", step.Artifact)
	}
	var wanted balancer
	if json.Unmarshal([]byte(artifact.Content), &wanted) != nil || wanted.Name == "" {
		return nil, fmt.Errorf("the artifact %s is not the JSON of a balancer with a name", artifact.ID)
	}
	// godo's types would drop the fields that they do not know, and a PUT resets what it leaves out.
	r.body, r.secret = json.RawMessage(artifact.Content), artifact.Secret
	if isCreate {
		return p.prepareCreate(ctx, r, wanted.Name)
	}
	return func(ctx context.Context) error { return p.send(ctx, r, nil) }, nil
}

func (p *Provider) delete(ctx context.Context, r request, id string) error {
	// It may be gone through an earlier try whose answer was lost.
	if err := p.send(ctx, r, nil); err != nil && statusOf(err) != http.StatusNotFound {
		return err
	}
	p.creates.forgetID(id)
	return nil
}
