package identity

import (
	"crypto/ed25519"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io"
	"math/big"
	"time"

	"k8s.io/client-go/util/cert"
)

// FrontProxy holds kube-apiserver's flags for requests that it passes on, with the values that kubeadm gives them.
// It publishes them for servers that leave authentication to it.
var FrontProxy = [][2]string{
	{"requestheader-allowed-names", "front-proxy-client"}, {"requestheader-username-headers", "X-Remote-User"},
	{"requestheader-group-headers", "X-Remote-Group"}, {"requestheader-extra-headers-prefix", "X-Remote-Extra-"},
}

// UnusedAuthority returns, as PEM, the certificate of an authority that signs no other: its key is dropped.
// Such servers need one to start, though their clients here bring only tokens.
func UnusedAuthority(random io.Reader) ([]byte, error) {
	seed := make([]byte, ed25519.SeedSize)
	if _, err := io.ReadFull(random, seed); err != nil {
		return nil, err
	}
	key := ed25519.NewKeyFromSeed(seed)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: "podsim clients"},
		NotBefore: time.Date(1999, 1, 1, 0, 0, 0, 0, time.UTC), NotAfter: time.Date(2200, 1, 1, 0, 0, 0, 0, time.UTC),
		KeyUsage: x509.KeyUsageCertSign, BasicConstraintsValid: true, IsCA: true,
	}
	signed, err := x509.CreateCertificate(random, template, template, key.Public(), key)
	return pem.EncodeToMemory(&pem.Block{Type: cert.CertificateBlockType, Bytes: signed}), err
}
