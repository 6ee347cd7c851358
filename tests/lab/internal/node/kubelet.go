package node

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/client"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/network"
)

const (
	// KubeletConfig is the kubeconfig that kubelet reads when it starts.
	KubeletConfig = "/etc/kubernetes/kubelet.conf"
	// Manifests is the folder of static pods.
	Manifests = "/etc/kubernetes/manifests"
)

// Kubelet stands in for kubelet and its container runtime. While its service runs, it keeps a container running for
// each static pod, and stops the old one before it starts the new. Containers outlive the service.
type Kubelet struct {
	t    testing.TB
	host *network.Host
	// The client is set while the service runs.
	client atomic.Pointer[client.Client]

	mu         sync.Mutex
	containers map[string]*container // by the name of the manifest
	images     []string
	starts     int
}

func newKubelet(t testing.TB, host *network.Host) *Kubelet {
	k := &Kubelet{t: t, host: host, containers: map[string]*container{}}
	var loop sync.WaitGroup
	loop.Go(func() { k.run(t.Context()) })
	t.Cleanup(func() {
		loop.Wait()
		for name, c := range k.containers {
			if t.Failed() {
				t.Logf("%s on %s:\n%s", name, host.Name, c.process.Tail())
			}
		}
	})
	return k
}

// Client is the one that kubelet made from its kubeconfig when it last started.
func (k *Kubelet) Client() *client.Client { return k.client.Load() }

// Starts counts the containers that were started.
func (k *Kubelet) Starts() int {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.starts
}

// Probe makes the liveness and readiness probes of every static pod, once.
func (k *Kubelet) Probe() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	var errs []error
	for _, c := range k.containers {
		errs = append(errs, c.probe())
	}
	return errors.Join(errs...)
}

func (k *Kubelet) active() bool  { return k.client.Load() != nil }
func (k *Kubelet) reload() error { return errors.New("kubelet cannot be reloaded") }
func (k *Kubelet) stop()         { k.client.Store(nil) }

func (k *Kubelet) start() error {
	c, err := client.FromKubeconfig(k.host, KubeletConfig)
	k.client.Store(c)
	return err
}

func (k *Kubelet) run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(200 * time.Millisecond):
		}
		if !k.active() {
			continue
		}
		if err := k.syncPods(); err != nil {
			k.t.Errorf("kubelet on %s: %v", k.host.Name, err)
			return
		}
	}
}

func (k *Kubelet) syncPods() error {
	// Like kubelet, it reads every file but the hidden ones: a backup left in this folder would run.
	wanted := map[string]string{}
	for _, name := range k.host.List(Manifests) {
		if text, err := k.host.ReadFile(Manifests + "/" + name); err == nil && !strings.HasPrefix(name, ".") {
			wanted[name] = text
		}
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	for name, c := range k.containers {
		if wanted[name] == c.manifest && c.process.Running() {
			continue
		}
		if !c.process.Running() && !c.stopped {
			return fmt.Errorf("%s ended by itself:\n%s", name, c.process.Tail())
		}
		c.stop()
		delete(k.containers, name)
	}
	for name, manifest := range wanted {
		if k.containers[name] != nil {
			continue
		}
		k.starts++
		c, err := startContainer(k.host, fmt.Sprint("container-", k.starts), manifest)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		k.containers[name] = c
	}
	return nil
}

func (k *Kubelet) crictl(args []string) (string, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(args) == 0 {
		return "", errNotStoodIn
	}
	last := args[len(args)-1]
	switch args[0] {
	case "version":
	case "pull":
		k.images = append(k.images, last)
	case "inspecti":
		if !slices.Contains(k.images, last) {
			return "", errors.New("no such image")
		}
	case "ps":
		var ids strings.Builder
		for _, c := range k.containers {
			if c.process.Running() && slices.Contains(args, "--label=io.kubernetes.container.name="+c.spec.Name) {
				fmt.Fprintln(&ids, c.id)
			}
		}
		return ids.String(), nil
	case "stop":
		for _, c := range k.containers {
			if c.id == last {
				c.stop()
			}
		}
	default:
		return "", errNotStoodIn
	}
	return "", nil
}
