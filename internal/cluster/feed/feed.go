package feed

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/podsim/podsim/sim/trace"
)

// An identity is a name that one object after another may have.
type identity struct {
	resource schema.GroupResource
	types.NamespacedName
}

// A Stored object is one that exists.
type Stored struct {
	*trace.Object
	Resource schema.GroupVersionResource
	// Ours says that it was created through [Feed.Attribute].
	Ours bool

	lastActor string
	born      uint64
}

// A Feed follows every kind that one API server can watch, including those defined later.
type Feed struct {
	ctx     context.Context
	stop    context.CancelFunc
	client  dynamic.Interface
	running sync.WaitGroup
	news    chan struct{} // has a value when the sequencer has something to look at

	mu          sync.Mutex
	streams     map[schema.GroupResource]*stream
	objects     map[identity]Stored
	subscribers map[*func(trace.Change)]bool
	progress    chan struct{} // closed and replaced when objects or streams change
	ledger      ledger
	queue
}

// Start lists everything, and follows it until Stop. ctx bounds only the start.
func Start(ctx context.Context, config *rest.Config) (*Feed, error) {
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

func start(ctx context.Context, client dynamic.Interface, resources []schema.GroupVersionResource) (*Feed, error) {
	f := &Feed{
		client: client, news: make(chan struct{}, 1), progress: make(chan struct{}),
		streams: map[schema.GroupResource]*stream{}, objects: map[identity]Stored{}, subscribers: map[*func(trace.Change)]bool{},
	}
	f.ctx, f.stop = context.WithCancel(context.WithoutCancel(ctx))
	var streams []*stream
	lists, listing := errgroup.WithContext(ctx)
	for _, resource := range resources {
		s := f.newStream(resource)
		streams = append(streams, s)
		lists.Go(func() error { return s.list(listing) })
	}
	if err := lists.Wait(); err != nil {
		f.stop()
		return nil, err
	}
	for _, s := range streams {
		f.last = max(f.last, parseVersion(s.version))
		f.running.Go(s.follow)
	}
	f.release()
	f.running.Go(f.sequence)
	return f, nil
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
	resources, err := discovery.GroupVersionResources(discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "watch"}}, lists))
	maps.DeleteFunc(resources, func(r schema.GroupVersionResource, _ struct{}) bool { return r.Group == eventsGroup })
	return slices.Collect(maps.Keys(resources)), err
}

// eventsGroup serves the core group's Events a second time.
const eventsGroup = "events.k8s.io"

// Stop ends the watches.
func (f *Feed) Stop() {
	f.stop()
	f.running.Wait()
}

// Subscribe calls receive with each object that exists, as added, and then with each change, until cancel is called.
// A [trace.Gap] and a [trace.Resynced] enclose any stretch in which versions were missed. receive must not block.
func (f *Feed) Subscribe(receive func(trace.Change)) (cancel func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.blind {
		receive(trace.Change{Type: trace.Gap})
	}
	for _, s := range f.stored() {
		receive(trace.Change{Type: trace.Added, Actor: s.lastActor, Object: s.Object})
	}
	f.subscribers[&receive] = true
	return func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		delete(f.subscribers, &receive)
	}
}

// Objects returns what exists, oldest first, and a channel that is closed when that has changed.
func (f *Feed) Objects() ([]Stored, <-chan struct{}) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.stored(), f.progress
}

func (f *Feed) stored() []Stored {
	return slices.SortedFunc(maps.Values(f.objects), func(a, b Stored) int { return cmp.Compare(a.born, b.born) })
}

// AwaitResource waits until a resource is being followed.
func (f *Feed) AwaitResource(ctx context.Context, resource schema.GroupResource) error {
	return f.await(ctx, func() bool { return f.streams[resource] != nil && f.streams[resource].listed })
}

// AwaitWrites waits until the writes that were made through [Feed.Attribute] have been reported.
func (f *Feed) AwaitWrites(ctx context.Context) error {
	f.mu.Lock()
	latest := f.ledger.latest
	f.mu.Unlock()
	return f.await(ctx, func() bool { return f.last >= latest })
}

func (f *Feed) await(ctx context.Context, done func() bool) error {
	for {
		f.mu.Lock()
		ok, progress := done(), f.progress
		f.mu.Unlock()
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

// Attribute returns a transport to the feed's server whose writes are reported under their [trace.ActorHeader].
// Any other write is put down to its field manager.
func (f *Feed) Attribute(next http.RoundTripper) http.RoundTripper { return attributing{f, next} }

func (f *Feed) wake() {
	select {
	case f.news <- struct{}{}:
	default:
	}
}

func (f *Feed) progressed() {
	close(f.progress)
	f.progress = make(chan struct{})
}

func (f *Feed) sequence() {
	for {
		var recheck <-chan time.Time
		if f.release() {
			recheck = time.After(50 * time.Millisecond)
		}
		select {
		case <-f.news:
		case <-recheck:
		case <-f.ctx.Done():
			return
		}
	}
}

func parseVersion(resourceVersion string) uint64 {
	version, _ := strconv.ParseUint(resourceVersion, 10, 64)
	return version
}
