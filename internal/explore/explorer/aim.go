package explorer

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsim/podsim/internal/podfacts"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/manifest"
	"github.com/podsim/podsim/internal/scenario/runner"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/sim/trace"
)

const mostSubjects = 3

func pickFrom[T any](list []T, pick int) T { return list[pick%len(list)] }

// An aimer fills in what planned steps leave open, from what exists in a run.
type aimer struct {
	*setting
	session  *runner.Session
	nodes    int
	subjects int // created so far
}

// aim returns a fault's steps with their objects filled in, or none if there is nothing to strike.
func (a *aimer) aim(f plannedFault) []step {
	switch f.aim {
	case verbs.AtNewSubject:
		return a.aimCreate(f.steps[0])
	case verbs.AtSubject:
		if len(a.fitting(f)) > 0 {
			return a.aimAtSubject(f.steps, f)
		}
	case verbs.AtOwned:
		if owned := a.ownedByASubject(); len(owned) > 0 {
			return allOn(f.steps, a.exactly(pickFrom(owned, f.pick)))
		}
	case verbs.AtPod, verbs.AtContainer:
		return a.aimAtPod(f)
	case verbs.AtNode:
		return []step{verbs.Of(f.steps[0]).OnNode(a.nodeName(f.pick))}
	case verbs.AtNothing:
		return f.steps
	}
	return nil
}

// aimMoment points an expectation at the subject that the fault will strike.
func (a *aimer) aimMoment(f plannedFault) []step {
	if len(f.moment) > 0 && verbs.Of(f.moment[0]).Aim() == verbs.AtSubject {
		return a.aimAtSubject(f.moment, f)
	}
	return f.moment
}

// aimAtSubject points steps at a subject that the fault fits. If it fits none, they go to any that may yet come to fit it.
func (a *aimer) aimAtSubject(steps []step, f plannedFault) []step {
	subjects := a.fitting(f)
	if len(subjects) == 0 {
		subjects = a.strikable(a.target.Kind())
	}
	switch {
	case len(subjects) == 0:
		return nil
	case a.subjects == 1:
		return allOn(steps, nil)
	default:
		return allOn(steps, a.exactly(pickFrom(subjects, f.pick)))
	}
}

// fitting returns the subjects that a fault applies to now.
func (a *aimer) fitting(f plannedFault) []*trace.Object {
	return slices.DeleteFunc(a.strikable(a.target.Kind()), func(o *trace.Object) bool {
		return len(f.steps) > 0 && !a.session.Fits(f.steps[0], o)
	})
}

// aimCreate names a further subject. Once all are gone it takes the first one's
// name again, which is when a controller mistakes what is left for its own.
func (a *aimer) aimCreate(create step) []step {
	if a.subjects >= mostSubjects {
		return nil
	}
	if len(a.session.World().List(a.target.Kind())) == 0 {
		return []step{create}
	}
	return []step{{Create: new(manifest.Named(*create.Create, fmt.Sprintf("other-%d", a.subjects)))}}
}

func (a *aimer) aimAtPod(f plannedFault) []step {
	pods := a.livePods()
	if _, strikesContainer := verbs.Of(f.steps[0]).Container(); !strikesContainer { // a deletion or a patch can strike an ended pod too
		pods = a.strikable(podKind)
	}
	if len(pods) == 0 {
		return nil
	}
	pod := pickFrom(pods, f.pick)
	steps := allOn(f.steps, a.exactly(pod))
	if spec := pod.Pod().Spec; f.aim == verbs.AtContainer && len(spec.Containers)+len(spec.InitContainers) > 1 {
		container := verbs.Container{Pod: a.exactly(pod), Name: pickFrom(containersToStrike(pod.Pod()), f.pick/len(pods))}
		for i, s := range steps {
			steps[i] = verbs.Of(s).OnContainer(container)
		}
	}
	return steps
}

func allOn(steps []step, object *verbs.Selector) (aimed []step) {
	for _, s := range steps {
		aimed = append(aimed, verbs.Of(s).On(object))
	}
	return aimed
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

func (a *aimer) strikable(kind schema.GroupKind) []*trace.Object {
	return slices.DeleteFunc(a.session.World().List(kind), a.spares)
}

// spares reports whether an object is among a live cluster's own, or in "default", by which a selector means the run's namespace.
func (a *aimer) spares(o *trace.Object) bool {
	return o.Meta().Namespace == metav1.NamespaceDefault || o.Meta().Namespace == metav1.NamespaceSystem && !a.virtual
}

// namespaceOf returns what a selector gives as an object's namespace.
func (a *aimer) namespaceOf(o *trace.Object) string {
	if o.Meta().Namespace == a.session.Env().Namespace {
		return ""
	}
	return o.Meta().Namespace
}

func (a *aimer) livePods() []*trace.Object {
	return slices.DeleteFunc(a.strikable(podKind), func(o *trace.Object) bool { return podfacts.Ended(o.Pod()) })
}

func (a *aimer) stillLive(pod *verbs.Selector) bool {
	return slices.ContainsFunc(a.livePods(), func(o *trace.Object) bool {
		return a.namespaceOf(o) == pod.Namespace && (o.Meta().Name == pod.Name || pod.Nth > 0 && a.session.Ordinal(o) == pod.Nth)
	})
}

func (a *aimer) ownedByASubject() (owned []*trace.Object) {
	for _, subject := range a.session.World().List(a.target.Kind()) {
		owned = append(owned, a.session.World().Owned(subject.Meta().UID)...)
	}
	return slices.DeleteFunc(owned, func(o *trace.Object) bool { return o.Pod() != nil || a.spares(o) })
}

// nodeName prefers a node that has pods. It is "" where there is only one node.
func (a *aimer) nodeName(pick int) string {
	if a.nodes < 2 {
		return ""
	}
	if pods := a.livePods(); len(pods) > 0 && pickFrom(pods, pick).Pod().Spec.NodeName != "" {
		return pickFrom(pods, pick).Pod().Spec.NodeName
	}
	return runspec.NodeName(pick%a.nodes + 1)
}

// exactly selects an object in a way that still means it when other steps are
// removed. A name that is not a subject's may be random, so it is counted instead.
func (a *aimer) exactly(o *trace.Object) *verbs.Selector {
	if o.GroupKind() == a.target.Kind() {
		return &verbs.Selector{Kind: o.GroupKind().Kind, Namespace: a.namespaceOf(o), Name: o.Meta().Name}
	}
	return &verbs.Selector{Kind: o.GroupKind().Kind, Namespace: a.namespaceOf(o), Nth: a.session.Ordinal(o)}
}
