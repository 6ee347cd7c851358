//go:build nodes

package nodes

import (
	"testing"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/wait"
)

func TestHosted(t *testing.T) {
	s := newCluster(t, "testdata/one-server.yaml")
	s.must(s.Manage("testdata/hosted.yaml"))
	wait.Until(t, "the node port carries a request to the API server", func() error {
		_, err := s.Kubectl("--server=https://192.0.2.11:31443", "--request-timeout=3s", "get", "nodes")
		return err
	})
}
