package explore

import (
	"context"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/internal/podfacts"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
	"github.com/podsim/podsim/sim/trace"
)

// A survey is what undisturbed runs have shown of a target. Faults are aimed by it.
type survey struct {
	writes, reads []sim.Request
	// conflictable are the writes that a competing one can fail.
	conflictable []sim.Request
	watched      []string
	containers   []container
	// milestones are expectations that each hold at some point of a subject's life,
	// and podMilestones those that came while it had a pod that had not ended.
	milestones, podMilestones []scenarios.Predicate
	// podLife is how long the longest-lived pod lasted, of those that ended.
	podLife time.Duration
}

type container struct {
	name  string
	hooks bool
	// usual is how its runs go when nothing is wrong.
	usual    kubeletfake.Run
	restarts bool
}

// takeSurvey takes a subject through its life with each action in turn. If that
// does not pass, it returns the run too.
func (e *Explorer) takeSurvey(ctx context.Context) (*survey, *scenarios.Result) {
	found := &survey{}
	var failed *scenarios.Result
	for _, steps := range e.tours() {
		result := e.improvise(ctx, e.blank(), func(ctx context.Context, st *stage) error {
			defer func() { found.noteRequests(st.session) }()
			return st.playAll(ctx, steps)
		})
		found.noteTrace(e.target, result.Trace)
		if result.Verdict != scenarios.Passed && failed == nil || result.Verdict == scenarios.Errored {
			failed = result
		}
		if !recoverable(result) || result.Verdict == scenarios.Errored {
			break
		}
	}
	for _, phase := range e.target.Rules.Phases() {
		found.milestones = withMilestone(found.milestones, scenarios.Predicate{Phase: phase})
	}
	return found, failed
}

func (e *Explorer) tours() [][]scenarios.Step {
	create := scenarios.Step{Create: &scenarios.Fields{}}
	pause, remove := wait(e.pace.tour), scenarios.Step{Delete: &scenarios.Delete{}}
	tours := [][]scenarios.Step{{create, pause, remove}}
	if !e.virtual() {
		return tours
	}
	for _, name := range slices.Sorted(maps.Keys(e.target.Actions)) {
		do := &scenarios.Do{Action: name, Args: map[string]string{}}
		for _, param := range e.target.Actions[name].Params {
			if choices := choicesOf(param); choices[0] != "" {
				do.Args[param.Name] = choices[0]
			}
		}
		if !e.avoids("do/" + name) {
			tours = append(tours, []scenarios.Step{create, pause, {Do: do}, pause})
		}
	}
	return tours
}

func (s *survey) noteRequests(session *scenarios.Session) {
	for _, r := range session.ConflictableRequests() {
		s.conflictable = addNew(s.conflictable, r)
	}
	for _, r := range session.Requests() {
		switch {
		case r.Resource == "leases":
		case r.Verb == sim.Watch:
			s.watched = addNew(s.watched, r.Resource)
		case r.Verb == sim.Get || r.Verb == sim.List:
			s.reads = addNew(s.reads, r)
		case r.Resource != "events": // they are written from a queue, at no moment of the controller's choosing
			s.writes = addNew(s.writes, r)
		}
	}
}

func (s *survey) noteTrace(target *scenarios.Target, t *trace.Trace) {
	born := map[types.UID]time.Duration{} // of the pods that have not ended
	for _, entry := range t.Entries {
		if entry.Object == nil {
			continue
		}
		if pod := entry.Object.Pod(); pod != nil {
			since, live := born[pod.UID]
			switch {
			case entry.Type == trace.Added:
				born[pod.UID] = entry.At
				s.notePod(target, pod)
			case live && (entry.Type == trace.Deleted || podfacts.Ended(pod)):
				delete(born, pod.UID)
				s.podLife = max(s.podLife, entry.At-since)
			}
		}
		if entry.Object.GroupKind() != target.Kind() {
			continue
		}
		for _, reached := range milestonesOf(target, entry.Object) {
			if s.milestones = withMilestone(s.milestones, reached); len(born) > 0 && !slices.Contains(target.Rules.Terminal, phaseOf(target, entry.Object)) {
				s.podMilestones = withMilestone(s.podMilestones, reached)
			}
		}
	}
}

func milestonesOf(target *scenarios.Target, subject *trace.Object) (reached []scenarios.Predicate) {
	if phase := phaseOf(target, subject); phase != "" {
		reached = append(reached, scenarios.Predicate{Phase: phase})
	}
	for _, c := range subject.Conditions() {
		if c.Status == string(metav1.ConditionTrue) {
			reached = append(reached, scenarios.Predicate{Conditions: map[string]metav1.ConditionStatus{c.Type: metav1.ConditionTrue}})
		}
	}
	return reached
}

func withMilestone(known []scenarios.Predicate, p scenarios.Predicate) []scenarios.Predicate {
	if slices.ContainsFunc(known, func(m scenarios.Predicate) bool { return m.Phase == p.Phase && maps.Equal(m.Conditions, p.Conditions) }) {
		return known
	}
	return append(known, p)
}

func (s *survey) notePod(target *scenarios.Target, pod *corev1.Pod) {
	script := kubeletfake.NewMatcher(target.Pods).Next(pod)
	for i, c := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
		if slices.ContainsFunc(s.containers, func(known container) bool { return known.name == c.Name }) {
			continue
		}
		found := container{
			name: c.Name, hooks: c.Lifecycle != nil,
			restarts: pod.Spec.RestartPolicy != corev1.RestartPolicyNever || c.RestartPolicy != nil,
		}
		if runs := script.For(pod, c.Name).Runs; len(runs) > 0 {
			found.usual = runs[len(runs)-1]
		} else if i >= len(pod.Spec.Containers) && c.RestartPolicy == nil {
			found.usual = kubeletfake.Run{After: time.Second, Exit: new(int32(0))}
		}
		s.containers = append(s.containers, found)
	}
}

func addNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
