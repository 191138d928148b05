package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/podsim/podsim/internal/cluster/logs"
	"github.com/podsim/podsim/internal/cluster/operator"
	"github.com/podsim/podsim/sim/trace"
)

const (
	// bootTime is the virtual time from a controller's start to its first reconcile.
	// Its caches sync within that, in an order that would not replay.
	bootTime = time.Second
	// shutdownTime is longer than a manager's own patience with its runnables.
	shutdownTime = time.Minute
)

// errKilled is the cause of a context whose controller has crashed, rather than been told to stop.
var errKilled = errors.New("the controller was killed")

// A launcher runs one life of a controller, and returns when that has ended.
type launcher func(ctx context.Context, l launch) error

// launch is what one life of a controller is given.
type launch struct {
	config *rest.Config // through the faults
	env    Env
	output *logs.Output
	ready  func()
}

// life is a controller from one start to the next stop.
type life struct {
	stop context.CancelCauseFunc
	cut  context.CancelFunc // fails its requests from then on
	done chan struct{}

	ready   atomic.Bool
	faulted atomic.Bool // an API fault has hit it
}

// A supervisor starts and stops the controller. It is an actor, so that starts take their turn.
type supervisor struct {
	cluster *Cluster

	mu       sync.Mutex
	lives    uint64
	current  *life // nil while it is down
	ending   []*life
	startAt  time.Time // zero unless a start is wanted
	bootedAt time.Time // zero unless a virtual boot is under way
}

func newSupervisor(c *Cluster) *supervisor {
	if c.spec.Controller.Run != nil {
		c.backing.gate.NoteUnordered("the queues and listers of a controller that has no manager")
	}
	if c.spec.Controller.WholeReconciles {
		c.backing.gate.NoteUnordered("requests that are sent side by side under WholeReconciles")
	}
	return &supervisor{cluster: c, startAt: time.Now()}
}

func (*supervisor) Observe(trace.Change) {}

func (s *supervisor) Due() (time.Time, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := cmp.Or(s.startAt, s.bootedAt)
	return at, !at.IsZero()
}

func (s *supervisor) Step(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.cluster
	if s.startAt.IsZero() {
		s.bootedAt = time.Time{}
		c.backing.bubble.Reseed(s.lives)
		return nil
	}
	s.startAt = time.Time{}
	s.lives++
	if c.Virtual() {
		// Queues open just after the sources are reseeded, and just before a first step.
		s.bootedAt = time.Now().Add(bootTime - 20*time.Millisecond)
		c.backing.gate.DeferUntil(s.bootedAt)
	}
	s.start(context.WithoutCancel(ctx))
	c.faults.setControllerDown(false)
	return nil
}

func (s *supervisor) start(ctx context.Context) {
	c := s.cluster
	l := &life{done: make(chan struct{})}
	wire, cut := context.WithCancel(ctx)
	ctx, l.stop = context.WithCancelCause(ctx)
	l.cut, s.current = cut, l
	transport := &faultyTransport{faults: c.faults, life: wire, faulted: &l.faulted, whole: c.spec.Controller.WholeReconciles}
	arguments := launch{
		config: restConfig(c.backing.clients.host, transport), env: c.withOutside(wire, c.env, trace.ActorController), output: c.output(wire),
		ready: func() { l.ready.Store(true); c.journal.wake() },
	}
	// Processes hold their ports until they have ended.
	var predecessors []*life
	if len(c.spec.Controller.Processes) > 0 {
		predecessors, s.ending = s.ending, nil
	}
	go func() {
		defer close(l.done)
		defer cut()
		for _, predecessor := range predecessors {
			<-predecessor.done
		}
		if err := s.launch(ctx, arguments); ctx.Err() == nil {
			s.exited(l, err)
		}
	}()
}

