// Package apiserver starts a real kube-apiserver with etcd on loopback, for tests. It needs no privileges, only
// both programs in PATH: `scripts/setup kubernetes` installs them.
package apiserver

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/fairlead-lb/fairlead/tests/lab/internal/process"
)

const startTimeout = 4 * time.Minute

// A Server is a kube-apiserver with RBAC, an empty etcd and no controllers. Goroutines may share it.
type Server struct {
	// URL is https://127.0.0.1:PORT.
	URL string
	// Kubeconfig is the path of a file with an administrator's credentials.
	Kubeconfig string
	// Client verifies the server and acts as that administrator.
	Client *http.Client

	dir       string
	token     string
	processes []*process.Process
}

// Start returns once the server is ready. The flags are added to kube-apiserver's. The caller must Close it.
func Start(ctx context.Context, flags ...string) (*Server, error) {
	dir, err := os.MkdirTemp("", "fairlead-apiserver-")
	if err != nil {
		return nil, err
	}
	s := &Server{dir: dir, token: rand.Text(), Kubeconfig: filepath.Join(dir, "kubeconfig")}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if err := s.start(ctx, flags); err != nil {
		s.Close()
		return nil, fmt.Errorf("start a test API server: %w", err)
	}
	return s, nil
}

// Close ends both programs and deletes their files.
func (s *Server) Close() {
	for _, p := range slices.Backward(s.processes) {
		p.Kill()
	}
	_ = os.RemoveAll(s.dir)
}

func (s *Server) start(ctx context.Context, flags []string) error {
	ports, err := freePorts(3)
	if err != nil {
		return err
	}
	s.URL = "https://127.0.0.1:" + ports[0]
	etcd, peer := "http://127.0.0.1:"+ports[1], "http://127.0.0.1:"+ports[2]
	if err := s.writeCredentials(); err != nil {
		return err
	}
	if err := s.run("etcd", "--data-dir=etcd", "--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer); err != nil {
		return err
	}
	if err := s.run("kube-apiserver", append([]string{
		"--etcd-servers=" + etcd, "--bind-address=127.0.0.1", "--secure-port=" + ports[0], "--cert-dir=.",
		"--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
		"--token-auth-file=tokens.csv", "--authorization-mode=RBAC", "--service-cluster-ip-range=10.96.0.0/16",
		"--service-account-key-file=sa.key", "--service-account-signing-key-file=sa.key",
		"--service-account-issuer=https://kubernetes.default.svc", "--allow-privileged",
		// No controller makes each namespace's default account.
		"--disable-admission-plugins=ServiceAccount",
	}, flags...)...); err != nil {
		return err
	}
	return s.waitUntilReady(ctx)
}

func (s *Server) run(program string, args ...string) error {
	cmd := exec.Command(program, args...)
	cmd.Dir = s.dir
	cmd.SysProcAttr = endWithParent()
	started := make(chan error)
	go func() {
		// To the kernel the parent is the thread that forked, so that thread must last as long as the program.
		runtime.LockOSThread()
		p, err := process.Start(cmd)
		if err != nil {
			started <- err
			return
		}
		s.processes = append(s.processes, p)
		close(started)
		<-p.Done()
	}()
	return <-started
}

func (s *Server) writeCredentials() error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	der, err := x509.MarshalECPrivateKey(key)
	if err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(filepath.Join(s.dir, "sa.key"), pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der}), 0o600),
		os.WriteFile(filepath.Join(s.dir, "tokens.csv"), []byte(s.token+",admin,admin,system:masters\n"), 0o600),
	)
}

func (s *Server) waitUntilReady(ctx context.Context) error {
	for {
		err := s.connect(ctx)
		if err == nil {
			return nil
		}
		for _, p := range s.processes {
			if !p.Running() {
				return errors.Join(err, p.Err())
			}
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w\n%s", err, s.processes[len(s.processes)-1].Tail())
		case <-time.After(200 * time.Millisecond):
		}
	}
}

// connect sets up Client and Kubeconfig with the certificate that the server makes for itself, if it is ready.
func (s *Server) connect(ctx context.Context) error {
	ca, err := os.ReadFile(filepath.Join(s.dir, "apiserver.crt"))
	if err != nil {
		return err
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(ca)
	s.Client = &http.Client{Transport: bearer{s.token, &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}}
	// The first namespaces appear a moment after the server says that it is ready.
	for _, path := range []string{"/readyz", "/api/v1/namespaces/kube-system", "/api/v1/namespaces/default"} {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.URL+path, nil)
		if err != nil {
			return err
		}
		response, err := s.Client.Do(request)
		if err != nil {
			return err
		}
		response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("%s: %s", path, response.Status)
		}
	}
	return s.writeKubeconfig(ca)
}

func (s *Server) writeKubeconfig(ca []byte) error {
	type object = map[string]any
	named := func(field string, value object) []object { return []object{{"name": "test", field: value}} }
	text, err := json.Marshal(object{
		"apiVersion": "v1", "kind": "Config", "current-context": "test",
		"clusters": named("cluster", object{"server": s.URL, "certificate-authority-data": ca}),
		"users":    named("user", object{"token": s.token}),
		"contexts": named("context", object{"cluster": "test", "user": "test"}),
	})
	if err != nil {
		return err
	}
	return os.WriteFile(s.Kubeconfig, text, 0o600)
}

type bearer struct {
	token string
	next  http.RoundTripper
}

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+b.token)
	return b.next.RoundTrip(request)
}

func freePorts(count int) ([]string, error) {
	var ports []string
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		// Held until all are chosen, so that they differ.
		defer listener.Close()
		ports = append(ports, fmt.Sprint(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports, nil
}
