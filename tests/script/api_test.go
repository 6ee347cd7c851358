package script_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
)

const (
	domain      = "api.prod.example"
	kubeletConf = "/etc/kubernetes/kubelet.conf"
	pki         = "/etc/kubernetes/pki/"
	// While this file exists, an api answers 503.
	apiDown = "/run/api-down"
)

// kubeadm makes the certificates and a kubeconfig of a cluster whose endpoint is `domain`, under /etc/kubernetes.
func kubeadm(t *testing.T, phases ...string) {
	write("/run/kubeadm.yaml", `
apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
localAPIEndpoint: {advertiseAddress: 192.0.2.11}
nodeRegistration: {name: node, criSocket: "unix:///run/none.sock"}
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v1.34.0
encryptionAlgorithm: ECDSA-P256
controlPlaneEndpoint: `+domain+`:6443
apiServer: {certSANs: [127.0.0.1, 192.0.2.10]}
`, 0o600)
	for _, phase := range append([]string{"certs ca", "certs apiserver", "kubeconfig kubelet"}, phases...) {
		command(t, "kubeadm", strings.Fields("init phase "+phase+" --config /run/kubeadm.yaml")...)
	}
}

// An api stands in for a balancer with API servers behind it. It wants a client certificate from kubeadm's CA.
type api struct {
	// failures is how many more requests get a 503.
	failures atomic.Int64
}

func serveAPI(t *testing.T, address string) *api {
	clients := x509.NewCertPool()
	clients.AppendCertsFromPEM([]byte(read(pki + "ca.crt")))
	a := &api{}
	serve(t, must(tls.Listen("tcp", address, &tls.Config{
		Certificates: []tls.Certificate{must(tls.LoadX509KeyPair(pki+"apiserver.crt", pki+"apiserver.key"))},
		ClientCAs:    clients,
		ClientAuth:   tls.VerifyClientCertIfGiven,
	})), a.ServeHTTP)
	return a
}

func (a *api) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case len(r.TLS.VerifiedChains) == 0 && r.Header.Get("Authorization") != "Bearer secret-token":
		w.WriteHeader(http.StatusUnauthorized)
	case a.failures.Add(-1) >= 0 || exists(apiDown):
		w.WriteHeader(http.StatusServiceUnavailable)
	}
}

func serve(t *testing.T, listener net.Listener, handler http.HandlerFunc) {
	server := &http.Server{Handler: handler, ErrorLog: log.New(io.Discard, "", 0)}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { check(server.Close()) })
}

// deadProxies name a closed port of the test's own loopback.
var deadProxies = []string{
	"http_proxy=http://127.0.0.1:9", "https_proxy=http://127.0.0.1:9", "HTTPS_PROXY=http://127.0.0.1:9",
	"ALL_PROXY=http://127.0.0.1:9",
}

func waitAPI(name string, seconds int) string {
	return steps(fmt.Sprintf("step w probe limit=%d wait_api %s https://%s:6443/readyz %[3]s 192.0.2.10:8443 /readyz",
		seconds, kubeletConf, name))
}

func TestWaitAPI(t *testing.T) {
	for client, shellName := range map[string]string{"curl": "busybox", "kubectl": "dash"} {
		t.Run(client, func(t *testing.T) {
			onShell(t, shellName, func(t *testing.T, sh *shell) {
				sh.fails(waitAPI(domain, 0), "has this host joined")
				kubeadm(t)
				sh.fails(waitAPI(domain, 60), "install curl")
				sh.install(client)
				sh = sh.spying(client, "base64", "env", "sed", "timeout", "tr").with(deadProxies...)
				ip(t, "address add 192.0.2.10/32 dev lo")
				serveAPI(t, "192.0.2.10:8443").failures.Store(1)
				sh.exits(0, waitAPI(domain, 60))
				sh.fails(waitAPI("other.example", 0), "certificate")

				embedded := read(kubeletConf)
				credentials := regexp.MustCompile(`(?s)client-certificate-data: .*client-key-data: (\S+)`)
				key := credentials.FindStringSubmatch(embedded)[1]
				const current = "/var/lib/kubelet/pki/kubelet-client-current.pem"
				write(current, decoded(embedded, "client-certificate-data")+decoded(embedded, "client-key-data"), 0o600)
				for _, user := range []string{"client-certificate: " + current + "\n    client-key: " + current, "token: secret-token"} {
					write(kubeletConf, credentials.ReplaceAllString(embedded, user), 0o600)
					sh.exits(0, waitAPI(domain, 60))
				}
				write(kubeletConf, credentials.ReplaceAllString(embedded, "token: wrong"), 0o600)
				sh.fails(waitAPI(domain, 0), "waited 0 s")

				authority := regexp.MustCompile(`certificate-authority-data: \S+`)
				write(kubeletConf, authority.ReplaceAllString(embedded, "certificate-authority: pki/ca.crt"), 0o600)
				sh.exits(0, waitAPI(domain, 60))
				check(os.RemoveAll(pki))
				command(t, "kubeadm", "init", "phase", "certs", "ca", "--config", "/run/kubeadm.yaml")
				sh.fails(waitAPI(domain, 0), "certificate")

				arguments := takeLog("/run/spied")
				equal(t, "a secret was an argument", strings.Contains(arguments, key) || strings.Contains(arguments, "secret-token"), false)
				equal(t, "credentials left behind", exists("/var/lib/fairlead/credentials"), false)
				equal(t, "a cache in the home folder", exists("/var/lib/.kube"), false)
			})
		})
	}
}

func decoded(kubeconfig, field string) string {
	return string(must(base64.StdEncoding.DecodeString(regexp.MustCompile(field + `: (\S+)`).FindStringSubmatch(kubeconfig)[1])))
}

func TestWaitHTTP(t *testing.T) {
	onShell(t, "dash", func(t *testing.T, sh *shell) {
		serve(t, must(net.Listen("tcp", "[::1]:8081")), func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/up" {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
			fmt.Fprint(w, "config [a*]")
		})
		wait := func(path, text string) string {
			return steps(fmt.Sprintf("step w limit=0 wait_http 'http://[::1]:8081/%s' '%s'", path, text))
		}
		sh = sh.with(deadProxies...)
		sh.fails(steps("needs w need_http_client"), "install curl or wget")
		for client, program := range map[string]string{"wget": "busybox", "curl": "curl"} {
			sh.link(must(exec.LookPath(program)), client)
			sh.exits(0, wait("up", "[a*]"))
			sh.fails(wait("up", "200"), "its answer lacks '200'")
			sh.fails(wait("down", "config"), "waited 0 s")
			sh.uninstall(client)
		}
	})
}
