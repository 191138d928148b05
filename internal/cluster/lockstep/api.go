package lockstep

import (
	"bufio"
	"crypto/ed25519"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"math/big"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"

	"github.com/podsim/podsim/internal/cluster/proxy"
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
		var resp *http.Response
		if resp, err = p.command.API.RoundTrip(req.WithContext(c.open)); err != nil {
			return
		}
		if resp.ProtoMajor, resp.ProtoMinor = 1, 1; resp.ContentLength < 0 {
			resp.TransferEncoding = []string{"chunked"}
		}
		err = resp.Write(stream)
		_ = resp.Body.Close() // Write leaves it open if it fails early.
	}
}

func secure(c *conn) net.Conn {
	return tls.Server(c, &tls.Config{
		Certificates: []tls.Certificate{certificate().parsed}, MinVersion: tls.VersionTLS12, SessionTicketsDisabled: true,
		Rand: rand.NewChaCha8([32]byte{}), // which leaves the run's own source undisturbed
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
	signed, _ := x509.CreateCertificate(rand.NewChaCha8([32]byte{}), template, template, key.Public(), key)
	private, _ := x509.MarshalPKCS8PrivateKey(key)
	return keyPair{
		pem: proxy.KeyPair{
			Cert: pem.EncodeToMemory(&pem.Block{Type: cert.CertificateBlockType, Bytes: signed}),
			Key:  pem.EncodeToMemory(&pem.Block{Type: keyutil.PrivateKeyBlockType, Bytes: private}),
		},
		parsed: tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: key},
	}
})
