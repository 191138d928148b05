package differential

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/podsim/podsim/internal/cluster/controlplane"
	"github.com/podsim/podsim/kubeletfake"

	"github.com/podsim/podsim/internal/release"
)

// The real side counts time in beats. One lasts a second, or for as long as the control plane takes to answer a probe.
const (
	// restBeats is for how long it must stay as the stand-ins left things. That outlasts the Job controller's batching, and
	// gives the next step's objects a later creation time.
	restBeats = 3
	// nudgeBeats is for how long it may stand still before its workloads are woken from a back-off after errors.
	nudgeBeats = 4
	// mostBeats ends a step that never comes to rest.
	mostBeats = 600

	nudgeLabel = "podsim.test/nudge"
)

// A realPlane is a control plane with the fake kubelet, in which each sequence gets a namespace.
type realPlane struct {
	*controlplane.ControlPlane
	release release.Release
	client  kubernetes.Interface
	kubelet *kubeletfake.Kubelet
	cancel  context.CancelCauseFunc
	ctx     context.Context //nolint:containedctx // It lasts as long as the programs.

	states     sync.Map // by namespace
	namespaces atomic.Int64
	nextBeat   atomic.Pointer[chan struct{}]
}

func startRealPlane() (p *realPlane, err error) {
	p = &realPlane{}
	p.ctx, p.cancel = context.WithCancelCause(context.Background())
	if p.ControlPlane, err = controlplane.Start(p.ctx, controlplane.Options{Controllers: true, ServiceAccounts: true}); err != nil {
		return nil, err
	}
	config := rest.CopyConfig(p.Config)
	config.ContentType, config.WarningHandler, config.DisableCompression = runtime.ContentTypeProtobuf, rest.NoWarnings{}, true
	p.client = kubernetes.NewForConfigOrDie(config)
	p.release, _ = release.Nearest(must(p.client.Discovery().ServerVersion()).GitVersion)
	p.kubelet = kubeletfake.New(p.client, kubeletOptions(p.release))
	p.nextBeat.Store(new(make(chan struct{})))
	p.watch()
	if err := p.setUp(); err != nil {
		return nil, errors.Join(err, p.stop())
	}
	return p, nil
}

func (p *realPlane) stop() error {
	p.cancel(nil)
	return p.Stop()
}

func (p *realPlane) watch() {
	observe := func(item any, gone bool) {
		if tombstone, ok := item.(cache.DeletedFinalStateUnknown); ok {
			item = tombstone.Obj
		}
		if s, ok := p.states.Load(item.(metav1.Object).GetNamespace()); ok {
			s.(*state).observe(item.(metav1.Object), gone)
		}
	}
	factory := informers.NewSharedInformerFactory(p.client, 0)
	for _, resource := range compared {
		must(must(factory.ForResource(resource)).Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
			AddFunc:    func(item any) { observe(item, false) },
			UpdateFunc: func(_, item any) { observe(item, false) },
			DeleteFunc: func(item any) { observe(item, true) },
		}))
	}
	factory.Start(p.ctx.Done())
	factory.WaitForCacheSync(p.ctx.Done())
}

func (p *realPlane) setUp() error {
	if err := p.kubelet.Start(p.ctx); err != nil {
		return err
	}
	probes, err := p.newSide()
	if err != nil {
		return err
	}
	// A patch of the taints would race with the removal of the one that each node starts with.
	if err := p.until(func() bool {
		nodes, err := p.client.CoreV1().Nodes().List(p.ctx, metav1.ListOptions{})
		return err == nil && !slices.ContainsFunc(nodes.Items, func(n corev1.Node) bool { return len(n.Spec.Taints) > 0 })
	}); err != nil {
		return err
	}
	const pod = "{metadata: {labels: {app: probe}}, spec: {restartPolicy: %s, containers: [{name: app, image: app}]}}"
	if err := probes.prepare(p.ctx, append(slices.Clone(shapeNodes),
		apply("ReplicaSet", "probe", parse("spec: {replicas: 0, selector: {matchLabels: {app: probe}}, template: "+pod+"}", "Always")),
		apply("Job", "probe", parse("spec: {parallelism: 0, template: "+pod+"}", "Never")))...); err != nil {
		return err
	}
	go func() {
		for n := 1; p.ctx.Err() == nil; n++ {
			second := time.After(time.Second)
			if err := p.probe(probes, n); err != nil {
				p.cancel(err)
			}
			<-second
			close(*p.nextBeat.Swap(new(make(chan struct{}))))
		}
	}()
	return nil
}

