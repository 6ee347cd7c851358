package digitalocean_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/fairlead-lb/fairlead/executors/digitalocean"
	fairlead "github.com/fairlead-lb/fairlead/go"
)

func TestCreate_isSentOnceThoughTheListingLags(t *testing.T) {
	for what, c := range map[string]struct {
		answer    mishap
		transport http.RoundTripper
	}{
		"accepted":          {},
		"timed out":         {transport: createsTimeOut{}},
		"500":               {answer: afterActing(serverError)},
		"broken connection": {answer: afterActing(hangUp)},
		"redirect":          {answer: afterActing(redirect)},
	} {
		t.Run(what, func(t *testing.T) {
			f := start(t, digitalocean.WithTransport(c.transport))
			f.mishaps["POST"], f.lag = []mishap{c.answer}, 25*time.Second
			f.want("address", f.settle(document(nil), "POST").Endpoint.Address, assignedAddress)
		})
	}
}

func TestCreate_failsIfItNeverShows(t *testing.T) {
	f := start(t)
	f.mishaps["POST"] = []mishap{serverError}
	f.fail("may have been made", document(nil), "POST")
	f.want("search", f.elapsed, 2*time.Minute)
	f.fail("was asked for already, and the listing does not show it after 2m0s", document(nil))
}

func TestCreate_failsIfTheSearchDoes(t *testing.T) {
	f := start(t)
	f.mishaps["POST"] = []mishap{afterActing(func(e exchange) (int, any) {
		f.mishaps["GET"] = times(5, serverError)
		return serverError(e)
	})}
	f.fail("the search for it failed", document(nil), "POST")
	f.want("address after a second try", f.settle(document(nil)).Endpoint.Address, assignedAddress)
}

func TestCreate_isNotRepeatedForAListingThatGoesBack(t *testing.T) {
	f := start(t)
	f.settle(document(nil), "POST")
	f.newest().listedAt = f.elapsed + 15*time.Second
	f.settle(document(nil))
	f.want("balancers made", f.created, 206)
}

func TestCreate_looksAgainAfterApproval(t *testing.T) {
	f := start(t)
	f.runner.Approve = func(context.Context, *fairlead.Response) (bool, error) {
		f.addOurs()
		return true, nil
	}
	f.want("address", f.settle(document(nil)).Endpoint.Address, assignedAddress)
}

func TestCreate_mayFollowARefusalOrADeletion(t *testing.T) {
	f := start(t)
	f.mishaps["POST"] = []mishap{forbidden}
	f.fail("lacks a scope", document(nil), "POST")
	f.want("wait", f.elapsed, time.Duration(0))
	f.settle(document(nil), "POST")
	f.settle(removal(document(nil)), "DELETE")
	f.settle(document(nil), "POST")
}
