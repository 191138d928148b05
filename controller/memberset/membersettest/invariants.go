package membersettest

import (
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/controller/internal/targetkit"
	ms "github.com/podsim/podsim/controller/memberset"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/sim/trace"
)

func rules() properties.Rules {
	return properties.Rules{
		Phase:       phase,
		Transitions: map[string][]string{"Ready": {"NotReady"}, "NotReady": {"Ready"}},
		Invariants: []properties.Invariant{
			{Name: "one-pod-per-member", Guarantee: "No member has two pods.", Always: onePodPerMember},
			{
				Name:      "member-transitions",
				Guarantee: "A member's phase changes only as its diagram allows.",
				Always:    eachWritten(legalTransition),
			},
			{
				Name:      "conditions-agree",
				Guarantee: "Ready implies Serving, Started and initialized; Terminated implies neither Ready nor Serving.",
				Always:    eachWritten(conditionsAgree),
			},
			{
				Name:      "ready-has-a-pod",
				Guarantee: "A member that is known to have no pod is neither Ready nor Serving.",
				Always:    eachWritten(readyHasPod),
			},
			{
				Name:      "set-follows-members",
				Guarantee: "The set is Ready exactly when all members are, and at most one is Upgrading.",
				Always:    setFollowsMembers,
			},
			{
				Name:      "finalizer-held",
				Guarantee: "A member's finalizer stays while its server runs, is reachable and has a node.",
				Monitor:   finalizerHeld,
			},
			{
				Name:      "failure-has-a-cause",
				Guarantee: "Every termination on record happened, and is on record once; Terminated and Failed have their causes.",
				Monitor:   failureHasCause,
			},
			{
				Name:      "failure-is-reported",
				Guarantee: "A pod that is dead or gone for 5 s makes its member Terminated, and an exit is on record as soon.",
				Monitor:   failureIsReported,
			},
			{
				Name: "members-recover",
				Guarantee: "Once faults stop, dead pods are replaced, " +
					"and every member is Ready or Failed unless its live pod is not ready.",
				Eventually: eachMember(recovers),
			},
			{
				Name:       "terminating-ends",
				Guarantee:  "Once faults stop, no pod lingers but for someone else's finalizer.",
				Eventually: terminatingEnds,
			},
			{
				Name:       "status-follows-pods",
				Guarantee:  "Once faults stop, each member's conditions and its pod's labels and finalizer match what is so.",
				Eventually: eachMember(followsPod),
			},
			{
				Name:       "members-match-spec",
				Guarantee:  "Once faults stop, each group has as many members as the spec says.",
				Eventually: membersMatchSpec,
			},
			{
				Name:       "scheduling-is-reported",
				Guarantee:  "Once faults stop, the set has PodSchedulingFailure exactly when a pod is unscheduled.",
				Eventually: schedulingIsReported,
			},
		},
	}
}

func phase(o *trace.Object) string {
	switch trace.As[ms.MemberSet](o).Status.Conditions.Get(ms.Ready).Status {
	case "":
		return ""
	case corev1.ConditionTrue:
		return "Ready"
	default:
		return "NotReady"
	}
}

func onePodPerMember(s *properties.State) error {
	if s.Entry.Type != trace.Added {
		return nil
	}
	pods := map[string]string{}
	for _, pod := range s.Pods() {
		id := pod.Labels[ms.MemberLabel]
		if other, taken := pods[id]; taken && id != "" {
			return fmt.Errorf("member %s has the pods %s and %s", id, other, pod.Name)
		}
		pods[id] = pod.Name
	}
	return nil
}

var memberTransitions = map[ms.Phase][]ms.Phase{
	"":           {ms.None},
	ms.None:      {ms.Pending, ms.ShuttingDown},
	ms.Pending:   {ms.Created, ms.ShuttingDown},
	ms.Created:   {ms.None, ms.Rotating, ms.Upgrading, ms.ShuttingDown, ms.Failed},
	ms.Rotating:  {ms.None, ms.ShuttingDown},
	ms.Upgrading: {ms.None, ms.ShuttingDown},
	ms.Failed:    {ms.None, ms.ShuttingDown},
}

