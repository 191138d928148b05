package podnet

import (
	"cmp"
	"crypto"
	"crypto/ecdsa"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/cluster/authority"
)

func (n *Network) authority() authority.Authority {
	if n.o.Gate != nil {
		return authority.Virtual()
	}
	return authority.Real()
}

// Roots trust the certificates that podsim makes for pods and outside hosts.
func (n *Network) Roots() *x509.CertPool { return n.authority().Pool() }

// RootsPEM is [Network.Roots] for a file.
func (n *Network) RootsPEM() []byte { return n.authority().Bundle() }

func (n *Network) tlsConfig(c callee) *tls.Config {
	return &tls.Config{
		MinVersion: tls.VersionTLS12, SessionTicketsDisabled: true, Rand: authority.NoChance(),
		GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
			host := cmp.Or(hello.ServerName, c.host)
			if own := n.mountedCertificate(c.pod, host); own != nil {
				return own, nil
			}
			return n.authority().Issue(host)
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
