//go:build nodes

package nodes

import (
	"os"
	"testing"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/wait"
)

func TestHosted(t *testing.T) {
	s := newCluster(t, "testdata/one-server.yaml")
	crd, err := os.ReadFile("../../../examples/operator/testdata/baremetalhost-crd.yaml")
	s.must(err)
	for _, object := range []string{string(crd), "{apiVersion: metal3.io/v1alpha1, kind: BareMetalHost, metadata: {name: cp-1}}"} {
		wait.Until(t, "the cluster has Metal3's object", func() error {
			_, err := s.KubectlWithInput("---\n"+object, "apply", "--filename=-")
			return err
		})
	}
	s.must(s.Manage("testdata/hosted.yaml"))
	wait.Until(t, "the node port carries a request to the API server", func() error {
		_, err := s.Kubectl("--server=https://192.0.2.11:31443", "--request-timeout=3s", "get", "nodes")
		return err
	})
}