func legalTransition(_ *properties.State, was, is *ms.Member) error {
	if was.Phase != is.Phase && !slices.Contains(memberTransitions[was.Phase], is.Phase) {
		return fmt.Errorf("went from %q to %s", was.Phase, is.Phase)
	}
	return nil
}

func conditionsAgree(_ *properties.State, _, m *ms.Member) error {
	switch is := m.Conditions.IsTrue; {
	case is(ms.Ready) && (!is(ms.Serving) || !is(ms.Started) || !m.Initialized):
		return errors.New("is Ready, but not also Serving, Started and initialized")
	case is(ms.Terminated) && m.PodUID != "" && is(ms.Serving):
		return errors.New("is Terminated, and still Serving")
	}
	return nil
}

func readyHasPod(_ *properties.State, _, m *ms.Member) error {
	if m.PodUID == "" && (m.Conditions.IsTrue(ms.Ready) || m.Conditions.IsTrue(ms.Serving)) {
		return fmt.Errorf("is in %s with no pod, and still Ready or Serving", m.Phase)
	}
	return nil
}

func setFollowsMembers(s *properties.State) error {
	if s.Entry.Object != s.Object || s.Phase == "" {
		return nil
	}
	allReady, upgrading := true, 0
	for _, m := range setOf(s).Status.Members {
		allReady = allReady && m.Conditions.IsTrue(ms.Ready)
		if m.Phase == ms.Upgrading {
			upgrading++
		}
	}
	switch {
	case allReady != (s.Phase == "Ready"):
		return fmt.Errorf("the set is %s, but its members say otherwise", s.Phase)
	case upgrading > 1:
		return fmt.Errorf("%d members are Upgrading", upgrading)
	}
	return nil
}

func finalizerHeld() properties.Check {
	// missing holds when each node was last missing: one may register again between a read and the write.
	missing := map[string]time.Duration{}
	return func(s *properties.State) error {
		if o := s.Entry.Object; o != nil && o.GroupKind() == nodeKind && s.Entry.Type == trace.Added {
			missing[o.Meta().Name] = s.Entry.At
		}
		if s.Entry.Actor != trace.ActorController || s.Entry.Previous == nil || !isManaged(s) {
			return nil
		}
		was := s.Entry.Previous.Pod()
		kept := s.Entry.Type != trace.Deleted && slices.Contains(s.Entry.Object.Meta().Finalizers, ms.Finalizer)
		if was == nil || !slices.Contains(was.Finalizers, ms.Finalizer) || kept {
			return nil
		}
		m := memberByID(setOf(s), was.Labels[ms.MemberLabel])
		back, ever := missing[was.Spec.NodeName]
		nodeGone := targetkit.Node(s, was.Spec.NodeName) == nil || (ever && s.Entry.At-back < targetkit.RetryTime)
		if m == nil || m.PodUID != was.UID || !serverRuns(was) || nodeGone {
			return nil
		}
		reachable := m.Conditions.Get(ms.Reachable)
		if reachable.Status == corev1.ConditionFalse &&
			s.Now().Sub(reachable.LastTransitionTime.Time) >= targetkit.DurationOption(s, "unreachableTimeout") {
			return nil
		}
		if was.DeletionTimestamp != nil && s.Now().Sub(deletionBegan(was, m)) >= targetkit.DurationOption(s, "forceDeleteAfter") {
			return nil
		}
		return fmt.Errorf("pod %s lost its finalizer while its server ran", was.Name)
	}
}

func deletionBegan(pod *corev1.Pod, m *ms.Member) time.Time {
	began := pod.DeletionTimestamp.Add(-time.Duration(*pod.DeletionGracePeriodSeconds) * time.Second)
	if noted := m.Conditions.Get(ms.Terminating).LastTransitionTime; !noted.IsZero() && noted.Time.Before(began) {
		return noted.Time
	}
	return began
}
