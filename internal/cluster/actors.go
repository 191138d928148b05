package cluster

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/podsim/podsim/internal/cluster/agenda"
	"github.com/podsim/podsim/internal/cluster/standin"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/sim/trace"
)

// ControlPlane returns the names of the control-plane stand-ins.
func ControlPlane() []string { return standin.Names() }

type kubeletActor struct{ *kubeletfake.Kubelet }

func (k kubeletActor) Observe(c trace.Change) {
	k.Kubelet.Observe(watch.EventType(c.Type), c.Object.Value())
}

// standInActor runs one of the target's stand-ins.
type standInActor struct {
	StandIn
	env  Env
	keys agenda.Agenda[types.NamespacedName]
}

func (s *standInActor) Observe(c trace.Change) {
	for _, key := range s.Keys(c.Object) {
		s.keys.Add(key, time.Now())
	}
}

func (s *standInActor) Due() (time.Time, bool) { return s.keys.Due() }

func (s *standInActor) busy() bool {
	_, due := s.keys.Due()
	return due
}

func (s *standInActor) Step(ctx context.Context) error {
	key, ok := s.keys.Pop(time.Now())
	if !ok {
		return nil
	}
	after, err := s.Reconcile(ctx, s.env, key)
	if err != nil {
		after = time.Second
	}
	if after > 0 {
		s.keys.Add(key, time.Now().Add(after))
	}
	return err
}

// worthLogging leaves out the errors that are an ordinary part of racing with other writers.
func worthLogging(err error) bool {
	return err != nil && !apierrors.IsConflict(err) && !apierrors.IsNotFound(err) && !errors.Is(err, context.Canceled)
}
