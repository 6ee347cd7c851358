package main

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	fairlead "github.com/fairlead-lb/fairlead/go"
	"github.com/fairlead-lb/fairlead/tests/lab/apiserver"
	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const patience = 5 * time.Minute

var showLog = flag.Bool("operator-log", false, "print the operator's log")

// All tests share one API server, with config/ installed, and one engine.
var (
	kubeconfig  string
	adminConfig *rest.Config
	admin       client.Client
	engine      *fairlead.Engine
)

func TestMain(m *testing.M) {
	flag.Parse()
	logger := logr.Discard()
	if *showLog {
		logger = logr.FromSlogHandler(slog.NewTextHandler(os.Stderr, nil))
	}
	ctrl.SetLogger(logger)
	klog.SetLogger(logger)
	if err := withCluster(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func withCluster(m *testing.M) error {
	ctx := context.Background()
	// Some distributions turn this plugin on, and it asks more of the operator's role.
	server, err := apiserver.Start(ctx, "--enable-admission-plugins=OwnerReferencesPermissionEnforcement")
	if err != nil {
		return err
	}
	defer server.Close()
	kubeconfig = server.Kubeconfig
	for _, command := range append([]string{
		"apply --warnings-as-errors -k config",
		"apply -f testdata/baremetalhost-crd.yaml",
	}, apiserver.WaitForCRDs...) {
		if _, err := kubectl("", strings.Fields(command)...); err != nil {
			return err
		}
	}
	if adminConfig, err = clientcmd.BuildConfigFromFlags("", kubeconfig); err != nil {
		return err
	}
	adminConfig.QPS = -1
	scheme, err := newScheme()
	if err != nil {
		return err
	}
	if admin, err = client.New(adminConfig, client.Options{Scheme: scheme, FieldValidation: "Strict"}); err != nil {
		return err
	}
	if engine, err = newEngine(ctx, ""); err != nil {
		return err
	}
	m.Run()
	return engine.Close()
}

func kubectl(stdin string, args ...string) (string, error) {
	cacheDir := filepath.Join(filepath.Dir(kubeconfig), "kubectl-cache")
	command := exec.Command("kubectl", append([]string{"--kubeconfig", kubeconfig, "--cache-dir", cacheDir}, args...)...)
	command.Stdin = strings.NewReader(stdin)
	output, err := command.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("kubectl %s: %w\n%s", strings.Join(args, " "), err, output)
	}
	return string(output), err
}

// An operator runs in this process with the rights that config/rbac.yaml gives it, and no others.
type operator struct {
	stop func()

	mutex sync.Mutex
	// requests are the method and the path of each one that was sent, but for dry runs.
	requests []string
}

// startOperator uses config/site.yaml, unless an option says otherwise.
func startOperator(t *testing.T, options ...func(*settings)) *operator {
	t.Helper()
	s := settings{siteFile: "config/site.yaml"}
	s.manager.Metrics.BindAddress = "0"
	s.manager.Controller.SkipNameValidation = ptr.To(true)
	for _, option := range options {
		option(&s)
	}
	o := &operator{}
	config := rest.CopyConfig(adminConfig)
	config.Impersonate.UserName = "system:serviceaccount:fairlead-system:fairlead-operator"
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return recorder{o, next} })
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		if err := serve(ctx, config, engine, s); err != nil {
			t.Errorf("the operator ended: %v", err)
		}
	})
	o.stop = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(o.stop)
	return o
}

func withSite(t *testing.T, text string) func(*settings) {
	file := filepath.Join(t.TempDir(), "site.yaml")
	check(t, os.WriteFile(file, []byte(text), 0o600))
	return func(s *settings) { s.siteFile = file }
}

type recorder struct {
	operator *operator
	next     http.RoundTripper
}

func (r recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	if !request.URL.Query().Has("dryRun") {
		r.operator.mutex.Lock()
		r.operator.requests = append(r.operator.requests, request.Method+" "+request.URL.Path)
		r.operator.mutex.Unlock()
	}
	return r.next.RoundTrip(request)
}

// requestsIn gives the requests so far in a namespace, with the namespace's own path cut out.
func (o *operator) requestsIn(namespace string) []string {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	var requests []string
	for _, request := range o.requests {
		if before, path, ok := strings.Cut(request, "/namespaces/"+namespace+"/"); ok {
			requests = append(requests, strings.Fields(before)[0]+" "+path)
		}
	}
	return requests
}

func (o *operator) writesIn(namespace string) []string {
	return slices.DeleteFunc(o.requestsIn(namespace), func(request string) bool { return strings.HasPrefix(request, "GET ") })
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eventually waits until the condition has no complaint.
func eventually(t *testing.T, condition func() error) {
	t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		err := condition()
		if err == nil {
			return
		}
		if t.Failed() || time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}
