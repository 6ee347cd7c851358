package digitalocean

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/digitalocean/godo"
)

const (
	// The most that one request waits in all, between its tries.
	maxWait = 10 * time.Minute
	// After a busy balancer's refusal, or a 429 that does not say how long.
	refusalPause = 10 * time.Second
	// How often a request is sent again after a 5xx or no answer. The pause starts at a second, and doubles.
	faultRetries = 4
)

type request struct {
	method, path string
	body         any
	// Whether the body holds a password, which the API's message may quote.
	secret bool
}

// send decodes the answer into result, unless that is nil. It tries again where that is safe and may help.
func (p *Provider) send(ctx context.Context, r request, result any) error {
	var waited time.Duration
	for faults := 0; ; {
		prepared, err := p.client.NewRequest(ctx, r.method, r.path, r.body)
		if err != nil {
			return err
		}
		response, err := p.client.Do(ctx, prepared, result)
		if err == nil {
			return nil
		}
		busy := isBusy(err)
		err = p.redact(err, r.secret)
		var pause time.Duration
		switch status := statusOf(err); {
		case status == http.StatusTooManyRequests:
			pause = rateLimitPause(response.Header)
		case busy:
			pause = refusalPause
		// A create is the one request that does harm if it arrives twice.
		case (status == 0 || status >= 500) && r.method != http.MethodPost && faults < faultRetries && ctx.Err() == nil:
			pause = time.Second << faults
			faults++
		default:
			return err
		}
		if pause > maxWait-waited {
			return fmt.Errorf("%w (waited %s; another %s would pass the limit of %s)", err, waited, pause, maxWait)
		}
		if stop := p.sleep(ctx, pause); stop != nil {
			return fmt.Errorf("%w, after %w", stop, err)
		}
		waited += pause
	}
}

// rateLimitPause reads retry-after, which comes with the limit on a minute, or else when the hour's limit frees a request.
func rateLimitPause(header http.Header) time.Duration {
	if seconds, err := strconv.ParseInt(header.Get("Retry-After"), 10, 32); err == nil {
		return max(time.Duration(seconds)*time.Second, time.Second)
	}
	reset, err := strconv.ParseInt(header.Get("Ratelimit-Reset"), 10, 64)
	if err != nil {
		return refusalPause
	}
	// The server's own clock, since this machine's may be wrong.
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return max(time.Unix(reset, 0).Sub(now), time.Second)
}

// isBusy goes by the message: a token that lacks a scope gets the same status and id.
func isBusy(err error) bool {
	var answer *godo.ErrorResponse
	return errors.As(err, &answer) && answer.Response.StatusCode == http.StatusForbidden && strings.Contains(answer.Message, "previous actions")
}
