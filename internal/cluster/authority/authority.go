package authority

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"sync"
	"time"

	"k8s.io/client-go/util/cert"
)

var root = sync.OnceValue(func() *tls.Certificate {
	return sign(&x509.Certificate{
		Subject: pkix.Name{CommonName: "podsim"}, KeyUsage: x509.KeyUsageCertSign, BasicConstraintsValid: true, IsCA: true,
	}, nil)
})

// Bundle returns the authority's certificate, as PEM.
func Bundle() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: cert.CertificateBlockType, Bytes: root().Leaf.Raw})
}

// Issue returns a server's certificate for a name or an address, or nil if none can hold that.
func Issue(host string) *tls.Certificate {
	template := &x509.Certificate{KeyUsage: x509.KeyUsageDigitalSignature, DNSNames: []string{host}}
	if address := net.ParseIP(host); address != nil {
		template.DNSNames, template.IPAddresses = nil, []net.IP{address}
	}
	return sign(template, root())
}

// sign makes a certificate that signs itself if issuer is nil. Only a name that is not ASCII fails, and gives nil.
func sign(template *x509.Certificate, issuer *tls.Certificate) *tls.Certificate {
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().AddDate(1, 0, 0)
	public, private, _ := ed25519.GenerateKey(nil) // The system's random source cannot fail.
	if issuer == nil {
		issuer = &tls.Certificate{Leaf: template, PrivateKey: private}
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, issuer.Leaf, public, issuer.PrivateKey)
	if err != nil {
		return nil
	}
	leaf, _ := x509.ParseCertificate(signed) // It has just been encoded.
	return &tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: private, Leaf: leaf}
}
