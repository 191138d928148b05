package explorer

import (
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/podfacts"
	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim/trace"
)

// A Feature is the hash of something that a run has shown. A run with a new one is worth varying.
type Feature uint32

func feature(parts ...string) Feature {
	h := fnv.New32a()
	for _, part := range parts {
		_, _ = h.Write(append([]byte(part), 0)) // a hash takes any write
	}
	return Feature(h.Sum32())
}

// featuresOf returns, sorted: the changes of a subject's state, what befell it in each, each two writes of the controller's
// that came in a row, and the blocks of code that ran.
func featuresOf(target *scenarios.Target, result *run) []Feature {
	found := map[Feature]bool{}
	var state, lastWrite string
	states := map[string]string{} // by UID
	for _, entry := range result.Trace.Entries {
		o := entry.Object
		switch {
		case entry.Fault != nil:
			found[feature("fault", entry.Fault.Kind, state)] = true
		case o == nil || o.IsChatter():
			continue
		case o.GroupKind() == target.Kind():
			state = stateOf(target, o)
			found[feature("state", states[string(o.Meta().UID)], state)] = true
			states[string(o.Meta().UID)] = state
		case o.Pod() != nil:
			found[feature("pod", podState(o.Pod()), state)] = true
		}
		if entry.Actor == trace.ActorController {
			write := o.GroupKind().Kind + string(entry.Type)
			found[feature("writes", lastWrite, write, state)], lastWrite = true, write
		}
	}
	for _, block := range result.code {
		found[Feature(block)] = true
	}
	return slices.Sorted(maps.Keys(found))
}

func stateOf(target *scenarios.Target, subject *trace.Object) string {
	var text strings.Builder
	fmt.Fprint(&text, model.PhaseOf(target, subject), subject.Meta().DeletionTimestamp != nil)
	for _, c := range subject.Conditions() {
		text.WriteString(c.Type + c.Status + c.Reason)
	}
	return text.String()
}

// podState is the phase, and the ways in which containers wait or have ended.
func podState(pod *corev1.Pod) string {
	reasons := []string{string(pod.Status.Phase), pod.Status.Reason, fmt.Sprint(pod.DeletionTimestamp != nil)}
	for _, c := range podfacts.Containers(pod) {
		if c.State.Waiting != nil {
			reasons = append(reasons, c.State.Waiting.Reason)
		} else if c.State.Terminated != nil {
			reasons = append(reasons, c.State.Terminated.Reason)
		}
	}
	slices.Sort(reasons)
	return strings.Join(slices.Compact(reasons), " ")
}
