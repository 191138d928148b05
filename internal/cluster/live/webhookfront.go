package live

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"slices"
	"time"

	reviewv1 "k8s.io/api/admission/v1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/podsim/podsim/internal/cluster/authority"
	"github.com/podsim/podsim/internal/cluster/changes"
	"github.com/podsim/podsim/internal/cluster/conns"
	"github.com/podsim/podsim/internal/cluster/controlplane"
	"github.com/podsim/podsim/internal/cluster/journal"
	"github.com/podsim/podsim/internal/cluster/webhookservers"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/webhooks"
)

// A webhookFront stands where the controller's pod would, for the API server's connections.
type webhookFront struct {
	servers *webhookservers.Servers
	watcher *changes.Watcher
	journal *journal.Journal
}

// route returns how to connect to an address at which the controller answers, and nil for any other.
func (f webhookFront) route(address string) controlplane.Connect {
	objects, _ := f.watcher.Objects()
	callee, bundles := calleeAt(address, objects)
	if len(bundles) == 0 || f.servers.Check(callee) != nil {
		return nil
	}
	return func(ctx context.Context) (net.Conn, error) {
		if pair := trustedPair(callee.ServerName(), bundles, objects); pair != nil {
			return f.terminate(callee, pair), nil
		}
		return f.servers.Dial(ctx, callee) // The process has a certificate that only it knows.
	}
}

// calleeAt returns the server at an address, and the caBundle of each webhook that calls it.
func calleeAt(address string, objects []changes.Stored) (callee webhooks.Callee, bundles [][]byte) {
	host, _, _ := net.SplitHostPort(address) // With no host, nothing matches.
	callee = webhooks.Callee{Host: host}
	for _, o := range objects {
		if service, ok := o.Value().(*corev1.Service); ok && service.Spec.ClusterIP == host {
			callee = webhooks.Callee{Namespace: service.Namespace, Service: service.Name}
		}
	}
	for _, o := range objects {
		if o.Resource.Group != admissionv1.GroupName && o.Resource != definitions {
			continue
		}
		for _, config := range webhooks.ClientConfigs(&unstructured.Unstructured{Object: o.Fields()}) {
			if config.Callee() == callee {
				encoded, _ := config["caBundle"].(string)
				bundle, _ := base64.StdEncoding.DecodeString(encoded) // The API server has checked it.
				bundles = append(bundles, bundle)
			}
		}
	}
	return callee, bundles
}

// trustedPair returns the certificate for a name that most bundles trust, if any do: that of a Secret, which a pod would
// have mounted, or podsim's own. So a program may put a certificate in a Secret, and its authority in the bundles.
func trustedPair(name string, bundles [][]byte, objects []changes.Stored) (best *tls.Certificate) {
	var pairs []*tls.Certificate
	if own, err := authority.Real().Issue(name); err == nil {
		pairs = append(pairs, own)
	}
	for _, o := range objects {
		if secret, ok := o.Value().(*corev1.Secret); ok {
			if pair, err := tls.X509KeyPair(secret.Data[corev1.TLSCertKey], secret.Data[corev1.TLSPrivateKeyKey]); err == nil {
				pairs = append(pairs, &pair)
			}
		}
	}
	most := 0
	for _, pair := range pairs {
		trusting := slices.DeleteFunc(slices.Clone(bundles), func(bundle []byte) bool { return !trusts(bundle, pair, name) })
		if len(trusting) > most {
			best, most = pair, len(trusting)
		}
	}
	return best
}

func trusts(bundle []byte, pair *tls.Certificate, name string) bool {
	if len(bundle) == 0 { // The API server then takes the system's authorities, among which is podsim's.
		bundle = authority.Real().Bundle()
	}
	options := x509.VerifyOptions{DNSName: name, Roots: x509.NewCertPool(), Intermediates: x509.NewCertPool()}
	options.Roots.AppendCertsFromPEM(bundle)
	for _, encoded := range pair.Certificate[1:] {
		if intermediate, err := x509.ParseCertificate(encoded); err == nil {
			options.Intermediates.AddCert(intermediate)
		}
	}
	_, err := pair.Leaf.Verify(options)
	return err == nil
}

// terminate returns a connection on which podsim ends TLS, and hands each request to the controller. A failure there breaks it.
func (f webhookFront) terminate(callee webhooks.Callee, pair *tls.Certificate) net.Conn {
	near, far := net.Pipe()
	quiet := log.New(io.Discard, "", 0)
	server := &http.Server{ErrorLog: quiet, ReadHeaderTimeout: time.Minute, Handler: &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = "https", callee.ServerName() },
		Transport: toCallee{f, callee}, ErrorLog: quiet,
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	}}
	secured := tls.Server(far, &tls.Config{Certificates: []tls.Certificate{*pair}, MinVersion: tls.VersionTLS12})
	conns.Serve(server, secured)
	return near
}

type toCallee struct {
	webhookFront
	callee webhooks.Callee
}

// RoundTrip skips the run if a webhook changes an exec or the like. A fake node would serve it as the controller has sent it.
func (t toCallee) RoundTrip(req *http.Request) (*http.Response, error) {
	asked, err := peekReview(&req.Body)
	if err != nil {
		return nil, err
	}
	resp, err := t.servers.RoundTrip(t.callee, req)
	if err != nil || asked.Request == nil || asked.Request.Operation != reviewv1.Connect {
		return resp, err
	}
	answered, err := peekReview(&resp.Body)
	if err != nil {
		return nil, err
	}
	var operations []json.RawMessage
	if r := answered.Response; r != nil && r.Allowed && json.Unmarshal(r.Patch, &operations) == nil && len(operations) > 0 {
		t.journal.Fail(runspec.Unsupported("a webhook changes the options of %s/%s, which fake nodes would not follow",
			asked.Request.Resource.Resource, asked.Request.SubResource))
	}
	return resp, nil
}

// peekReview leaves a body to be read again.
func peekReview(body *io.ReadCloser) (review reviewv1.AdmissionReview, err error) {
	if *body == nil {
		return review, nil
	}
	text, err := io.ReadAll(*body)
	_ = (*body).Close()
	*body = io.NopCloser(bytes.NewReader(text))
	_ = json.Unmarshal(text, &review) // Anything else is for the API server or the webhook to judge.
	return review, err
}
