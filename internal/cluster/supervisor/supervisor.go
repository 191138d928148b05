package supervisor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"

	"github.com/podsim/podsim/internal/cluster/bubble"
	"github.com/podsim/podsim/internal/cluster/clients"
	"github.com/podsim/podsim/internal/cluster/faults"
	"github.com/podsim/podsim/internal/cluster/journal"
	"github.com/podsim/podsim/internal/cluster/logs"
	"github.com/podsim/podsim/internal/cluster/ordering"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/sim/trace"
)

const (
	// queuesOpenEarly is how long before the end of BootTime the queues open, so that this precedes a scenario's first step.
	queuesOpenEarly = 20 * time.Millisecond
	// restartDelay is the pause before a controller that gave up under an API fault starts again.
	restartDelay = time.Second
	// shutdownTime is longer than a manager waits for its runnables.
	shutdownTime = time.Minute
	// slowReconcile is how long a reconcile must have run at the end to be logged.
	slowReconcile = 10 * time.Second
)

// errKilled is the cause of a context whose controller has crashed, rather than been told to stop.
var errKilled = errors.New("the controller was killed")

// Options connect a [Supervisor] to its run.
type Options struct {
	Launcher Launcher
	// Processes says that the launcher starts programs, which hold ports and may make requests as they stop.
	Processes bool
	// Host is the API server's URL.
	Host string
	// Env returns the Env of an instance whose calls must fail once connected has ended.
	Env     func(connected context.Context) runspec.Env
	Faults  *faults.Injector
	Journal *journal.Journal
	Log     func(text string)

	// These two are nil on a real clock.
	Gate   *ordering.Gate
	Bubble *bubble.Bubble
}

// An instance is a controller from one start to the next stop.
type instance struct {
	stop       context.CancelCauseFunc
	disconnect context.CancelFunc // fails its requests from then on
	transport  *faults.Transport
	done       chan struct{}
	ready      atomic.Bool
}

func (i *instance) ended() bool {
	select {
	case <-i.done:
		return true
	default:
		return false
	}
}

// A Supervisor starts and stops the controller. A start happens only in Step, so that it takes its turn.
type Supervisor struct {
	o Options

	mu       sync.Mutex
	starts   uint64
	current  *instance // nil while the controller is down
	ending   []*instance
	startAt  time.Time // zero unless a start is wanted
	bootedAt time.Time // zero unless a virtual boot is under way
}

// New returns a supervisor whose first start is due now.
func New(o Options) *Supervisor { return &Supervisor{o: o, startAt: time.Now()} }

// Observe does nothing: no change of an object concerns a supervisor.
func (*Supervisor) Observe(trace.Change) {}

// Due returns when Step next has work, and false if it has none.
func (s *Supervisor) Due() (time.Time, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := cmp.Or(s.startAt, s.bootedAt)
	return at, !at.IsZero()
}

// Step starts the controller, or ends its virtual boot.
func (s *Supervisor) Step(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.startAt.IsZero() {
		s.bootedAt = time.Time{}
		s.o.Bubble.Reseed(s.starts)
		return nil
	}
	s.startAt = time.Time{}
	s.starts++
	if s.o.Bubble != nil {
		// The queues open just after the random sources are reseeded.
		s.bootedAt = time.Now().Add(BootTime - queuesOpenEarly)
		s.o.Gate.DeferUntil(s.bootedAt)
	}
	s.start(context.WithoutCancel(ctx))
	s.o.Faults.SetControllerDown(false)
	return nil
}

