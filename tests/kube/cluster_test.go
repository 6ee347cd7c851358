// These tests run executors/kube, the CRD and the admission webhook against a real kube-apiserver.
package kube_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/fairlead-lb/fairlead/executors/kube"
	fairlead "github.com/fairlead-lb/fairlead/go"
	"github.com/fairlead-lb/fairlead/tests/lab/apiserver"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// All tests share one API server, and each has a namespace of its own.
var (
	kubeconfig string
	config     *rest.Config
	namespaces atomic.Int32
)

func TestMain(m *testing.M) {
	if err := withCluster(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func withCluster(m *testing.M) error {
	server, err := apiserver.Start(context.Background())
	if err != nil {
		return err
	}
	defer server.Close()
	kubeconfig = server.Kubeconfig
	if config, err = clientcmd.BuildConfigFromFlags("", kubeconfig); err != nil {
		return err
	}
	m.Run()
	return nil
}

type fixture struct {
	*testing.T
	namespace string
	executor  *kube.Executor
}

func start(t *testing.T) fixture {
	f := fixture{T: t, namespace: fmt.Sprint("test-", namespaces.Add(1))}
	f.kubectl("", "create namespace "+f.namespace)
	var err error
	f.executor, err = kube.New(config)
	f.check(err)
	return f
}

func (f fixture) with(options ...kube.Option) fixture {
	f.executor = f.executor.With(options...)
	return f
}

func (f fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// kubectl sets up and inspects, so that no test depends on the executor's own view.
func (f fixture) kubectl(stdin, arguments string) string {
	f.Helper()
	output, complaints, err := f.tryKubectl(stdin, arguments)
	if err != nil {
		f.Fatalf("kubectl %s: %v\n%s", arguments, err, complaints)
	}
	return strings.Join(strings.Fields(output), " ")
}

func (f fixture) tryKubectl(stdin, arguments string) (string, string, error) {
	flags := []string{"--kubeconfig", kubeconfig, "--cache-dir", filepath.Join(filepath.Dir(kubeconfig), "cache"), "-n", f.namespace}
	command := exec.Command("kubectl", append(flags, strings.Fields(arguments)...)...)
	var complaints strings.Builder
	command.Stdin, command.Stderr = strings.NewReader(stdin), &complaints
	output, err := command.Output()
	return string(output), complaints.String(), err
}

func (f fixture) want(arguments, want string) {
	f.Helper()
	if got := f.kubectl("", arguments); got != want {
		f.Errorf("kubectl %s: got %q, want %q", arguments, got, want)
	}
}

func (f fixture) get(object string) *unstructured.Unstructured {
	f.Helper()
	live := &unstructured.Unstructured{}
	f.check(live.UnmarshalJSON([]byte(f.kubectl("", "get -o json "+object))))
	return live
}

// A job is a step with its artifact.
type job struct {
	fairlead.Step
	artifact *fairlead.Artifact
}

func newJob(action fairlead.Action) job {
	return job{Step: fairlead.Step{Action: action, Target: fairlead.TargetManagementCluster, When: fairlead.WhenAlways, OnFailure: fairlead.OnFailureStop}}
}

func applying(manifests ...string) job {
	j := newJob(fairlead.ActionApply)
	j.artifact = &fairlead.Artifact{ID: "objects", Content: strings.Join(manifests, "\n---\n")}
	return j
}

// onConfigMaps is a `delete` or `label` step.
func (f fixture) onConfigMaps(action fairlead.Action, labels map[string]*string, names ...string) job {
	j := newJob(action)
	j.Labels = labels
	for _, name := range names {
		j.Objects = append(j.Objects, fairlead.ObjectRef{APIVersion: "v1", Kind: "ConfigMap", Namespace: f.namespace, Name: name})
	}
	return j
}

func (f fixture) manifest(kind, name, rest string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: %s\nmetadata: {name: %s, namespace: %s}\n%s\n", kind, name, f.namespace, rest)
}

// prepare expects a change.
func (f fixture) prepare(j job) func(context.Context) error {
	f.Helper()
	write, err := f.executor.Prepare(f.Context(), j.Step, j.artifact)
	f.check(err)
	if write == nil {
		f.Fatalf("%s would change nothing", j.Action)
	}
	return write
}

// change expects a change, and none the second time.
func (f fixture) change(j job) {
	f.Helper()
	f.check(f.prepare(j)(f.Context()))
	f.wantNoChange(j)
}

func (f fixture) wantNoChange(j job) {
	f.Helper()
	if write, err := f.executor.Prepare(f.Context(), j.Step, j.artifact); write != nil || err != nil {
		f.Errorf("%s %s: would change something: %t; error: %v", j.Action, j.ID, write != nil, err)
	}
}

// refusal expects Prepare to fail with the phrase.
func (f fixture) refusal(j job, phrase string) error {
	f.Helper()
	write, err := f.executor.Prepare(f.Context(), j.Step, j.artifact)
	if write != nil || err == nil || !strings.Contains(err.Error(), phrase) {
		f.Fatalf("want a refusal with %q, have %v", phrase, err)
	}
	return err
}
