package cluster

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/podsim/podsim/internal/cluster/duequeue"
	"github.com/podsim/podsim/internal/cluster/journal"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/sim/trace"
)

// standInRetry is the pause before a key is reconciled again after an error.
const standInRetry = time.Second

// A stepper is a part of podsim that has no goroutine of its own. The driver shows it each change, and steps it when it is due.
type stepper interface {
	Observe(trace.Change)
	Due() (time.Time, bool)
	Step(context.Context) error
}

type kubeletStepper struct {
	*kubeletfake.Kubelet
	journal *journal.Journal
}

// Step skips the run if the kubelet has met a pod of which it would tell a guess.
func (k kubeletStepper) Step(ctx context.Context) error {
	err := k.Kubelet.Step(ctx)
	if errors.Is(err, kubeletfake.ErrNotModelled) {
		k.journal.Fail(runspec.Unsupported("%v", err))
	}
	return err
}

func (k kubeletStepper) Observe(c trace.Change) {
	k.Kubelet.Observe(watch.EventType(c.Type), c.Object.Value())
}

// standInStepper runs one of the target's stand-ins.
type standInStepper struct {
	runspec.StandIn
	env  runspec.Env
	keys duequeue.Queue[types.NamespacedName]
}

func (s *standInStepper) Observe(c trace.Change) {
	for _, key := range s.Keys(c.Object) {
		s.keys.Add(key, time.Now())
	}
}

func (s *standInStepper) Due() (time.Time, bool) { return s.keys.Due() }

func (s *standInStepper) busy() bool {
	_, due := s.keys.Due()
	return due
}

func (s *standInStepper) Step(ctx context.Context) error {
	key, ok := s.keys.Pop(time.Now())
	if !ok {
		return nil
	}
	after, err := s.Reconcile(ctx, s.env, key)
	if err != nil {
		after = standInRetry
	}
	if after > 0 {
		s.keys.Add(key, time.Now().Add(after))
	}
	return err
}
