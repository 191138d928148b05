package explore

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsim/podsim/internal/podfacts"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
	"github.com/podsim/podsim/sim/trace"
)

const mostSubjects = 3

func pickFrom[T any](list []T, pick int) T { return list[pick%len(list)] }

// aim returns a move's steps with their objects filled in, or none if there is nothing to strike.
func (st *stage) aim(m move) []step {
	switch m.aim {
	case atNewSubject:
		return st.aimCreate(m.steps[0])
	case atSubject:
		if subjects := st.strikable(st.explorer.target.Kind()); len(subjects) > 0 {
			return withObject(m.steps, st.subjectSelector(pickFrom(subjects, m.pick)))
		}
	case atOwned:
		if owned := st.ownedByASubject(); len(owned) > 0 {
			return withObject(m.steps, st.exactly(pickFrom(owned, m.pick)))
		}
	case atPod, atContainer:
		return st.aimAtPod(m)
	case atNode:
		return []step{{Node: &scenarios.Node{Action: m.steps[0].Node.Action, Name: st.nodeName(m.pick)}}}
	case atTrouble:
		return st.aimCure(m.pick)
	case atNothing:
		return m.steps
	}
	return nil
}

// aimCue points an expectation at the subject that the move will strike.
func (st *stage) aimCue(m move) []step {
	if len(m.cue) == 0 || m.cue[0].Expect == nil || m.cue[0].Expect.Object != nil {
		return m.cue
	}
	subjects := st.strikable(st.explorer.target.Kind())
	if len(subjects) == 0 {
		return nil
	}
	return withObject(m.cue, st.subjectSelector(pickFrom(subjects, m.pick)))
}

// aimCreate names a further subject. Once all are gone it takes the first one's
// name again, which is when a controller mistakes what is left for its own.
func (st *stage) aimCreate(s step) []step {
	if st.subjects >= mostSubjects {
		return nil
	}
	if len(st.session.World().List(st.explorer.target.Kind())) == 0 {
		return []step{s}
	}
	fields := maps.Clone(*s.Create)
	metadata := map[string]any{}
	if given, ok := fields["metadata"].(map[string]any); ok {
		maps.Copy(metadata, given)
	}
	metadata["name"] = fmt.Sprintf("other-%d", st.subjects)
	fields["metadata"] = metadata
	return []step{{Create: &fields}}
}

func (st *stage) aimCure(pick int) []step {
	if len(st.cures) == 0 {
		return nil
	}
	cure := pickFrom(st.cures, pick)
	switch {
	case cure.Probe != nil && !st.stillLive(cure.Probe.Pod):
		return nil
	case cure.Watch != nil && pick%7 < 2:
		cure.Watch = &sim.WatchFault{Release: sim.ReleaseAll}
	}
	return []step{cure}
}

func (st *stage) aimAtPod(m move) []step {
	pods := st.livePods()
	if containerOf(new(m.steps[0])) == nil { // a deletion or a patch can strike an ended pod too
		pods = st.strikable(podKind)
	}
	if len(pods) == 0 {
		return nil
	}
	pod := pickFrom(pods, m.pick)
	steps := withObject(m.steps, st.exactly(pod))
	for i := range steps {
		at := containerOf(&steps[i])
		if at == nil {
			continue
		}
		at.Pod = st.exactly(pod)
		if names := containersToStrike(pod.Pod()); m.aim == atContainer && len(pod.Pod().Spec.Containers)+len(pod.Pod().Spec.InitContainers) > 1 {
			at.Name = pickFrom(names, m.pick/len(pods))
		}
	}
	return steps
}

// containersToStrike returns those that run, or else those that should soon.
func containersToStrike(pod *corev1.Pod) (names []string) {
	for _, status := range slices.Concat(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses) {
		if status.State.Running != nil {
			names = append(names, status.Name)
		}
	}
	if len(names) == 0 {
		for _, c := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
			names = append(names, c.Name)
		}
	}
	return names
}

func (st *stage) strikable(kind schema.GroupKind) []*trace.Object {
	return slices.DeleteFunc(st.session.World().List(kind), st.spares)
}

