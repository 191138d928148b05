package changes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/podsim/podsim/internal/upstream"
	"github.com/podsim/podsim/sim/trace"
)

// recheckInterval is how often changes that wait for earlier ones are looked at again.
const recheckInterval = 50 * time.Millisecond

// An identity is a resource, a namespace and a name. Several objects may have it, one after another.
type identity struct {
	resource schema.GroupResource
	types.NamespacedName
}

// A Stored object is one that exists.
type Stored struct {
	*trace.Object
	Resource schema.GroupVersionResource
	// Ours says that it was created through [Watcher.Attribute].
	Ours bool

	lastActor    string
	firstVersion uint64
}

// A Watcher follows every kind that one API server can watch, including those defined later.
type Watcher struct {
	ctx     context.Context
	stop    context.CancelFunc
	client  dynamic.Interface
	running sync.WaitGroup
	wakeUp  chan struct{} // has a value when the sequencer has something to look at

	mu          sync.Mutex
	resources   map[schema.GroupResource]*resourceWatch
	objects     map[identity]Stored
	subscribers map[*func(trace.Change)]bool
	progress    chan struct{} // closed and replaced when objects or resources change
	writeLog    writeLog
	queue
}

// Start lists everything, and follows it until Stop. ctx bounds only the start.
func Start(ctx context.Context, config *rest.Config) (*Watcher, error) {
	config = rest.CopyConfig(config)
	config.QPS, config.Timeout, config.WarningHandlerWithContext = -1, 0, rest.NoWarnings{}
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	resources, err := watchable(config)
	if err != nil {
		return nil, fmt.Errorf("discovering the API of %s: %w", config.Host, err)
	}
	return start(ctx, client, resources)
}

func start(ctx context.Context, client dynamic.Interface, resources []schema.GroupVersionResource) (*Watcher, error) {
	c := &Watcher{
		client: client, wakeUp: make(chan struct{}, 1), progress: make(chan struct{}),
		resources: map[schema.GroupResource]*resourceWatch{}, objects: map[identity]Stored{}, subscribers: map[*func(trace.Change)]bool{},
	}
	c.ctx, c.stop = context.WithCancel(context.WithoutCancel(ctx))
	var watches []*resourceWatch
	lists, listing := errgroup.WithContext(ctx)
	for _, resource := range resources {
		s := c.newResourceWatch(resource)
		watches = append(watches, s)
		lists.Go(func() error { return s.list(listing) })
	}
	if err := lists.Wait(); err != nil {
		c.stop()
		return nil, err
	}
	for _, s := range watches {
		c.last = max(c.last, upstream.Revision(s.version))
	}
	if c.last == 0 {
		c.stop()
		return nil, errors.New("this API server's resourceVersions are not numbers, so podsim cannot put its changes in order")
	}
	for _, s := range watches {
		c.running.Go(s.follow)
	}
	c.release()
	c.running.Go(c.sequence)
	return c, nil
}

func watchable(config *rest.Config) ([]schema.GroupVersionResource, error) {
	client, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	lists, err := client.ServerPreferredResources()
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) { // An extension that is down stores nothing here.
		return nil, err
	}
	lists = discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "watch"}}, lists)
	resources, err := discovery.GroupVersionResources(lists)
	maps.DeleteFunc(resources, func(r schema.GroupVersionResource, _ struct{}) bool { return r.Group == eventsGroup })
	return slices.Collect(maps.Keys(resources)), err
}

// eventsGroup serves the core group's Events a second time.
const eventsGroup = "events.k8s.io"

// Stop ends the watches.
func (c *Watcher) Stop() {
	c.stop()
	c.running.Wait()
}

// Subscribe calls receive with each object that exists, as added, and then with each change, until cancel is called.
// A [trace.Gap] and a [trace.Resynced] enclose any stretch in which versions were missed. receive must not block.
func (c *Watcher) Subscribe(receive func(trace.Change)) (cancel func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.inGap {
		receive(trace.Change{Type: trace.Gap})
	}
	for _, s := range c.stored() {
		receive(trace.Change{Type: trace.Added, Actor: s.lastActor, Object: s.Object})
	}
	c.subscribers[&receive] = true
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.subscribers, &receive)
	}
}

// Objects returns what exists, oldest first, and a channel that is closed when that has changed.
func (c *Watcher) Objects() ([]Stored, <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.stored(), c.progress
}

// Find returns the latest version of an object that exists, or nil.
func (c *Watcher) Find(resource schema.GroupResource, key types.NamespacedName) *trace.Object {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.objects[identity{resource, key}].Object
}

func (c *Watcher) stored() []Stored {
	return slices.SortedFunc(maps.Values(c.objects), func(a, b Stored) int { return cmp.Compare(a.firstVersion, b.firstVersion) })
}

// AwaitResource waits until a resource is being followed.
func (c *Watcher) AwaitResource(ctx context.Context, resource schema.GroupResource) error {
	return c.await(ctx, func() bool { return c.resources[resource] != nil && c.resources[resource].listed })
}

// AwaitWrites waits until the writes that were made through [Watcher.Attribute] have been reported.
func (c *Watcher) AwaitWrites(ctx context.Context) error {
	c.mu.Lock()
	latest := c.writeLog.latest
	c.mu.Unlock()
	return c.await(ctx, func() bool { return c.last >= latest })
}

func (c *Watcher) await(ctx context.Context, done func() bool) error {
	for {
		c.mu.Lock()
		ok, progress := done(), c.progress
		c.mu.Unlock()
		if ok {
			return nil
		}
		select {
		case <-progress:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Attribute returns a transport to the watcher's server whose writes are reported under their [clients.ActorHeader].
// Any other write is put down to its field manager.
func (c *Watcher) Attribute(next http.RoundTripper) http.RoundTripper { return attributing{c, next} }

func (c *Watcher) wake() {
	select {
	case c.wakeUp <- struct{}{}:
	default:
	}
}

func (c *Watcher) progressed() {
	close(c.progress)
	c.progress = make(chan struct{})
}

func (c *Watcher) sequence() {
	for {
		var recheck <-chan time.Time
		if c.release() {
			recheck = time.After(recheckInterval)
		}
		select {
		case <-c.wakeUp:
		case <-recheck:
		case <-c.ctx.Done():
			return
		}
	}
}
