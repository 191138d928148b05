package scriptserver

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/go-logr/logr"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/util/cert"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/podsim/podsim/kind/internal/registry"
	"github.com/podsim/podsim/kind/internal/stub/protocol"
)

const (
	// namespaceLabel is on the namespaces whose pods a Server scripts. Its value names the Server.
	namespaceLabel   = "podsim.test/script-server"
	nameSuffixLength = 8
	// webhookTimeoutSeconds is the most that Kubernetes allows. Admission may have to import an image.
	webhookTimeoutSeconds = 30
)

// Nodes is what a Server needs done on the cluster's nodes.
type Nodes interface {
	// Provide puts an image on every node.
	Provide(ctx context.Context, name string, archive func() []byte) error
	// LimitMemory gives a running container a small memory limit.
	LimitMemory(ctx context.Context, pod *corev1.Pod, container string) error
	// AwaitOOM waits until the runtime has learnt of an OOM kill in a running container.
	AwaitOOM(ctx context.Context, pod *corev1.Pod, container string) error
}

// Config is what a Server works with.
type Config struct {
	Client kubernetes.Interface
	// IP is an address of this host that nodes and pods reach.
	IP    string
	Stub  []byte
	Nodes Nodes
	// IsReal reports whether an image is the user's own, to be run as it is unless scripted.
	IsReal func(image string) bool
}

// Server serves any number of namespaces.
type Server struct {
	Config
	name     string
	host     string
	images   *registry.Images
	registry *registry.Registry
	servers  []*http.Server

	mu         sync.Mutex
	namespaces map[string]*Namespace
}

// Start begins to serve, and registers the webhook.
func Start(ctx context.Context, config Config) (*Server, error) {
	s := &Server{Config: config, name: "podsim-" + rand.String(nameSuffixLength), namespaces: map[string]*Namespace{}}
	s.images = registry.NewImages(config.Stub)
	err := s.serveNodes(ctx)
	if err == nil {
		err = s.serveWebhook(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.stopServers())
	}
	return s, nil
}

// RegistryHost is where nodes find the registry, which speaks plain HTTP.
func (s *Server) RegistryHost() string { return s.host }

// Stop removes the webhook and stops serving.
func (s *Server) Stop(ctx context.Context) error {
	err := s.Client.AdmissionregistrationV1().MutatingWebhookConfigurations().Delete(ctx, s.name, metav1.DeleteOptions{})
	return errors.Join(err, s.stopServers())
}

func (s *Server) stopServers() error {
	var errs []error
	for _, server := range s.servers {
		errs = append(errs, server.Close())
	}
	return errors.Join(errs...)
}

func (s *Server) listen(ctx context.Context) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(s.IP, "0"))
	if err != nil {
		return nil, fmt.Errorf("listening on kind's network, which takes a Docker engine on this very host: %w", err)
	}
	return listener, nil
}

// listenTLS makes a certificate that nobody trusts yet.
func (s *Server) listenTLS(ctx context.Context) (_ net.Listener, certificate []byte, _ error) {
	certificate, key, err := cert.GenerateSelfSignedCertKey(s.IP, nil, nil)
	if err != nil {
		return nil, nil, err
	}
	pair, err := tls.X509KeyPair(certificate, key)
	if err != nil {
		return nil, nil, err
	}
	listener, err := s.listen(ctx)
	if err != nil {
		return nil, nil, err
	}
	return tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS13}), certificate, nil
}

func (s *Server) serve(listener net.Listener, handler http.Handler) {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	s.servers = append(s.servers, server)
	go server.Serve(listener) //nolint:errcheck // It returns when the server is closed.
}

func (s *Server) serveNodes(ctx context.Context) error {
	listener, err := s.listen(ctx)
	if err != nil {
		return err
	}
	s.host = listener.Addr().String()
	untrusted, _, err := s.listenTLS(ctx)
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	s.serve(untrusted, http.NotFoundHandler())
	s.registry = registry.New(s.host, untrusted.Addr().String(), s.images)
	mux := http.NewServeMux()
	mux.Handle("GET /v2/", s.registry)
	mux.Handle("GET /stub/{namespace}/{pod}/{container}", s.forStub((*Namespace).serveScript))
	mux.Handle("POST /stub/{namespace}/{pod}/{container}/{request}", s.forStub((*Namespace).serveRequest))
	mux.Handle("POST /stub/{namespace}/{pod}/{container}/"+protocol.Exec, s.forStub((*Namespace).serveExec))
	mux.Handle("POST /stub/{namespace}/{pod}/{container}/"+protocol.Connect, s.forStub((*Namespace).serveConnection))
	mux.HandleFunc("POST "+protocol.SetupPath+"/{namespace}/{pod}/sandbox", s.serveSetup)
	mux.HandleFunc("POST "+protocol.SetupPath+"/{namespace}/{pod}/volumes/{volume}", s.serveSetup)
	s.serve(listener, mux)
	return nil
}

func (s *Server) stubURL(pod *corev1.Pod, container string) string {
	return "http://" + s.host + "/stub/" + pod.Namespace + "/" + pod.Name + "/" + container
}

// forStub finds the pod that a request comes from. It reads it live, since an image may just have been swapped.
func (s *Server) forStub(serve func(*Namespace, http.ResponseWriter, *http.Request, *corev1.Pod) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		namespace := s.namespace(r.PathValue("namespace"))
		if namespace == nil {
			http.NotFound(w, r)
			return
		}
		pod, err := namespace.client.Get(r.Context(), r.PathValue("pod"), metav1.GetOptions{})
		if err == nil {
			err = serve(namespace, w, r, pod)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	}
}

func (s *Server) namespace(name string) *Namespace {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.namespaces[name]
}

func (s *Server) serveWebhook(ctx context.Context) error {
	// logr.Discard would count as no logger, and bring in controller-runtime's global one.
	webhook, err := admission.StandaloneWebhook(&admission.Webhook{Handler: admission.HandlerFunc(s.admit)},
		admission.StandaloneOptions{Logger: logr.New(ctrllog.NullLogSink{})})
	if err != nil {
		return err
	}
	listener, certificate, err := s.listenTLS(ctx)
	if err != nil {
		return err
	}
	s.serve(listener, webhook)

	_, err = s.Client.AdmissionregistrationV1().MutatingWebhookConfigurations().Create(ctx, &admissionv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: s.name},
		Webhooks: []admissionv1.MutatingWebhook{{
			Name:              "stub.podsim.test",
			ClientConfig:      admissionv1.WebhookClientConfig{URL: new("https://" + listener.Addr().String()), CABundle: certificate},
			NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{namespaceLabel: s.name}},
			Rules: []admissionv1.RuleWithOperations{{
				Operations: []admissionv1.OperationType{admissionv1.Create, admissionv1.Update},
				Rule: admissionv1.Rule{
					APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"pods", "pods/" + ephemeralContainers},
				},
			}, {
				Operations: []admissionv1.OperationType{admissionv1.Connect},
				Rule:       admissionv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"pods/exec"}},
			}},
			// Other updates skip the webhook, so that finalizers can be removed after podsim was killed.
			MatchConditions: []admissionv1.MatchCondition{
				{Name: "spec-changes", Expression: "oldObject == null || object.spec != oldObject.spec"},
			},
			SideEffects:             new(admissionv1.SideEffectClassNoneOnDryRun),
			AdmissionReviewVersions: []string{"v1"},
			TimeoutSeconds:          new(int32(webhookTimeoutSeconds)),
		}},
	}, metav1.CreateOptions{})
	return err
}
