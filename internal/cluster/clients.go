package cluster

import (
	"net/http"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsim/podsim/sim/trace"
)

// clients makes the harness's own API clients, which are never faulted or parked.
// Each names its actor in every request.
type clients struct {
	host      string
	transport http.RoundTripper

	typedByActor   sync.Map
	dynamicByActor sync.Map
}

func restConfig(host string, transport http.RoundTripper) *rest.Config {
	return &rest.Config{Host: host, Transport: transport, QPS: -1, UserAgent: "podsim", DisableCompression: true}
}

func (c *clients) config(actor string) *rest.Config {
	config := restConfig(c.host, asActor{actor, c.transport})
	config.UserAgent, config.WarningHandlerWithContext = actor, rest.NoWarnings{}
	return config
}

func (c *clients) typed(actor string) kubernetes.Interface {
	return loadOrMake(&c.typedByActor, actor, func() kubernetes.Interface {
		config := c.config(actor)
		config.ContentType = runtime.ContentTypeProtobuf
		return kubernetes.NewForConfigOrDie(config)
	})
}

func (c *clients) dynamic(actor string) dynamic.Interface {
	return loadOrMake(&c.dynamicByActor, actor, func() dynamic.Interface { return dynamic.NewForConfigOrDie(c.config(actor)) })
}

func (c *clients) generic(actor string, scheme *runtime.Scheme, mapper meta.RESTMapper) (client.Client, error) {
	return client.New(c.config(actor), client.Options{Scheme: scheme, Mapper: mapper})
}

func loadOrMake[K comparable, V any](cache *sync.Map, key K, build func() V) V {
	value, ok := cache.Load(key)
	if !ok {
		value, _ = cache.LoadOrStore(key, build())
	}
	return value.(V)
}

type asActor struct {
	actor string
	next  http.RoundTripper
}

func (t asActor) RoundTrip(req *http.Request) (*http.Response, error) {
	named := *req
	named.Header = req.Header.Clone()
	named.Header.Set(trace.ActorHeader, t.actor)
	return t.next.RoundTrip(&named)
}
