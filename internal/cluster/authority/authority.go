package authority

import (
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io"
	"math/big"
	"math/rand/v2"
	"net"
	"sync"
	"time"

	"k8s.io/client-go/util/cert"
)

// An Authority signs a certificate for whichever name is called.
type Authority struct {
	key         ed25519.PrivateKey
	certificate *x509.Certificate
}

var (
	// Virtual is the same in every run. Its key is no secret, since what trusts it can reach nothing but podsim.
	Virtual = sync.OnceValue(func() Authority {
		seed := sha256.Sum256([]byte("podsim pods"))
		return withKey(ed25519.NewKeyFromSeed(seed[:]))
	})
	// Real is for a real clock. Its key never leaves this process.
	Real = sync.OnceValue(func() Authority {
		_, key, _ := ed25519.GenerateKey(nil) // The system's source does not fail.
		return withKey(key)
	})
)

// template is valid at the virtual date, and at the real one.
func template(name string) *x509.Certificate {
	serial := sha256.Sum256([]byte(name))
	return &x509.Certificate{
		SerialNumber: new(big.Int).SetBytes(serial[:16]), Subject: pkix.Name{CommonName: name}, KeyUsage: x509.KeyUsageDigitalSignature,
		NotBefore: time.Date(1999, 1, 1, 0, 0, 0, 0, time.UTC), NotAfter: time.Date(2200, 1, 1, 0, 0, 0, 0, time.UTC),
	}
}

// NoChance leaves the run's own random source undisturbed.
func NoChance() io.Reader { return rand.NewChaCha8([32]byte{}) }

func withKey(key ed25519.PrivateKey) Authority {
	own := template("podsim pods")
	own.KeyUsage, own.BasicConstraintsValid, own.IsCA = x509.KeyUsageCertSign, true, true
	// Neither can fail on these constants.
	signed, _ := x509.CreateCertificate(NoChance(), own, own, key.Public(), key)
	parsed, _ := x509.ParseCertificate(signed)
	return Authority{key, parsed}
}

// Issue returns a server's certificate for a name or an address.
func (a Authority) Issue(host string) (*tls.Certificate, error) {
	leaf := template(host)
	leaf.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
	if ip := net.ParseIP(host); ip != nil {
		leaf.IPAddresses = []net.IP{ip}
	} else {
		leaf.DNSNames = []string{host}
	}
	signed, err := x509.CreateCertificate(NoChance(), leaf, a.certificate, a.key.Public(), a.key)
	if err != nil {
		return nil, err
	}
	leaf, err = x509.ParseCertificate(signed)
	return &tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: a.key, Leaf: leaf}, err
}

// Pool trusts the certificates that it issues.
func (a Authority) Pool() *x509.CertPool {
	pool := x509.NewCertPool()
	pool.AddCert(a.certificate)
	return pool
}

// Bundle is [Authority.Pool] as PEM.
func (a Authority) Bundle() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: cert.CertificateBlockType, Bytes: a.certificate.Raw})
}
