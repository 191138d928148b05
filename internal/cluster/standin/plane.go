package standin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"

	"github.com/podsim/podsim/internal/cluster/duequeue"
	"github.com/podsim/podsim/internal/release"
	"github.com/podsim/podsim/sim/trace"
)

// Clients reach the API server. The functions are called on first use, with a stand-in's name.
type Clients struct {
	Typed   func(actor string) kubernetes.Interface
	Dynamic func(actor string) dynamic.Interface
	Mapper  meta.RESTMapper
	// RootCA verifies the API server, as PEM.
	RootCA []byte
	// Unmodelled is told when a stand-in meets something that the real program would act on and it cannot.
	Unmodelled func(reason string)
	// Release is that of the API server.
	Release release.Release
}

// A change is a new version of an object, or its last one if it is gone.
type change struct {
	object
	old  object // nil if the object is new
	gone bool
}

// An observer notes what a change gives its stand-in to do. It makes no API calls.
type observer func(change)

var standIns = []struct {
	name, component string
	start           func(*client) observer
}{
	{"scheduler", "default-scheduler", newScheduler},
	{"node-lifecycle", "node-controller", newNodeLifecycle},
	{"pod-gc", "pod-garbage-collector", newPodGC},
	{"garbage-collector", "garbage-collector-controller", newCollector},
	{"namespace", "namespace-controller", newNamespaces},
	{"service-account", "service-account-controller", newServiceAccounts},
	{RootCA, "root-ca-cert-publisher", newRootCA},
	{VolumeBinder, "persistentvolume-controller", newVolumeBinder},
	{"provisioner", "external-provisioner", newProvisioner},
	{DefaultClass, "", newDefaultClass},
	{"resource-claim", "resource_claim", newClaimMaker},
	{"endpoints", "endpoint-controller", newEndpoints},
	{"endpoint-slice", "endpoint-slice-controller", newEndpointSlices},
	{"endpoint-slice-mirroring", "endpoint-slice-mirroring-controller", newMirror},
	{"deployment", "deployment-controller", newDeployments},
	{"replicaset", "replicaset-controller", newReplicaSets},
	{"replicationcontroller", "replication-controller", newReplicationControllers},
	{"daemonset", "daemonset-controller", newDaemonSets},
	{"statefulset", "statefulset-controller", newStatefulSets},
	{"job", "job-controller", newJobs},
	{CronJobs, "cronjob-controller", newCronJobs},
	{"disruption", "controllermanager", newBudgets},
	{Quotas, "resourcequota-controller", newQuotas},
	{RoleAggregation, "clusterrole-aggregation-controller", newRoleAggregation},
}

// Names lists the stand-ins. Each is also the actor of its writes.
func Names() []string {
	names := make([]string, len(standIns))
	for i, s := range standIns {
		names[i] = s.name
	}
	return names
}

// A ControlPlane is the stand-ins of one cluster. Observe may be called from any goroutine, even during a Step;
// calls of the other methods must not overlap.
type ControlPlane struct {
	clients   Clients
	world     *world
	observers []observer
	// furnishers make what a cluster, and one namespace in it, must have before anybody looks.
	furnishers []func(ctx context.Context, namespace string) error

	mu    sync.Mutex
	inbox []trace.Change

	work, monitoring duequeue.Queue[task]
	failures         map[task]int
	events           map[types.UID]*eventLog
	lastEvent        int64
}

// New returns a control plane with all stand-ins but those named in without.
func New(c Clients, without []string) *ControlPlane {
	p := &ControlPlane{clients: c, world: newWorld(), failures: map[task]int{}, events: map[types.UID]*eventLog{}}
	for _, s := range standIns {
		if !slices.Contains(without, s.name) {
			p.observers = append(p.observers, s.start(p.client(s.name, s.component)))
		}
	}
	return p
}

// Furnish makes what a real cluster and a namespace in it would have had all along.
func (p *ControlPlane) Furnish(ctx context.Context, namespace string) error {
	for _, furnish := range p.furnishers {
		if err := furnish(ctx, namespace); err != nil {
			return err
		}
	}
	return nil
}

func (p *ControlPlane) client(actor, component string) *client {
	return &client{world: p.world, plane: p, actor: actor, component: component}
}

// Observe tells the stand-ins of a change. It must be given every change of every kind, in order.
func (p *ControlPlane) Observe(c trace.Change) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.inbox = append(p.inbox, c)
}