func (p *realPlane) until(done func() bool) error {
	return wait.PollUntilContextTimeout(p.ctx, 50*time.Millisecond, 10*time.Minute, true, func(context.Context) (bool, error) {
		return done(), p.Err()
	})
}

// probe goes to the back of two of the busiest queues and of the kubelet's, and waits until it has got through.
func (p *realPlane) probe(s *side, n int) error {
	began, suspend := time.Now(), n%2 == 1
	if err := s.prepare(p.ctx,
		patch("ReplicaSet", "probe", "spec: {minReadySeconds: %d}", n), patch("Job", "probe", "spec: {suspend: %v}", suspend)); err != nil {
		return err
	}
	return p.until(func() bool {
		set, _ := s.snapshot().find("ReplicaSet", "probe").(*appsv1.ReplicaSet)
		job, _ := s.snapshot().find("Job", "probe").(*batchv1.Job)
		due, busy := p.kubelet.Due()
		return set != nil && set.Status.ObservedGeneration == int64(n+1) && job != nil && len(job.Status.Conditions) > 0 &&
			(job.Status.Conditions[0].Status == corev1.ConditionTrue) == suspend && (!busy || due.After(began))
	})
}

func (p *realPlane) beat() error {
	select {
	case <-*p.nextBeat.Load():
		return nil
	case <-p.ctx.Done():
		return context.Cause(p.ctx)
	}
}

func (p *realPlane) newSide() (*side, error) {
	s := &side{state: newState(fmt.Sprintf("sequence-%04d", p.namespaces.Add(1))), client: p.client, kubelet: p.kubelet}
	p.states.Store(s.namespace, s.state)
	if err := s.prepare(p.ctx, makeNamespace); err != nil {
		return nil, err
	}
	return s, p.until(func() bool {
		_, err := p.client.CoreV1().ServiceAccounts(s.namespace).Get(p.ctx, "default", metav1.GetOptions{})
		return err == nil
	})
}

// A difference is where the real side came to rest after the last of some steps, unlike the stand-ins.
type difference struct {
	stops []stop
	code  int
	real  snapshot
}

// follow plays the steps, and returns nil if the real side comes to each of the same stops. patience is for how many beats it
// must stand still somewhere else, and linger how many more it is watched at the end.
func (p *realPlane) follow(ctx context.Context, stops []stop, patience, linger int) (*difference, error) {
	s, err := p.newSide()
	if err != nil {
		return nil, err
	}
	defer p.states.Delete(s.namespace)
	for i, want := range stops {
		code, landed, err := s.play(ctx, want.step)
		if err != nil {
			return nil, fmt.Errorf("%v: %w", want.step, err)
		}
		enough := restBeats
		if i == len(stops)-1 {
			enough += linger
		}
		var last snapshot
		for beats, still := 0, 0; ; beats++ {
			if err := errors.Join(p.beat(), ctx.Err()); err != nil {
				return nil, err
			}
			now := s.snapshot()
			if still++; !now.equal(last) || !landed() {
				still, last = 1, now
			}
			agrees := code == want.code && now.equal(want.snapshot)
			if agrees && still >= enough {
				break
			}
			if !agrees && still >= patience || beats > mostBeats {
				return &difference{stops: stops[:i+1], code: code, real: now}, nil
			}
			// Also if it agrees, since it may only be waiting to do something else.
			if still == 1 && agrees || still%nudgeBeats == 0 {
				if err := nudge(ctx, s, want); err != nil {
					return nil, err
				}
			}
		}
	}
	return nil, nil
}

// nudge takes the place of a wait of up to 1,000 s after an error, which the stand-ins are given. It also shows the
// endpoints' controllers a pod that has ended, which they miss if it was unready just before.
func nudge(ctx context.Context, s *side, want stop) error {
	ended := slices.ContainsFunc(want.snapshot, func(e *entry) bool {
		pod, ok := e.stored.(*corev1.Pod)
		return ok && (pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed)
	})
	// A CronJob that is woken, also through its Jobs, makes up for what a new schedule has missed.
	merge, _ := want.args["merge"].(object)
	spec, _ := merge["spec"].(object)
	retrying := want.retrying && spec["schedule"] == nil
	for _, e := range s.snapshot() {
		if retrying && slices.Contains(workloadKinds, e.kind) || ended && e.kind == "Service" {
			label := patch(e.kind, e.stored.GetName(), "metadata: {labels: {%s: '%d'}}", nudgeLabel, time.Now().UnixMilli())
			if _, _, err := s.play(ctx, label); err != nil {
				return err
			}
		}
	}
	return nil
}