func (s *supervisor) launch(ctx context.Context, l launch) (err error) {
	defer func() {
		if value := recover(); value != nil {
			l.output.Panic(fmt.Sprint(value), string(debug.Stack()))
			err = fmt.Errorf("panic: %v", value)
		}
	}()
	c := s.cluster
	switch controller := c.spec.Controller; {
	case controller.Manager != nil:
		return operator.Run(ctx, operator.Options{
			Config: l.config, Scheme: cmp.Or(c.spec.Scheme, scheme.Scheme), Mapper: c.backing.mapper,
			Namespaces: c.backing.cacheNamespaces, Logger: logs.New(l.output), Gate: c.backing.gate, Seed: c.spec.Seed,
			Setup: func(mgr manager.Manager) error { return controller.Manager(mgr, l.env) }, Ready: l.ready,
			Own: controller.ManagerOptions,
		})
	case controller.Run != nil:
		defer time.AfterFunc(bootTime, l.ready).Stop() // it cannot say when it is ready
		return controller.Run(logr.NewContext(ctx, logs.New(l.output)), l.config, l.env)
	}
	return c.backing.launchProcesses(ctx, l)
}

// exited handles a controller that ended without being told to.
func (s *supervisor) exited(l *life, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current != l {
		return
	}
	s.end(errKilled)
	journal := s.cluster.journal
	err = cmp.Or(err, errors.New("it returned no error"))
	switch {
	case l.faulted.Load(): // giving up on a failing API server is fair; its pod would be restarted
		s.cluster.log("[podsim] the controller exited, and starts again: " + err.Error())
		s.startAt = time.Now().Add(time.Second)
		journal.wake()
	case s.lives == 1 && !l.ready.Load():
		journal.fail(fmt.Errorf("the controller did not start: %w", err))
	default:
		summary, evidence := firstLine(err.Error())
		journal.addDefect(trace.Defect{Kind: trace.Exit, Summary: "the controller exited: " + summary, Evidence: evidence})
	}
}

// apply carries out an action, and reports whether there was anything to do.
func (s *supervisor) apply(action ControllerAction) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	meantToRun := s.current != nil || !s.startAt.IsZero()
	if action == Start && meantToRun || action == Stop && !meantToRun {
		return false
	}
	s.cluster.journal.addFault(trace.Fault{Kind: "controller/" + string(action)})
	if action == Crash {
		s.end(errKilled)
	} else {
		s.end(context.Canceled)
	}
	s.startAt = time.Time{}
	if action != Stop {
		s.startAt = time.Now()
	}
	return true
}

func (s *supervisor) resume() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == nil && s.startAt.IsZero() {
		s.startAt = time.Now()
	}
}

func (s *supervisor) end(cause error) {
	l := s.current
	if l == nil {
		return
	}
	// Only a process that is told to stop gets to make last requests, as to give up a lease.
	if errors.Is(cause, errKilled) || len(s.cluster.spec.Controller.Processes) == 0 {
		l.cut()
	}
	l.stop(cause)
	s.current, s.ending = nil, append(slices.DeleteFunc(s.ending, (*life).ended), l)
	s.cluster.faults.setControllerDown(true)
}

func (l *life) ended() bool {
	select {
	case <-l.done:
		return true
	default:
		return false
	}
}

func (s *supervisor) ready() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current != nil && s.current.ready.Load()
}

// shutDown stops the controller for good, and waits for it.
func (s *supervisor) shutDown() {
	if name, since, ok := s.cluster.backing.gate.Oldest(); ok && time.Since(since) > 10*time.Second {
		s.cluster.log(fmt.Sprintf("[podsim] %s has not returned for %s", name, time.Since(since).Round(time.Second)))
	}
	s.mu.Lock()
	s.end(errKilled)
	ending := s.ending
	s.mu.Unlock()
	patience, cancel := context.WithTimeout(context.Background(), shutdownTime)
	defer cancel()
	for _, l := range ending {
		select {
		case <-l.done:
		case <-patience.Done():
		}
	}
}

// output is where a controller logs for as long as it lives.
func (c *Cluster) output(life context.Context) *logs.Output {
	return &logs.Output{
		Line: func(text string) {
			if life.Err() == nil {
				c.log(text)
			}
		},
		Panic: func(value, stack string) {
			if life.Err() == nil {
				c.journal.addDefect(trace.Defect{Kind: trace.Panic, Summary: "it panicked: " + value, Evidence: stack})
			}
		},
	}
}

func firstLine(text string) (first, rest string) {
	first, rest, _ = strings.Cut(text, "\n")
	return first, rest
}
