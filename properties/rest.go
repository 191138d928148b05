package properties

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/internal/upkeep"
	"github.com/podsim/podsim/sim/trace"
)

// endlessWrites is how often the controller may write one object, after the
// faults have stopped and with nobody else writing, before it counts as endless.
const endlessWrites = 10

// restInvariants are the general guarantees about where a run ends.
func (j *Judge) restInvariants() []Invariant {
	return []Invariant{
		{
			Name:       DeletionFinishes,
			Guarantee:  "Once faults stop, an object that is being deleted goes away.",
			Eventually: j.deletionFinishes,
		},
		{
			Name:       Converges,
			Guarantee:  fmt.Sprintf("Once faults stop, the phase comes to rest in one of %s.", strings.Join(j.rules.Settled, ", ")),
			Eventually: j.converges,
		},
		{
			Name:      NothingLeftBehind,
			Guarantee: "Once faults stop, nothing that a deleted object owned is left.",
			Monitor:   func() Check { return j.nothingLeftBehind },
		},
		{
			Name:       GoesQuiet,
			Guarantee:  "Once faults stop and nothing else changes, the controller stops writing.",
			Eventually: j.goesQuiet,
		},
	}
}

func (j *Judge) converges(s *State) error {
	deleting := s.Object.Meta().DeletionTimestamp != nil // deletionFinishes judges those
	if len(j.rules.Settled) == 0 || deleting || slices.Contains(j.rules.Settled, s.Phase) {
		return nil
	}
	return fmt.Errorf("%s is still in %s", s.Object, phaseName(s.Phase))
}

func (j *Judge) deletionFinishes(s *State) error {
	meta := s.Object.Meta()
	if meta.DeletionTimestamp == nil || j.heldByScenario(s.Object) || slices.ContainsFunc(s.World.Owned(meta.UID), j.heldByScenario) {
		return nil
	}
	return fmt.Errorf("%s is still being deleted, with the finalizers %v", s.Object, meta.Finalizers)
}

func (j *Judge) nothingLeftBehind(s *State) error {
	if s.Exists || !s.Settled() {
		return nil
	}
	var left []string
	for _, o := range s.World.Owned(s.Object.Meta().UID) {
		if j.heldByScenario(o) {
			return nil // and what it needs, such as its volume, rightly stays too
		}
		if j.hasLivingOwner(o) {
			continue // shared, or reported through that owner
		}
		if finalizers := o.Meta().Finalizers; len(finalizers) > 0 {
			left = append(left, fmt.Sprintf("%s with the finalizers %v", o, finalizers))
		} else {
			left = append(left, o.String())
		}
	}
	if len(left) == 0 {
		return nil
	}
	return fmt.Errorf("%s is gone, but left %s", s.Object, strings.Join(left, ", "))
}

func (j *Judge) hasLivingOwner(o *trace.Object) bool {
	for _, ref := range o.Meta().OwnerReferences {
		if _, exists := j.world.Last(ref.UID); exists {
			return true
		}
	}
	return false
}

// heldByScenario reports whether a deletion waits on something that no controller
// can be asked to end: a finalizer that the scenario added, or a node that it left down.
func (j *Judge) heldByScenario(o *trace.Object) bool {
	meta := o.Meta()
	if meta.DeletionTimestamp == nil {
		return false
	}
	if pod := o.Pod(); pod != nil && j.nodeDown(pod.Spec.NodeName) {
		if grace := meta.DeletionGracePeriodSeconds; grace != nil && *grace > 0 {
			return true
		}
	}
	added := j.scenarioFinalizers[meta.UID]
	return slices.ContainsFunc(meta.Finalizers, func(finalizer string) bool { return slices.Contains(added, finalizer) })
}

func (j *Judge) trackScenarioFinalizers(entry *trace.Entry) {
	if entry.Object == nil {
		return
	}
	meta := entry.Object.Meta()
	if entry.Type == trace.Deleted {
		delete(j.scenarioFinalizers, meta.UID)
		return
	}
	// A deletion's own finalizers, such as foregroundDeletion, are not the scenario's.
	if entry.Actor != trace.ActorScenario || meta.DeletionTimestamp != nil {
		return
	}
	for _, finalizer := range meta.Finalizers {
		if entry.Previous == nil || !slices.Contains(entry.Previous.Meta().Finalizers, finalizer) {
			j.scenarioFinalizers[meta.UID] = append(j.scenarioFinalizers[meta.UID], finalizer)
		}
	}
}

// writeStreaks counts the controller's writes since anything else happened.
type writeStreaks struct {
	since   time.Duration
	streaks map[types.UID]streak
}

type streak struct {
	count int
	last  time.Duration
}

func (w *writeStreaks) track(entry *trace.Entry) {
	switch {
	case entry.Type == trace.Settled, entry.Object != nil && entry.Object.IsChatter():
	case entry.Object != nil && entry.Actor != trace.ActorController && entry.Actor != trace.ActorScenario &&
		upkeep.IsEndpoints(entry.Object):
		// These only echo a write to a Service or a pod, and so would hide a controller that never stops writing one.
	case entry.Object != nil && entry.Actor == trace.ActorController:
		if w.streaks == nil {
			w.streaks = map[types.UID]streak{}
		}
		uid := entry.Object.Meta().UID
		w.streaks[uid] = streak{w.streaks[uid].count + 1, entry.At}
	default:
		w.since = entry.At
		clear(w.streaks)
	}
}

func (j *Judge) goesQuiet(s *State) error {
	// A burst that ended is no fault: the writes must reach into the last quarter of the time in which nobody else wrote.
	const quarters = 4
	alone := s.Entry.At - j.writes.since
	recent := s.Entry.At - alone/quarters
	for _, o := range append(s.World.Owned(s.Object.Meta().UID), s.Object) {
		if streak := j.writes.streaks[o.Meta().UID]; streak.count > endlessWrites && streak.last >= recent {
			return fmt.Errorf("it wrote %s %d times in the last %s, while nothing else changed", o, streak.count, alone.Round(time.Second))
		}
	}
	return nil
}
