package app

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-logr/logr"
	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	managerconfig "sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

type managerSettings struct {
	kubeconfig, namespace         string
	metricsAddress, healthAddress string
	leaderElect                   bool
	leaseNamespace                string
	workers                       int
}

func (s *managerSettings) bind(flags *pflag.FlagSet) {
	flags.StringVar(&s.kubeconfig, "kubeconfig", "", "the cluster to work in (default: the one that this pod runs in)")
	flags.StringVar(&s.namespace, "namespace", "", "the only namespace to watch (default: all)")
	flags.StringVar(&s.metricsAddress, "metrics-bind-address", "127.0.0.1:8080", "where to serve /metrics; 0 for nowhere")
	flags.StringVar(&s.healthAddress, "health-probe-bind-address", "127.0.0.1:8081", "where to serve /healthz and /readyz; 0 for nowhere")
	flags.BoolVar(&s.leaderElect, "leader-elect", false, "work only while holding a Lease, so that several replicas can run")
	flags.StringVar(&s.leaseNamespace, "leader-election-namespace", "", "where that Lease is (default: this pod's namespace)")
	flags.IntVar(&s.workers, "workers", 4, "how many objects each controller reconciles at once")
}

// cluster never falls back to a kubeconfig that it was not given.
func (s *managerSettings) cluster() (*rest.Config, error) {
	if s.kubeconfig != "" {
		return clientcmd.BuildConfigFromFlags("", s.kubeconfig)
	}
	config, err := rest.InClusterConfig()
	if errors.Is(err, rest.ErrNotInCluster) {
		return nil, errors.New("this is not a pod, so --kubeconfig is needed")
	}
	return config, err
}

func (s *managerSettings) options(chosen controllers, scheme *runtime.Scheme, logger logr.Logger) manager.Options {
	caching := cache.Options{
		DefaultTransform: cache.TransformStripManagedFields(),
		// Only warnings tell a controller anything, and they are few among a cluster's Events.
		ByObject: map[client.Object]cache.ByObject{&corev1.Event{}: {Field: fields.OneTermEqualSelector("type", corev1.EventTypeWarning)}},
	}
	if s.namespace != "" {
		caching.DefaultNamespaces = map[string]cache.Config{s.namespace: {}}
	}
	return manager.Options{
		Scheme:                        scheme,
		Logger:                        logger,
		Cache:                         caching,
		Controller:                    managerconfig.Controller{MaxConcurrentReconciles: s.workers, SkipNameValidation: new(true)},
		Metrics:                       metricsserver.Options{BindAddress: s.metricsAddress},
		HealthProbeBindAddress:        s.healthAddress,
		LeaderElection:                s.leaderElect,
		LeaderElectionID:              deploymentName(chosen),
		LeaderElectionNamespace:       s.leaseNamespace,
		LeaderElectionReleaseOnCancel: true,
	}
}

// deploymentName differs with the controllers, so that each may be deployed on its own.
func deploymentName(chosen controllers) string {
	return "podsim-" + strings.Join(chosen.names(), "-")
}

func serve(ctx context.Context, chosen controllers, settings managerSettings, logger logr.Logger) error {
	if settings.workers < 1 {
		return errors.New("--workers must be at least 1")
	}
	config, err := settings.cluster()
	if err != nil {
		return err
	}
	config.QPS = -1 // the API server's priority and fairness limits us instead
	log.SetLogger(logger)
	scheme, builder := runtime.NewScheme(), runtime.NewSchemeBuilder(clientscheme.AddToScheme)
	for _, c := range chosen {
		builder.Register(c.addToScheme)
	}
	if err := builder.AddToScheme(scheme); err != nil {
		return err
	}
	mgr, err := manager.New(config, settings.options(chosen, scheme, logger))
	if err != nil {
		return fmt.Errorf("setting up the manager: %w", err)
	}
	for _, c := range chosen {
		if err := c.setUp(mgr); err != nil {
			return fmt.Errorf("setting up %s: %w", c.name, err)
		}
	}
	if err := errors.Join(mgr.AddHealthzCheck("ping", healthz.Ping), mgr.AddReadyzCheck("caches", cachesSynced(mgr))); err != nil {
		return err
	}
	return mgr.Start(klog.NewContext(ctx, logger))
}

func cachesSynced(mgr manager.Manager) healthz.Checker {
	return func(request *http.Request) error {
		if !mgr.GetCache().WaitForCacheSync(request.Context()) {
			return errors.New("the caches are not filled yet")
		}
		return nil
	}
}
