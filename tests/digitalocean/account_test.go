package digitalocean_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/digitalocean/godo"
)

const (
	assignedAddress = "203.0.113.9"
	token           = "not-a-real-token"
)

// The stand-in's clock starts far from this machine's, and moves only when a client sleeps.
var epoch = time.Date(2001, 2, 3, 4, 5, 0, 0, time.UTC)

// account stands in for the load balancer API, with the habits that trip clients up: it pages its lists, is slow to
// give an address, refuses changes while it works, and resets whatever a PUT leaves out.
//
// The places are in specification/resources/load_balancers of digitalocean/openapi: the four routes in
// loadBalancers_{list,create,update,delete}.yml, the reset in the description of the update, and the fields and the
// states in models/{load_balancer_base,forwarding_rule,health_check}.yml. The rate limits are in
// specification/description.yml. A busy balancer's refusal is not specified: it is as in that repository's issue 1173.
type account struct {
	url       string
	mutex     sync.Mutex
	elapsed   time.Duration
	balancers []*balancer
	created   int
	// The method of each request for a change, refused ones included.
	changes []string
	// By method, what goes wrong with the next requests. A nil lets one pass.
	mishaps map[string][]mishap
	// How long the listing leaves a new balancer out.
	lag time.Duration
}

type balancer struct {
	godo.LoadBalancer
	// What it shows after each further 10 seconds.
	coming []state
	// When the listing starts to show it.
	listedAt time.Duration
}

type state struct{ status, address string }

// newAccount starts one with more balancers than fit the largest page, all named much like ours.
func newAccount(t *testing.T) *account {
	a := &account{mishaps: map[string][]mishap{}}
	for number := range 205 {
		suffix := "-" + strconv.Itoa(number)
		a.add(godo.LoadBalancerRequest{Name: name + suffix, Tag: tag + suffix, Region: "ams3"})
	}
	routes := http.NewServeMux()
	for pattern, answer := range map[string]func(*http.Request) (int, any){
		"GET /v2/load_balancers":         a.list,
		"POST /v2/load_balancers":        a.create,
		"PUT /v2/load_balancers/{id}":    a.update,
		"DELETE /v2/load_balancers/{id}": a.delete,
	} {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			a.mutex.Lock()
			defer a.mutex.Unlock()
			if r.Method != http.MethodGet {
				a.changes = append(a.changes, r.Method)
			}
			w.Header().Set("Date", epoch.Add(a.elapsed).Format(http.TimeFormat))
			status, body := a.serve(w.Header(), r, answer)
			w.WriteHeader(status)
			if body != nil {
				_ = json.NewEncoder(w).Encode(body)
			}
		})
	}
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	a.url = server.URL
	return a
}

func (a *account) serve(header http.Header, r *http.Request, answer func(*http.Request) (int, any)) (int, any) {
	if r.Header.Get("Authorization") != "Bearer "+token {
		return refusal(http.StatusUnauthorized, "unauthorized", "unknown token")
	}
	if queue := a.mishaps[r.Method]; len(queue) > 0 {
		a.mishaps[r.Method] = queue[1:]
		if queue[0] != nil {
			return queue[0](exchange{r, header, func() { answer(r) }})
		}
	}
	return answer(r)
}

func (a *account) add(request godo.LoadBalancerRequest) *balancer {
	a.created++
	added := &balancer{LoadBalancer: stored(request)}
	added.ID = fmt.Sprintf("00000000-0000-4000-8000-%012d", a.created)
	added.Status, added.IP = "active", assignedAddress
	a.balancers = append(a.balancers, added)
	return added
}

// stored is a request as it reads back: with defaults, both size fields, both selectors and the rules reordered.
func stored(request godo.LoadBalancerRequest) godo.LoadBalancer {
	rules := slices.Clone(request.ForwardingRules)
	slices.Reverse(rules)
	idleSeconds := uint64(60)
	if request.HTTPIdleTimeoutSeconds != nil {
		idleSeconds = *request.HTTPIdleTimeoutSeconds
	}
	return godo.LoadBalancer{
		Name: request.Name, Region: &godo.Region{Slug: request.Region}, Created: "2025-01-01T00:00:00Z",
		Tag: request.Tag, DropletIDs: []int{1, 2, 3}, Algorithm: "round_robin",
		SizeSlug: "lb-small", SizeUnit: max(request.SizeUnit, 1),
		ForwardingRules: rules, HealthCheck: request.HealthCheck, Firewall: request.Firewall,
		VPCUUID: request.VPCUUID, Network: request.Network, NetworkStack: request.NetworkStack,
		ProjectID: request.ProjectID, HTTPIdleTimeoutSeconds: &idleSeconds,
	}
}

