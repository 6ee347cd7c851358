//go:build nodes

package nodes

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/client"
	"github.com/fairlead-lb/fairlead/tests/lab/internal/site"
)

// A promise is what must hold for each client throughout a change.
type promise func(site.Experience) error

func noFailure(e site.Experience) error { return firstError(e.Failed()) }
func noRefusal(e site.Experience) error { return firstError(e.Refused()) }

func firstError(results client.Results) error {
	if len(results) > 0 {
		return results[0].Err
	}
	return nil
}

func watchesKept(except ...client.Server) promise {
	return func(e site.Experience) error {
		if slices.ContainsFunc(e.CutFrom, func(server client.Server) bool { return !slices.Contains(except, server) }) {
			return errors.New("a watch on a server that stays was cut")
		}
		return nil
	}
}

// A scenario is a cluster, and what befalls it.
type scenario struct {
	*site.Site
	t *testing.T
}

func newCluster(t *testing.T, input ...string) scenario {
	s := scenario{site.New(t), t}
	s.BringUp(input...)
	return s
}

func (s scenario) expect(title string, event func(), promises ...promise) {
	s.t.Helper()
	for name, experience := range s.Measure(title, event) {
		for _, promise := range promises {
			if err := promise(experience); err != nil {
				s.t.Errorf("%s: on %s: %v", title, name, err)
			}
		}
	}
}

// change makes one edit of the input, which must succeed and leave nothing to do.
func (s scenario) change(edit string, promises ...promise) {
	s.t.Helper()
	s.expect(edit, func() { s.must(s.Change(edit)) }, promises...)
	s.must(s.Drift())
}

// badChange makes one edit that must fail on the first host that gets it, with this complaint, and change nothing.
func (s scenario) badChange(edit, complaint string, promises ...promise) {
	s.t.Helper()
	before := s.files()
	s.expect(edit, func() {
		if err := s.Change(edit); err == nil || !strings.Contains(err.Error(), complaint) {
			s.t.Fatalf("%s gave %v, want a failure with %q", edit, err, complaint)
		}
	}, promises...)
	if after := s.files(); after != before {
		s.t.Errorf("%s changed the files from\n%s\nto\n%s", edit, before, after)
	}
}

func (s scenario) files() (list string) {
	for _, host := range s.Hosts() {
		list += host.Name + "\n" + host.MustRun("sh", "-c",
			"find /etc/hosts /etc/kubernetes /etc/kubekey /etc/fairlead /etc/haproxy /etc/keepalived -type f 2>/dev/null | sort | xargs md5sum")
	}
	return list
}

// Prints what a host has in /etc and /usr/libexec that it was not born with, and that neither Kubernetes, the lab nor a
// package has made. keepalived itself writes to /etc/iproute2.
const leftovers = `pgrep -a 'haproxy|nginx|keepalived|kube-vip'
ip -o -4 address show dev eth0 | grep -vF " $0/"
cat /var/lib/dpkg/info/*.list >/tmp/packaged
find /etc /usr/libexec ! -type l | grep -vxFf /var/lib/born-with | grep -vxFf /tmp/packaged | grep -vE \
	'^/etc/kubernetes(/pki.*|/[a-z-]+\.conf|/manifests(/(etcd|kube-(apiserver|controller-manager|scheduler))\.yaml)?)?$' |
	grep -vE '^/etc/(.*-|\.pwd\.lock)$|^/usr/libexec/kubernetes|^/etc/iproute2|^/etc/ssl(/certs)?$' || :`

// remove takes the balancer away. Only its packages, and the endpoint's domain in /etc/hosts, may stay.
func (s scenario) remove() {
	s.t.Helper()
	s.expect("remove", func() { s.must(s.Remove()) }, noFailure)
	s.WaitUntilReady()
	for _, host := range s.Hosts() {
		if left := host.MustRun("sh", "-c", leftovers, host.Address.String()); left != "" {
			s.t.Errorf("%s still has:\n%s", host.Name, left)
		}
	}
}

func (s scenario) powerCycle(names ...string) {
	s.t.Helper()
	s.expect("power-cycle "+strings.Join(names, " "), func() {
		s.PowerCycle(names...)
		s.WaitUntilReady()
	})
}

func (s scenario) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