func (p *ControlPlane) catchUp() {
	p.mu.Lock()
	changes := p.inbox
	p.inbox = nil
	p.mu.Unlock()
	for _, c := range changes {
		p.apply(view(c.Object), c.Type == trace.Deleted)
	}
}

// view returns what the stand-ins read of an object: all of some kinds, and the metadata of the rest.
func view(o *trace.Object) entry {
	kind := o.GroupVersionKind()
	if as, ok := typedViews[kind]; ok {
		return entry{kind, as(o)}
	}
	return entry{kind, &metav1.PartialObjectMetadata{ObjectMeta: *o.Meta()}}
}

// apply stores a version, unless the answer to a write has brought a later one already.
func (p *ControlPlane) apply(e entry, gone bool) {
	var old object
	if known := p.world.byName[scope{e.kind.GroupKind(), e.GetNamespace()}][e.GetName()]; known != nil {
		same := known.GetUID() == e.GetUID()
		if version(e) <= version(known) && (!gone || !same) {
			return
		}
		if same {
			old = known
			p.world.remove(entry{e.kind, known})
		} else {
			p.apply(entry{e.kind, known}, true)
		}
	}
	if gone {
		delete(p.world.deleted, e.GetUID())
		delete(p.events, e.GetUID())
	} else {
		p.world.add(e)
	}
	for _, observe := range p.observers {
		observe(change{object: e.object, old: old, gone: gone})
	}
}

// Due returns when Step next has work, and false if it has none.
func (p *ControlPlane) Due() (time.Time, bool) {
	p.catchUp()
	return p.sooner().Due()
}

// Busy reports whether there is work, now or later, other than waiting for nodes to miss their heartbeats.
func (p *ControlPlane) Busy() bool {
	p.catchUp()
	_, busy := p.work.Due()
	return busy
}

func (p *ControlPlane) sooner() *duequeue.Queue[task] {
	work, busy := p.work.Due()
	if monitor, ok := p.monitoring.Due(); ok && (!busy || monitor.Before(work)) {
		return &p.monitoring
	}
	return &p.work
}

// Retries back off like a work queue's.
const (
	firstRetry   = 5 * time.Millisecond
	longestRetry = 1000 * time.Second
	// mostDoublings reaches any limit in use, and keeps the shift from overflowing.
	mostDoublings = 20
)

// Step does one unit of the work that is due. Work that fails is tried again later, whatever the caller does.
// Losing a race with another writer is not an error.
func (p *ControlPlane) Step(ctx context.Context) error {
	p.catchUp()
	t, ok := p.sooner().Pop(time.Now())
	if !ok {
		return nil
	}
	err := t.queue.sync(ctx, t.key)
	if err == nil {
		delete(p.failures, t)
		return nil
	}
	p.work.Add(t, time.Now().Add(doubled(t.queue.firstRetry, p.failures[t], t.queue.longestRetry)))
	p.failures[t]++
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) || apierrors.IsAlreadyExists(err) {
		return nil
	}
	return fmt.Errorf("%s: %s: %w", t.queue.owner.actor, t.key, err)
}

// doubled doubles d that many times, up to a limit.
func doubled(d time.Duration, times int, limit time.Duration) time.Duration {
	return min(d<<min(times, mostDoublings), limit)
}

type task struct {
	queue *queue
	key   key
}

// A queue is one sort of work. A key is due only at the earliest time asked for, so a sync must ask again for a later one.
type queue struct {
	owner   *client
	sync    func(context.Context, key) error
	monitor bool // it always has work ahead, which does not make the cluster busy

	firstRetry, longestRetry time.Duration
}

func (c *client) queue(sync func(context.Context, key) error) *queue {
	return &queue{owner: c, sync: sync, firstRetry: firstRetry, longestRetry: longestRetry}
}

func (q *queue) now(k key) { q.at(k, time.Now()) }

func (q *queue) at(k key, t time.Time) {
	if q.monitor {
		q.owner.plane.monitoring.Add(task{q, k}, t)
	} else {
		q.owner.plane.work.Add(task{q, k}, t)
	}
}

// notBefore reports whether t is still to come, and if so has k synced again then.
func (q *queue) notBefore(k key, t time.Time) bool {
	early := t.After(time.Now())
	if early {
		q.at(k, t)
	}
	return early
}

// WorthLogging leaves out the errors that are an ordinary part of racing with other writers.
func WorthLogging(err error) bool {
	return err != nil && !apierrors.IsConflict(err) && !apierrors.IsNotFound(err) && !errors.Is(err, context.Canceled)
}
