package lockstep

import (
	"bufio"
	"crypto/ed25519"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"math/big"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
	"k8s.io/streaming/pkg/httpstream"

	"github.com/podsim/podsim/internal/cluster/authority"
	"github.com/podsim/podsim/internal/cluster/ordering"
	"github.com/podsim/podsim/internal/cluster/proxy"
	"github.com/podsim/podsim/internal/cluster/upgrade"
)

// Where a program finds the API server. A kubeconfig names the plain port, which saves a handshake for each connection.
const (
	APIAddress = "10.96.0.1"
	PlainURL   = "http://" + APIAddress
	plainPort  = 80
	securePort = 443
)

var apiHosts = []string{APIAddress, "kubernetes.default", "kubernetes.default.svc", "kubernetes.default.svc.cluster.local"}

// serveAPI answers the requests that come over stream, which is c or TLS on it. Where the transport fails, c is reset.
// Under HTTP/1.1 that breaks one request alone.
func (p *Process) serveAPI(c *conn, stream net.Conn) {
	defer c.reset()
	server, err := url.Parse(p.command.APIHost)
	requests := bufio.NewReader(stream)
	for err == nil {
		var req *http.Request
		if req, err = http.ReadRequest(requests); err != nil {
			return
		}
		req.URL.Scheme, req.URL.Host, req.RequestURI = server.Scheme, server.Host, ""
		if httpstream.IsUpgradeRequest(req) {
			upgrade.Relay(p.command.API, req.WithContext(c.open), stream, requests)
			return
		}
		var resp *http.Response
		if resp, err = p.command.API.RoundTrip(req.WithContext(c.open)); err != nil {
			return
		}
		if resp.ProtoMajor, resp.ProtoMinor = 1, 1; resp.ContentLength < 0 {
			resp.TransferEncoding = []string{"chunked"}
		}
		if err = p.awaitAnswerTurn(c, req); err == nil {
			err = resp.Write(stream)
		}
		_ = resp.Body.Close()
	}
}

// awaitAnswerTurn lets the seed decide whether a program first hears of its own write from the answer or from a watch.
// Otherwise its next reconcile would always find the cache behind.
func (p *Process) awaitAnswerTurn(c *conn, req *http.Request) error {
	if req.Method == http.MethodGet {
		return nil
	}
	return p.group.o.Gate.Wait(c.open, ordering.Operation{Kind: ordering.Delivery, Name: "answer " + req.Method + " " + req.URL.Path})
}

func secure(c *conn) net.Conn {
	return tls.Server(c, &tls.Config{
		Certificates: []tls.Certificate{certificate().parsed}, MinVersion: tls.VersionTLS12, SessionTicketsDisabled: true,
		Rand: authority.NoChance(),
	})
}

// KeyPair returns the certificate of every server under virtual time. It is always the same, and valid at the virtual
// date. Its key is no secret, since nothing outside podsim trusts it.
func KeyPair() proxy.KeyPair { return certificate().pem }

type keyPair struct {
	pem    proxy.KeyPair
	parsed tls.Certificate
}

var certificate = sync.OnceValue(func() keyPair {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: "podsim virtual time"},
		NotBefore: time.Date(1999, 1, 1, 0, 0, 0, 0, time.UTC), NotAfter: time.Date(2200, 1, 1, 0, 0, 0, 0, time.UTC),
		KeyUsage: x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign, BasicConstraintsValid: true, IsCA: true,
		DNSNames: append([]string{"localhost"}, apiHosts[1:]...), IPAddresses: []net.IP{net.ParseIP(APIAddress), net.ParseIP("127.0.0.1")},
	}
	// Neither can fail on these constants.
	signed, _ := x509.CreateCertificate(authority.NoChance(), template, template, key.Public(), key)
	private, _ := x509.MarshalPKCS8PrivateKey(key)
	return keyPair{
		pem: proxy.KeyPair{
			Cert: pem.EncodeToMemory(&pem.Block{Type: cert.CertificateBlockType, Bytes: signed}),
			Key:  pem.EncodeToMemory(&pem.Block{Type: keyutil.PrivateKeyBlockType, Bytes: private}),
		},
		parsed: tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: key},
	}
})
