package operator

import (
	"context"
	"errors"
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
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/podsim/podsim/internal/cluster/turns"
)

// resyncPeriod is controller-runtime's default, less the jitter that would break replay.
const resyncPeriod = 10 * time.Hour

var errWebhooks = errors.New("a controller in podsim's process cannot serve webhooks: " +
	"leave them out of its set-up, or run it as a process from a Target file")

// Options configure one life of a manager.
type Options struct {
	Config *rest.Config
	Scheme *runtime.Scheme
	// Mapper, if set, spares the manager discovery.
	Mapper meta.RESTMapper
	// Namespaces, if set, are all that the manager's cache sees.
	Namespaces []string
	Logger     logr.Logger
	// Gate is nil on a real clock.
	Gate *turns.Gate
	Seed uint64
	// Own, if set, gives the Cache and Client options that the controller asks for.
	Own func() manager.Options
	// Setup registers the controllers.
	Setup func(manager.Manager) error
	// Ready is called once the caches have synced and the workers wait for work.
	Ready func()
}

// Run builds a manager and runs it until ctx ends.
func Run(ctx context.Context, o Options) error {
	inner, err := manager.New(o.Config, o.managerOptions(ctx))
	if err != nil {
		return err
	}
	mgr := &gatedManager{Manager: withTickingRecorders(inner), life: ctx, gate: o.Gate}
	if err := o.Setup(mgr); err != nil {
		return err
	}
	if mgr.wantsWebhooks {
		return errWebhooks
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

func (o Options) managerOptions(life context.Context) manager.Options {
	options := manager.Options{
		Scheme:     o.Scheme,
		Logger:     o.Logger,
		Metrics:    metricsserver.Options{BindAddress: "0"},
		Controller: config.Controller{SkipNameValidation: new(true)},
		// A manager takes its context's logger for informers from here.
		BaseContext: func() context.Context { return logr.NewContext(context.Background(), o.Logger) },
		NewCache: func(config *rest.Config, options cache.Options) (cache.Cache, error) {
			inner, err := cache.New(config, options)
			return shuffledCache{Cache: mortalCache{inner, life}, seed: o.Seed}, err
		},
	}
	if o.Own != nil {
		own := o.Own()
		options.Cache, options.Client = own.Cache, own.Client
	}
	resync := ptr.Deref(options.Cache.SyncPeriod, resyncPeriod)
	options.Cache.NewInformer = func(lw toolscache.ListerWatcher, obj runtime.Object, _ time.Duration, indexers toolscache.Indexers) toolscache.SharedIndexInformer {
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

// gatedManager is what the user's set-up sees.
type gatedManager struct {
	manager.Manager
	life context.Context
	gate *turns.Gate

	working       []<-chan struct{} // one for each controller added during set-up
	wantsWebhooks bool
}

// Add puts a gate round the queue of each controller that is added.
func (m *gatedManager) Add(r manager.Runnable) error {
	r, working := order(m.life, r, m.gate)
	select {
	case <-m.Elected(): // added at run time, after anybody has waited for it
	default:
		if working != nil {
			m.working = append(m.working, working)
		}
	}
	return m.Manager.Add(r)
}

// GetWebhookServer returns a server that is never started: the real one listens on every interface.
func (m *gatedManager) GetWebhookServer() webhook.Server {
	m.wantsWebhooks = true
	return webhook.NewServer(webhook.Options{})
}
