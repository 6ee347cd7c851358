package digitalocean_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/fairlead-lb/fairlead/executors/digitalocean"
	fairlead "github.com/fairlead-lb/fairlead/go"
)

const (
	token      = "not-a-real-token"
	collection = "https://api.digitalocean.com/v2/load_balancers"
)

// noNetwork fails the test at any request, and sends none.
type noNetwork struct{ *testing.T }

func (n noNetwork) RoundTrip(request *http.Request) (*http.Response, error) {
	n.Errorf("sent %s %s", request.Method, request.URL)
	return nil, errors.New("no network")
}

func TestNew_checksTheToken(t *testing.T) {
	for stated, good := range map[string]bool{token: true, token + "\n": true, "": false, " \n": false, "Bearer " + token: false, token + "\nx": false} {
		if _, err := digitalocean.New(stated); (err == nil) != good || (err != nil && strings.Contains(err.Error(), token)) {
			t.Errorf("%q: %v", stated, err)
		}
	}
}

func TestNew_checksTheBaseURL(t *testing.T) {
	for url, good := range map[string]bool{
		"": true, "https://proxy.example/do": true, "http://127.0.0.1:8080": true, "http://[::1]:8080/": true, "http://localhost": true,
		"http://proxy.example": false, "ftp://127.0.0.1": false, token: false,
		"https://user:" + token + "@proxy.example": false, "https://proxy.example/?t=" + token: false,
	} {
		if _, err := digitalocean.New(token, digitalocean.WithBaseURL(url)); (err == nil) != good || (err != nil && strings.Contains(err.Error(), token)) {
			t.Errorf("%q: %v", url, err)
		}
	}
}

func TestPrepare_sendsNothingAndRefusesOtherRequests(t *testing.T) {
	provider, err := digitalocean.New(token, digitalocean.WithTransport(noNetwork{t}))
	if err != nil {
		t.Fatal(err)
	}
	body := &fairlead.Artifact{Content: `{"name": "api"}`}
	for _, c := range []struct {
		action      fairlead.Action
		method, url string
		artifact    *fairlead.Artifact
		refusal     string
	}{
		{fairlead.ActionHTTPRequest, "POST", collection, body, ""},
		{fairlead.ActionHTTPRequest, "PUT", collection + "/a-1", body, ""},
		{fairlead.ActionHTTPRequest, "DELETE", collection + "/a-1", nil, ""},
		{"reboot", "POST", collection, body, `action "reboot"`},
		{fairlead.ActionHTTPRequest, "POST", "https://other.example/v2/load_balancers", body, "cannot send"},
		{fairlead.ActionHTTPRequest, "POST", collection + "/a-1", body, "cannot send"},
		{fairlead.ActionHTTPRequest, "DELETE", collection, nil, "cannot send"},
		{fairlead.ActionHTTPRequest, "DELETE", collection + "/../droplets/1", nil, "cannot send"},
		{fairlead.ActionHTTPRequest, "PUT", collection + "/a-1", nil, "no artifact"},
		{fairlead.ActionHTTPRequest, "POST", collection, &fairlead.Artifact{Content: "{}"}, "with a name"},
	} {
		step := fairlead.Step{Target: fairlead.TargetProvider, Action: c.action, Method: c.method, URL: c.url}
		write, err := provider.Prepare(t.Context(), step, c.artifact)
		if (write != nil) != (c.refusal == "") || (c.refusal != "" && (err == nil || !strings.Contains(err.Error(), c.refusal))) {
			t.Errorf("%s %s %s: want the refusal %q, have %v", c.action, c.method, c.url, c.refusal, err)
		}
	}
}