// spares reports whether an object is in "default", by which a selector means the run's own namespace, or among a live cluster's own.
func (st *stage) spares(o *trace.Object) bool {
	return o.Meta().Namespace == metav1.NamespaceDefault || o.Meta().Namespace == metav1.NamespaceSystem && !st.explorer.virtual()
}

// namespaceOf returns what a selector gives as an object's namespace.
func (st *stage) namespaceOf(o *trace.Object) string {
	if o.Meta().Namespace == st.session.Namespace() {
		return ""
	}
	return o.Meta().Namespace
}

func (st *stage) livePods() []*trace.Object {
	return slices.DeleteFunc(st.strikable(podKind), func(o *trace.Object) bool { return podfacts.Ended(o.Pod()) })
}

func (st *stage) stillLive(pod *scenarios.Selector) bool {
	return slices.ContainsFunc(st.livePods(), func(o *trace.Object) bool {
		return st.namespaceOf(o) == pod.Namespace && (o.Meta().Name == pod.Name || pod.Nth > 0 && st.session.Ordinal(o) == pod.Nth)
	})
}

func (st *stage) ownedByASubject() (owned []*trace.Object) {
	for _, subject := range st.session.World().List(st.explorer.target.Kind()) {
		owned = append(owned, st.session.World().Owned(subject.Meta().UID)...)
	}
	return slices.DeleteFunc(owned, func(o *trace.Object) bool { return o.Pod() != nil || st.spares(o) })
}

// nodeName prefers a node that has pods. It is "" where there is only one node.
func (st *stage) nodeName(pick int) string {
	count := max(st.scenario.Nodes, st.explorer.target.Nodes)
	if count < 2 {
		return ""
	}
	if pods := st.livePods(); len(pods) > 0 && pickFrom(pods, pick).Pod().Spec.NodeName != "" {
		return pickFrom(pods, pick).Pod().Spec.NodeName
	}
	return runspec.NodeName(pick%count + 1)
}

// exactly selects an object in a way that still means it when other steps are
// removed. A name that is not a subject's may be random, so it is counted instead.
func (st *stage) exactly(o *trace.Object) *scenarios.Selector {
	if o.GroupKind() == st.explorer.target.Kind() {
		return &scenarios.Selector{Kind: o.GroupKind().Kind, Namespace: st.namespaceOf(o), Name: o.Meta().Name}
	}
	return &scenarios.Selector{Kind: o.GroupKind().Kind, Namespace: st.namespaceOf(o), Nth: st.session.Ordinal(o)}
}

func (st *stage) subjectSelector(o *trace.Object) *scenarios.Selector {
	if st.subjects == 1 {
		return nil
	}
	return st.exactly(o)
}

func withObject(templates []step, object *scenarios.Selector) []step {
	steps := slices.Clone(templates)
	for i := range steps {
		if field := objectOf(&steps[i]); field != nil {
			*field = object
		}
	}
	return steps
}

// own replaces what a field points to by a copy, so that the step can be changed.
func own[T any](field **T) *T {
	*field = new(**field)
	return *field
}

// objectOf gives a step its own copy of its verb, and returns the verb's object field, if it has one.
func objectOf(s *step) **scenarios.Selector {
	switch {
	case s.Delete != nil:
		return &own(&s.Delete).Object
	case s.Patch != nil:
		return &own(&s.Patch).Object
	case s.Do != nil:
		return &own(&s.Do).Object
	case s.Expect != nil:
		return &own(&s.Expect).Object
	}
	return nil
}

// containerOf is as objectOf, for the verbs that strike a container.
func containerOf(s *step) *scenarios.Container {
	switch {
	case s.Exit != nil:
		return &own(&s.Exit).Container
	case s.Kill != nil:
		return &own(&s.Kill).Container
	case s.OOMKill != nil:
		return own(&s.OOMKill)
	case s.LoseContainer != nil:
		return own(&s.LoseContainer)
	case s.Probe != nil:
		return &own(&s.Probe).Container
	case s.Evict != nil:
		return &own(&s.Evict).Container
	}
	return nil
}
