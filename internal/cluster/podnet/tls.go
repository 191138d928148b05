package podnet

import (
	"cmp"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"math/big"
	"math/rand/v2"
	"net"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/cert"
	"k8s.io/utils/ptr"
)

// An authority signs a certificate for whichever name is called.
type authority struct {
	key         ed25519.PrivateKey
	certificate *x509.Certificate
}

var (
	// virtualAuthority is the same in every run. Its key is no secret, since what trusts it can reach nothing but podsim.
	virtualAuthority = sync.OnceValue(func() authority {
		seed := sha256.Sum256([]byte("podsim pods"))
		return newAuthority(ed25519.NewKeyFromSeed(seed[:]))
	})
	realAuthority = sync.OnceValue(func() authority {
		_, key, _ := ed25519.GenerateKey(nil) // The system's source does not fail.
		return newAuthority(key)
	})
)

func (n *Network) authority() authority {
	if n.o.Gate != nil {
		return virtualAuthority()
	}
	return realAuthority()
}

// template is valid at the virtual date, and at the real one.
func template(name string) *x509.Certificate {
	serial := sha256.Sum256([]byte(name))
	return &x509.Certificate{
		SerialNumber: new(big.Int).SetBytes(serial[:16]), Subject: pkix.Name{CommonName: name}, KeyUsage: x509.KeyUsageDigitalSignature,
		NotBefore: time.Date(1999, 1, 1, 0, 0, 0, 0, time.UTC), NotAfter: time.Date(2200, 1, 1, 0, 0, 0, 0, time.UTC),
	}
}

// noChance leaves the run's own random source undisturbed.
func noChance() io.Reader { return rand.NewChaCha8([32]byte{}) }

func newAuthority(key ed25519.PrivateKey) authority {
	own := template("podsim pods")
	own.KeyUsage, own.BasicConstraintsValid, own.IsCA = x509.KeyUsageCertSign, true, true
	// Neither can fail on these constants.
	signed, _ := x509.CreateCertificate(noChance(), own, own, key.Public(), key)
	parsed, _ := x509.ParseCertificate(signed)
	return authority{key, parsed}
}

func (a authority) issue(host string) (*tls.Certificate, error) {
	leaf := template(host)
	leaf.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
	if ip := net.ParseIP(host); ip != nil {
		leaf.IPAddresses = []net.IP{ip}
	} else {
		leaf.DNSNames = []string{host}
	}
	signed, err := x509.CreateCertificate(noChance(), leaf, a.certificate, a.key.Public(), a.key)
	return &tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: a.key}, err
}

// Roots trust the certificates that podsim makes for pods and outside hosts.
func (n *Network) Roots() *x509.CertPool {
	pool := x509.NewCertPool()
	pool.AddCert(n.authority().certificate)
	return pool
}

// RootsPEM is [Network.Roots] for a file.
func (n *Network) RootsPEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: cert.CertificateBlockType, Bytes: n.authority().certificate.Raw})
}

func (n *Network) tlsConfig(c callee) *tls.Config {
	return &tls.Config{
		MinVersion: tls.VersionTLS12, SessionTicketsDisabled: true, Rand: noChance(),
		GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
			host := cmp.Or(hello.ServerName, c.host)
			if own := n.mountedCertificate(c.pod, host); own != nil {
				return own, nil
			}
			return n.authority().issue(host)
		},
	}
}

// mountedCertificate returns a server's certificate from the Secrets that a pod mounts, one for host if there is one, or else nil.
// A controller that gives its pods certificates trusts no others.
func (n *Network) mountedCertificate(pod *corev1.Pod, host string) (found *tls.Certificate) {
	for _, secret := range n.mountedSecrets(pod) {
		pair, err := tls.X509KeyPair(secret.Data[corev1.TLSCertKey], secret.Data[corev1.TLSPrivateKeyKey])
		if err != nil || len(pair.Leaf.ExtKeyUsage) > 0 && !slices.Contains(pair.Leaf.ExtKeyUsage, x509.ExtKeyUsageServerAuth) {
			continue
		}
		if key, ok := pair.PrivateKey.(*ecdsa.PrivateKey); ok && n.o.Gate != nil {
			pair.PrivateKey = longestSignature{key}
		}
		if pair.Leaf.VerifyHostname(host) == nil {
			return &pair
		}
		found = cmp.Or(found, &pair)
	}
	return found
}

func (n *Network) mountedSecrets(pod *corev1.Pod) (secrets []*corev1.Secret) {
	if pod == nil {
		return nil
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	add := func(name string) {
		if secret := n.secrets[types.NamespacedName{Namespace: pod.Namespace, Name: name}]; secret != nil {
			secrets = append(secrets, secret)
		}
	}
	for _, volume := range pod.Spec.Volumes {
		if volume.Secret != nil {
			add(volume.Secret.SecretName)
		}
		for _, source := range ptr.Deref(volume.Projected, corev1.ProjectedVolumeSource{}).Sources {
			if source.Secret != nil {
				add(source.Secret.Name)
			}
		}
	}
	return secrets
}

// longestSignature makes ECDSA signatures of one length. They are random, and what a program allocates for them must replay.
type longestSignature struct{ *ecdsa.PrivateKey }

func (k longestSignature) Sign(random io.Reader, digest []byte, options crypto.SignerOpts) (longest []byte, err error) {
	const tries = 48 // One in four has the greatest length.
	for range tries {
		signature, err := k.PrivateKey.Sign(random, digest, options)
		if err != nil {
			return nil, err
		}
		if len(signature) > len(longest) {
			longest = signature
		}
	}
	return longest, nil
}

func (c *connection) handshake() (net.Conn, bool) {
	secured := tls.Server(c.pipe, c.tlsConfig(c.callee))
	err := secured.HandshakeContext(c.life)
	// The caller's alert is all that shows of a certificate which it does not trust.
	if alert, ok := errors.AsType[*net.OpError](err); ok && alert.Op == "remote error" {
		c.turnAway(func() {
			const text = "the controller did not accept the certificate of %s on port %d: %v"
			c.note(fmt.Sprintf(text, c.callee.role(), c.callee.port, alert.Err))
		})
	}
	return secured, err == nil
}
