package ctrlmanager

import (
	"context"
	"net/http"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/podsim/podsim/internal/cluster/ordering"
)

// resyncPeriod is controller-runtime's default, less the jitter that would break replay.
const resyncPeriod = 10 * time.Hour

// noMetricsServer is the address that turns the metrics server off.
const noMetricsServer = "0"

// Options configure a manager.
type Options struct {
	Config *rest.Config
	Scheme *runtime.Scheme
	// Mapper, if set, spares the manager discovery.
	Mapper meta.RESTMapper
	// Namespaces, if set, are all that the manager's cache sees.
	Namespaces []string
	Logger     logr.Logger
	// Gate is nil on a real clock.
	Gate *ordering.Gate
	Seed uint64
	// UserOptions, if set, gives the Cache and Client options that the controller asks for.
	UserOptions func() manager.Options
	// Setup registers the controllers.
	Setup func(manager.Manager) error
	// ServeWebhooks is given the handler of the manager's webhook server, or nil if the set-up has not asked for that.
	ServeWebhooks func(alive context.Context, handler http.Handler)
	// Ready is called once the caches have synced and the workers wait for work.
	Ready func()
}

// Run builds a manager and runs it until ctx ends.
func Run(ctx context.Context, o Options) error {
	inner, err := manager.New(o.Config, o.managerOptions(ctx))
	if err != nil {
		return err
	}
	mgr := &gatedManager{Manager: withTickingRecorders(inner), alive: ctx, gate: o.Gate}
	if err := o.Setup(mgr); err != nil {
		return err
	}
	if !mgr.wantsWebhooks.Load() {
		o.ServeWebhooks(ctx, nil)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		for _, signal := range append([]<-chan struct{}{inner.Elected()}, mgr.working...) {
			select {
			case <-signal:
			case <-ctx.Done():
				return
			}
		}
		o.Ready()
	}()
	return inner.Start(ctx)
}

func (o Options) managerOptions(alive context.Context) manager.Options {
	options := manager.Options{
		Scheme:        o.Scheme,
		Logger:        o.Logger,
		Metrics:       metricsserver.Options{BindAddress: noMetricsServer},
		WebhookServer: newWebhookServer(alive, o.ServeWebhooks),
		Controller:    config.Controller{SkipNameValidation: new(true)},
		// A manager takes its context's logger for informers from here.
		BaseContext: func() context.Context { return logr.NewContext(context.Background(), o.Logger) },
		NewCache: func(config *rest.Config, options cache.Options) (cache.Cache, error) {
			inner, err := cache.New(config, options)
			return shuffledCache{Cache: stoppableCache{inner, alive}, seed: o.Seed}, err
		},
	}
	if o.UserOptions != nil {
		own := o.UserOptions()
		options.Cache, options.Client = own.Cache, own.Client
	}
	resync := ptr.Deref(options.Cache.SyncPeriod, resyncPeriod)
	options.Cache.NewInformer = func(
		lw toolscache.ListerWatcher, obj runtime.Object, _ time.Duration, indexers toolscache.Indexers,
	) toolscache.SharedIndexInformer {
		return toolscache.NewSharedIndexInformer(lw, obj, resync, indexers)
	}
	if o.Mapper != nil {
		options.MapperProvider = func(*rest.Config, *http.Client) (meta.RESTMapper, error) { return o.Mapper, nil }
	}
	if len(o.Namespaces) > 0 {
		options.Cache.DefaultNamespaces = map[string]cache.Config{}
		for _, namespace := range o.Namespaces {
			options.Cache.DefaultNamespaces[namespace] = cache.Config{}
		}
	}
	return options
}
