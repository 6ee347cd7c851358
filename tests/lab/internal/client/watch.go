package client

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"
)

// A Watch follows the Services of the default namespace on one connection, which is silent between changes.
type Watch struct {
	// Server is the one at the other end.
	Server Server

	cancel context.CancelFunc

	mu      sync.Mutex
	names   []string
	version string
	ended   time.Time
}

// Watch starts a watch after a resource version, or with every present Service if that is empty.
func (c *Client) Watch(version string) (*Watch, error) {
	ctx, cancel := context.WithCancel(context.Background())
	defer time.AfterFunc(requestTimeout, cancel).Stop()
	body, server, err := c.open(ctx, "/api/v1/namespaces/default/services?watch=true&timeoutSeconds=86400&resourceVersion="+version)
	if err != nil {
		cancel()
		return nil, err
	}
	w := &Watch{Server: server, cancel: cancel, version: version}
	go func() {
		defer body.Close()
		w.follow(json.NewDecoder(body))
	}()
	return w, nil
}

func (w *Watch) follow(events *json.Decoder) {
	for {
		var event struct {
			Object struct {
				Metadata struct{ Name, ResourceVersion string }
			}
		}
		err := events.Decode(&event)
		w.mu.Lock()
		if err != nil {
			w.ended = time.Now()
			w.mu.Unlock()
			return
		}
		w.names = append(w.names, event.Object.Metadata.Name)
		w.version = event.Object.Metadata.ResourceVersion
		w.mu.Unlock()
	}
}

// Saw reports whether an event for this Service has come.
func (w *Watch) Saw(name string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Contains(w.names, name)
}

// Version is where another watch would resume.
func (w *Watch) Version() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.version
}

// Ended says when the connection ended, if it has.
func (w *Watch) Ended() (time.Time, bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.ended, !w.ended.IsZero()
}

// Close ends the watch.
func (w *Watch) Close() { w.cancel() }
