package observe

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"sync"
	"time"

	fairlead "github.com/fairlead-lb/fairlead/go"
)

const parallelProbes = 32

// Probe makes a TLS handshake with each target, and gives the results in the same order.
func Probe(ctx context.Context, targets []fairlead.ProbeTarget, timeout time.Duration) []fairlead.Probe {
	results := make([]fairlead.Probe, len(targets))
	running := make(chan struct{}, parallelProbes)
	var probes sync.WaitGroup
	for i, target := range targets {
		running <- struct{}{}
		probes.Go(func() {
			defer func() { <-running }()
			names, err := certificateNames(ctx, target, timeout)
			results[i] = fairlead.Probe{Address: target.Address, CertNames: names}
			if err != nil {
				results[i].Error = err.Error()
			}
		})
	}
	probes.Wait()
	return results
}

func certificateNames(ctx context.Context, target fairlead.ProbeTarget, timeout time.Duration) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	// The point is to see the certificate, right or wrong. Nothing is sent over the connection.
	dialer := tls.Dialer{Config: &tls.Config{ServerName: target.ServerName, InsecureSkipVerify: true}}
	connection, err := dialer.DialContext(ctx, "tcp", target.Address)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("no answer within %s", timeout)
	}
	if err != nil {
		return nil, err
	}
	defer connection.Close()

	certificate := connection.(*tls.Conn).ConnectionState().PeerCertificates[0]
	names := append([]string{}, certificate.DNSNames...)
	for _, address := range certificate.IPAddresses {
		names = append(names, address.String())
	}
	return names, nil
}
