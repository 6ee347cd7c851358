package digitalocean_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"time"
)

// A mishap answers a request in the account's place.
type mishap = func(exchange) (status int, body any)

type exchange struct {
	request *http.Request
	header  http.Header
	// carryOut lets the account act on the request, and drops its answer.
	carryOut func()
}

func busy(exchange) (int, any) {
	return refusal(http.StatusForbidden, "forbidden", "Load Balancer can't be updated while it processes previous actions")
}

func forbidden(exchange) (int, any) {
	return refusal(http.StatusForbidden, "forbidden", "the token lacks a scope")
}

func serverError(exchange) (int, any) {
	return refusal(http.StatusInternalServerError, "server_error", "something broke")
}

func hangUp(exchange) (int, any) {
	panic(http.ErrAbortHandler)
}

func redirect(e exchange) (int, any) {
	e.header.Set("Location", e.request.URL.Path)
	return http.StatusTemporaryRedirect, nil
}

// echo quotes the request, as a careless proxy may.
func echo(e exchange) (int, any) {
	body, _ := io.ReadAll(e.request.Body)
	return refusal(http.StatusBadRequest, "bad_request", fmt.Sprintf("%s %s", e.request.Header.Get("Authorization"), body))
}

func tooMany(exchange) (int, any) {
	return refusal(http.StatusTooManyRequests, "too_many_requests", "over the limit")
}

// hourlyLimit frees a request after the pause.
func hourlyLimit(pause time.Duration) mishap {
	return func(e exchange) (int, any) {
		now, _ := http.ParseTime(e.header.Get("Date"))
		e.header.Set("ratelimit-limit", "5000")
		e.header.Set("ratelimit-remaining", "0")
		e.header.Set("ratelimit-reset", fmt.Sprint(now.Add(pause).Unix()))
		return tooMany(e)
	}
}

// burstLimit also has the hour's headers, which do not say when to try again.
func burstLimit(pause time.Duration) mishap {
	return func(e exchange) (int, any) {
		e.header.Set("retry-after", fmt.Sprint(pause.Seconds()))
		return hourlyLimit(time.Hour)(e)
	}
}

// afterActing has the request take effect, though its answer says otherwise.
func afterActing(answer mishap) mishap {
	return func(e exchange) (int, any) {
		e.carryOut()
		return answer(e)
	}
}

// createsTimeOut delivers each create, and then reports what a client sees when its time is over.
type createsTimeOut struct{}

func (createsTimeOut) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil || request.Method != http.MethodPost {
		return response, err
	}
	response.Body.Close()
	return nil, os.ErrDeadlineExceeded
}
