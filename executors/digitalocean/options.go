package digitalocean

import (
	"context"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"
)

// Option configures [New].
type Option func(*settings)

type settings struct {
	baseURL   string
	transport http.RoundTripper
	sleep     func(context.Context, time.Duration) error
}

// WithBaseURL sends all requests to this URL in place of https://api.digitalocean.com, unless it is empty. It must be
// HTTPS, or HTTP on loopback.
func WithBaseURL(url string) Option {
	return func(s *settings) { s.baseURL = url }
}

// WithTransport replaces [http.DefaultTransport].
func WithTransport(transport http.RoundTripper) Option {
	return func(s *settings) { s.transport = transport }
}

// WithSleep replaces the pause between two tries, as a test or a progress display would. The bounds count the time that
// is asked of it, and an error from it ends the tries.
func WithSleep(sleep func(context.Context, time.Duration) error) Option {
	return func(s *settings) { s.sleep = sleep }
}

// baseURL does not quote a bad URL, which may be a token in the wrong variable.
func baseURL(stated string) (string, error) {
	if stated == "" {
		return publicAPI, nil
	}
	base, err := url.Parse(stated)
	if err != nil || base.Host == "" || base.User != nil || strings.ContainsAny(stated, "?#") {
		return "", errors.New("the URL of DigitalOcean's API must have the form https://HOST[:PORT][/PATH]")
	}
	address, _ := netip.ParseAddr(base.Hostname())
	isLocal := address.IsLoopback() || base.Hostname() == "localhost"
	if base.Scheme != "https" && (base.Scheme != "http" || !isLocal) {
		return "", errors.New("the URL of DigitalOcean's API must be HTTPS, or HTTP on loopback, since each request carries the token")
	}
	return strings.TrimSuffix(stated, "/") + "/", nil
}

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
