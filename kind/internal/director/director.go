package director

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
)

// Label is on the namespaces whose pods a Director casts. Its value names the Director.
const Label = "podsim.test/director"

// Nodes is what a Director needs done on the cluster's nodes.
type Nodes interface {
	// Provide puts an image on every node.
	Provide(ctx context.Context, name string, archive func() []byte) error
	// Squeeze gives a running container a small memory limit.
	Squeeze(ctx context.Context, pod *corev1.Pod, container string) error
	// AwaitOOM waits until the runtime has learnt of an OOM kill in a running container.
	AwaitOOM(ctx context.Context, pod *corev1.Pod, container string) error
}

// Config is what a Director works with.
type Config struct {
	Client kubernetes.Interface
	// IP is an address of this host that nodes and pods reach.
	IP    string
	Actor []byte
	Nodes Nodes
	// IsReal reports whether an image is the user's own, to be run as it is unless scripted.
	IsReal func(image string) bool
}

// Director serves any number of stages.
type Director struct {
	Config
	name     string
	host     string
	images   *registry.Images
	registry *registry.Registry
	servers  []*http.Server

	mu     sync.Mutex
	stages map[string]*Stage
}

// Start begins to serve, and registers the webhook.
func Start(ctx context.Context, config Config) (*Director, error) {
	d := &Director{Config: config, name: "podsim-" + rand.String(8), stages: map[string]*Stage{}}
	d.images = registry.NewImages(config.Actor)
	err := d.serveNodes(ctx)
	if err == nil {
		err = d.serveWebhook(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, d.stopServers())
	}
	return d, nil
}

// RegistryHost is where nodes find the registry, which speaks plain HTTP.
func (d *Director) RegistryHost() string { return d.host }

// Stop removes the webhook and stops serving.
func (d *Director) Stop(ctx context.Context) error {
	err := d.Client.AdmissionregistrationV1().MutatingWebhookConfigurations().Delete(ctx, d.name, metav1.DeleteOptions{})
	return errors.Join(err, d.stopServers())
}

func (d *Director) stopServers() error {
	var errs []error
	for _, server := range d.servers {
		errs = append(errs, server.Close())
	}
	return errors.Join(errs...)
}

func (d *Director) listen(ctx context.Context) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(d.IP, "0"))
	if err != nil {
		return nil, fmt.Errorf("listening on kind's network, which takes a Docker engine on this very host: %w", err)
	}
	return listener, nil
}

func (d *Director) serve(listener net.Listener, handler http.Handler) {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	d.servers = append(d.servers, server)
	go server.Serve(listener) //nolint:errcheck // It returns when the server is closed.
}

func (d *Director) serveNodes(ctx context.Context) error {
	listener, err := d.listen(ctx)
	if err != nil {
		return err
	}
	d.host = listener.Addr().String()
	d.registry = registry.New(d.host, d.images)
	mux := http.NewServeMux()
	mux.Handle("GET /v2/", d.registry)
	mux.Handle("GET /actor/{namespace}/{pod}/{container}", d.forActor((*Stage).servePart))
	mux.Handle("POST /actor/{namespace}/{pod}/{container}/{report}", d.forActor((*Stage).serveReport))
	d.serve(listener, mux)
	return nil
}

func (d *Director) actorURL(pod *corev1.Pod, container string) string {
	return "http://" + d.host + "/actor/" + pod.Namespace + "/" + pod.Name + "/" + container
}

// forActor finds the pod that a request comes from. It reads it live, since an image may just have been swapped.
func (d *Director) forActor(serve func(*Stage, http.ResponseWriter, *http.Request, *corev1.Pod) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		stage := d.stage(r.PathValue("namespace"))
		if stage == nil {
			http.NotFound(w, r)
			return
		}
		pod, err := stage.pods.Get(r.Context(), r.PathValue("pod"), metav1.GetOptions{})
		if err == nil {
			err = serve(stage, w, r, pod)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	}
}

func (d *Director) stage(namespace string) *Stage {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.stages[namespace]
}

func (d *Director) serveWebhook(ctx context.Context) error {
	certificate, key, err := cert.GenerateSelfSignedCertKey(d.IP, nil, nil)
	if err != nil {
		return err
	}
	pair, err := tls.X509KeyPair(certificate, key)
	if err != nil {
		return err
	}
	// logr.Discard would count as no logger, and bring in controller-runtime's global one.
	webhook, err := admission.StandaloneWebhook(&admission.Webhook{Handler: admission.HandlerFunc(d.admit)},
		admission.StandaloneOptions{Logger: logr.New(ctrllog.NullLogSink{})})
	if err != nil {
		return err
	}
	listener, err := d.listen(ctx)
	if err != nil {
		return err
	}
	d.serve(tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS13}), webhook)

	_, err = d.Client.AdmissionregistrationV1().MutatingWebhookConfigurations().Create(ctx, &admissionv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: d.name},
		Webhooks: []admissionv1.MutatingWebhook{{
			Name:              "actor.podsim.test",
			ClientConfig:      admissionv1.WebhookClientConfig{URL: new("https://" + listener.Addr().String()), CABundle: certificate},
			NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{Label: d.name}},
			Rules: []admissionv1.RuleWithOperations{{
				Operations: []admissionv1.OperationType{admissionv1.Create, admissionv1.Update},
				Rule:       admissionv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"pods"}},
			}},
			// So that a podsim that was killed blocks nobody's clean-up.
			MatchConditions:         []admissionv1.MatchCondition{{Name: "spec-changes", Expression: "oldObject == null || object.spec != oldObject.spec"}},
			SideEffects:             new(admissionv1.SideEffectClassNoneOnDryRun),
			AdmissionReviewVersions: []string{"v1"},
			TimeoutSeconds:          new(int32(30)),
		}},
	}, metav1.CreateOptions{})
	return err
}
