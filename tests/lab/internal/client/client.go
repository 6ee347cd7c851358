// Package client makes requests to the lab's API servers from one of its hosts, always verifying TLS.
package client

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"go.yaml.in/yaml/v3"
)

// What kubelet allows a node status update.
const requestTimeout = 10 * time.Second

// A Server tells API servers apart. It is the serial number of the certificate that one presents.
type Server string

// A Host is where requests come from.
type Host interface {
	Dial(ctx context.Context, network, address string) (net.Conn, error)
	ReadFile(file string) (string, error)
}

// A Client opens a new connection for each request, and never retries. Goroutines may share it.
type Client struct {
	url  string
	http *http.Client
}

type kubeconfig struct {
	Clusters []struct{ Cluster map[string]string }
	Users    []struct{ User map[string]string }
}

// FromKubeconfig makes a client with the server and the credentials of one of the host's files.
func FromKubeconfig(host Host, file string) (*Client, error) {
	text, err := host.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var config kubeconfig
	if err := yaml.Unmarshal([]byte(text), &config); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	if len(config.Clusters) != 1 || len(config.Users) != 1 {
		return nil, fmt.Errorf("%s: want one cluster and one user", file)
	}
	cluster, user := config.Clusters[0].Cluster, config.Users[0].User
	ca, caErr := readPEM(host, cluster, "certificate-authority")
	certificate, certificateErr := readPEM(host, user, "client-certificate")
	key, keyErr := readPEM(host, user, "client-key")
	pair, pairErr := tls.X509KeyPair(certificate, key)
	if err := errors.Join(caErr, certificateErr, keyErr, pairErr); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(ca)
	return newClient(host, cluster["server"], &tls.Config{RootCAs: roots, Certificates: []tls.Certificate{pair}}), nil
}

func readPEM(host Host, entry map[string]string, field string) ([]byte, error) {
	if file, ok := entry[field]; ok {
		text, err := host.ReadFile(file)
		return []byte(text), err
	}
	return base64.StdEncoding.DecodeString(entry[field+"-data"])
}

// HTTP/1.1 has no pings, so only the balancer can end a connection to a dead server.
func newClient(host Host, url string, config *tls.Config) *Client {
	transport := &http.Transport{DialContext: host.Dial, TLSClientConfig: config, DisableKeepAlives: true}
	return &Client{url, &http.Client{Transport: transport}}
}

// At gives a client with the same credentials that dials url from another host.
func (c *Client) At(host Host, url string) *Client {
	return newClient(host, url, c.http.Transport.(*http.Transport).TLSClientConfig)
}

// Get reads a whole response, and says who gave it. Any status but 200 is an error.
func (c *Client) Get(path string) (Server, error) {
	ctx, cancel := context.WithTimeout(context.Background(), requestTimeout)
	defer cancel()
	body, server, err := c.open(ctx, path)
	if err != nil {
		return server, err
	}
	defer body.Close()
	_, err = io.Copy(io.Discard, body)
	return server, err
}

func (c *Client) open(ctx context.Context, path string) (io.ReadCloser, Server, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.url+path, nil)
	if err != nil {
		return nil, "", err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, "", err
	}
	server := Server(response.TLS.PeerCertificates[0].SerialNumber.String())
	if response.StatusCode != http.StatusOK {
		response.Body.Close()
		return nil, server, fmt.Errorf("GET %s: %s", request.URL, response.Status)
	}
	return response.Body, server, nil
}