func (a *account) sleep(ctx context.Context, pause time.Duration) error {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	const tick = 10 * time.Second
	ticks := int((a.elapsed+pause)/tick - a.elapsed/tick)
	a.elapsed += pause
	for _, b := range a.balancers {
		for range min(ticks, len(b.coming)) {
			b.Status, b.IP, b.coming = b.coming[0].status, b.coming[0].address, b.coming[1:]
		}
	}
	return ctx.Err()
}

func refusal(status int, id, message string) (int, any) {
	return status, map[string]string{"id": id, "message": message}
}

func (a *account) list(r *http.Request) (int, any) {
	page, _ := strconv.Atoi(r.FormValue("page"))
	size, err := strconv.Atoi(r.FormValue("per_page"))
	if err != nil {
		size = 20
	}
	page, size = max(page, 1), min(size, 200)
	link := func(page int) string {
		return fmt.Sprintf("http://%s%s?page=%d&per_page=%d", r.Host, r.URL.Path, page, size)
	}
	listed := slices.DeleteFunc(slices.Clone(a.balancers), func(b *balancer) bool { return b.listedAt > a.elapsed })
	links, total := &godo.Pages{}, len(listed)
	if page > 1 {
		links.Prev = link(page - 1)
	}
	if page*size < total {
		links.Next = link(page + 1)
	}
	shown := listed[min((page-1)*size, total):min(page*size, total)]
	return http.StatusOK, map[string]any{"load_balancers": shown, "links": godo.Links{Pages: links}, "meta": godo.Meta{Total: total}}
}

// read decodes a request, and says what the API would have against it.
func read(r *http.Request) (request godo.LoadBalancerRequest, fault string) {
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	switch err := decoder.Decode(&request); {
	case err != nil:
		fault = err.Error()
	case request.Region == "" || len(request.ForwardingRules) == 0:
		fault = "a region and a forwarding rule are required"
	case (request.Tag == "") == (len(request.DropletIDs) == 0):
		fault = "exactly one of tag and droplet_ids is required"
	case request.SizeSlug != "" && request.SizeUnit != 0:
		fault = "size and size_unit exclude each other"
	case request.HealthCheck != nil && (request.HealthCheck.Protocol == "tcp") != (request.HealthCheck.Path == ""):
		fault = "a path is for HTTP checks, and required there"
	}
	return request, fault
}

// create takes a name twice. The specification does not promise otherwise, so no client may count on a refusal.
func (a *account) create(r *http.Request) (int, any) {
	request, fault := read(r)
	if fault != "" {
		return refusal(http.StatusUnprocessableEntity, "unprocessable_entity", fault)
	}
	added := a.add(request)
	added.Status, added.IP, added.listedAt = "new", "", a.elapsed+a.lag
	added.coming = []state{{"new", ""}, {"new", assignedAddress}, {"active", ""}, {"active", assignedAddress}}
	return http.StatusAccepted, map[string]any{"load_balancer": added}
}

func (a *account) index(r *http.Request) int {
	return slices.IndexFunc(a.balancers, func(b *balancer) bool { return b.ID == r.PathValue("id") })
}

func (a *account) update(r *http.Request) (int, any) {
	request, fault := read(r)
	at := a.index(r)
	switch {
	case at < 0:
		return refusal(http.StatusNotFound, "not_found", "no such balancer")
	case fault != "":
		return refusal(http.StatusUnprocessableEntity, "unprocessable_entity", fault)
	case len(a.balancers[at].coming) > 0:
		return busy(exchange{})
	}
	old := a.balancers[at]
	updated := &balancer{LoadBalancer: stored(request), coming: []state{{"new", old.IP}, {"active", old.IP}}}
	updated.ID, updated.IP, updated.Status = old.ID, old.IP, "new"
	a.balancers[at] = updated
	return http.StatusOK, map[string]any{"load_balancer": updated}
}

func (a *account) delete(r *http.Request) (int, any) {
	at := a.index(r)
	if at < 0 {
		return refusal(http.StatusNotFound, "not_found", "no such balancer")
	}
	a.balancers = slices.Delete(a.balancers, at, at+1)
	return http.StatusNoContent, nil
}