func (s *Supervisor) start(ctx context.Context) {
	connected, disconnect := context.WithCancel(ctx)
	output := s.output(connected)
	ctx, stop := context.WithCancelCause(logr.NewContext(ctx, logs.New(output)))
	i := &instance{stop: stop, disconnect: disconnect, transport: s.o.Faults.Transport(connected), done: make(chan struct{})}
	s.current = i
	launch := Launch{
		Config: clients.Config(s.o.Host, i.transport), Env: s.o.Env(connected), Output: output,
		Ready: func() { i.ready.Store(true); s.o.Journal.Wake() },
	}
	launch.Env.Context = ctx
	// Processes hold their ports until they have ended.
	var predecessors []*instance
	if s.o.Processes {
		predecessors, s.ending = s.ending, nil
	}
	go func() {
		defer close(i.done)
		defer disconnect()
		for _, predecessor := range predecessors {
			<-predecessor.done
		}
		if err := s.o.Launcher.runRecovering(ctx, launch); ctx.Err() == nil {
			s.exited(i, err)
		}
	}()
}

// output is where an instance logs, until it is disconnected.
func (s *Supervisor) output(connected context.Context) *logs.Output {
	return &logs.Output{
		Line: func(text string) {
			if connected.Err() == nil {
				s.o.Log(text)
			}
		},
		Panic: func(value, stack string) {
			if connected.Err() == nil {
				s.o.Journal.AddPanic(value, stack)
			}
		},
	}
}

// exited handles a controller that ended without being told to.
func (s *Supervisor) exited(i *instance, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current != i {
		return
	}
	s.end(errKilled)
	err = cmp.Or(err, errors.New("it returned no error"))
	switch {
	case i.transport.Faulted(): // A controller may give up on a failing API server. Its pod would be restarted.
		s.o.Log("[podsim] the controller exited, and starts again: " + err.Error())
		s.startAt = time.Now().Add(restartDelay)
		s.o.Journal.Wake()
	case s.starts == 1 && !i.ready.Load():
		s.o.Journal.Fail(fmt.Errorf("the controller did not start: %w", err))
	default:
		summary, evidence, _ := strings.Cut(err.Error(), "\n")
		s.o.Journal.AddDefect(trace.Defect{Kind: trace.Exit, Summary: "the controller exited: " + summary, Evidence: evidence})
	}
}

// Apply carries out an action, and reports whether there was anything to do.
func (s *Supervisor) Apply(action runspec.ControllerAction) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	meantToRun := s.current != nil || !s.startAt.IsZero()
	if action == runspec.Start && meantToRun || action == runspec.Stop && !meantToRun {
		return false
	}
	s.o.Journal.AddFault(trace.Fault{Kind: "controller/" + string(action)})
	if action == runspec.Crash {
		s.end(errKilled)
	} else {
		s.end(context.Canceled)
	}
	s.startAt = time.Time{}
	if action != runspec.Stop {
		s.startAt = time.Now()
	}
	return true
}

// Resume starts the controller if it is stopped.
func (s *Supervisor) Resume() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == nil && s.startAt.IsZero() {
		s.startAt = time.Now()
	}
}

func (s *Supervisor) end(cause error) {
	i := s.current
	if i == nil {
		return
	}
	// Only a process that is told to stop gets to make last requests, such as one to give up a lease.
	if errors.Is(cause, errKilled) || !s.o.Processes {
		i.disconnect()
	}
	i.stop(cause)
	s.current, s.ending = nil, append(slices.DeleteFunc(s.ending, (*instance).ended), i)
	s.o.Faults.SetControllerDown(true)
}

// Ready reports whether the controller is at work.
func (s *Supervisor) Ready() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current != nil && s.current.ready.Load()
}

// ShutDown stops the controller for good, and waits for it.
func (s *Supervisor) ShutDown() {
	if name, since, ok := s.o.Gate.Oldest(); ok && time.Since(since) > slowReconcile {
		s.o.Log(fmt.Sprintf("[podsim] %s has not returned for %s", name, time.Since(since).Round(time.Second)))
	}
	s.mu.Lock()
	s.end(errKilled)
	ending := s.ending
	s.mu.Unlock()
	limit, cancel := context.WithTimeout(context.Background(), shutdownTime)
	defer cancel()
	for _, i := range ending {
		select {
		case <-i.done:
		case <-limit.Done():
		}
	}
}
