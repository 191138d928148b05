package membersettest

import (
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/controller/internal/podstatus"
	ms "github.com/podsim/podsim/controller/memberset"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/sim/trace"
)

// heldByOthers reports whether only someone else's finalizer keeps the pod.
func heldByOthers(pod *corev1.Pod) bool {
	return pod != nil && pod.DeletionTimestamp != nil && *pod.DeletionGracePeriodSeconds == 0 &&
		!slices.Contains(pod.Finalizers, ms.Finalizer)
}

// nameTaken reports whether a pod that is not the set's has the member's pod name.
func nameTaken(s *properties.State, m *ms.Member) bool {
	other := s.World.Get(podKind, types.NamespacedName{Namespace: s.Object.Meta().Namespace, Name: m.PodName})
	return other != nil && !slices.Contains(s.Pods(), other.Pod())
}

func recovers(s *properties.State, m *ms.Member) error {
	pod := podOf(s, m)
	switch {
	case heldByOthers(pod), m.Phase == ms.Pending && nameTaken(s, m):
		return nil
	case m.Phase == ms.Failed && pod != nil:
		return errors.New("is Failed, and still has a pod")
	case m.Phase == ms.Failed && !groupOf(setOf(s), m).Stateful && m.Replaces == "":
		return errors.New("is stateless and Failed, and was not replaced")
	case m.Phase == ms.Failed:
		return nil
	case m.Phase != ms.Created:
		return fmt.Errorf("is still in %s", m.Phase)
	case death(pod) != "":
		return fmt.Errorf("still has a pod that %s", death(pod))
	case m.Conditions.IsTrue(ms.Terminated):
		return errors.New("is still Terminated")
	case podstatus.Is(pod, corev1.PodReady) && !m.Conditions.IsTrue(ms.Ready):
		return errors.New("is not Ready, though its pod is")
	case hasDeadSidecar(pod) &&
		!slices.ContainsFunc(setOf(s).Status.Members, func(other ms.Member) bool { return holdsUpOthers(s, &other) }):
		return errors.New("still has a pod whose sidecar has ended for good")
	}
	return nil
}

func hasDeadSidecar(pod *corev1.Pod) bool {
	return pod.Spec.RestartPolicy == corev1.RestartPolicyNever &&
		slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool { return c.State.Terminated != nil })
}

// holdsUpOthers reports whether the member is down in a way that rightly keeps others from being restarted.
func holdsUpOthers(s *properties.State, m *ms.Member) bool {
	pod := podOf(s, m)
	return !m.Conditions.IsTrue(ms.Ready) && (pod == nil || heldByOthers(pod) || !hasDeadSidecar(pod) || s.NodeDown(pod.Spec.NodeName))
}

func terminatingEnds(s *properties.State) error {
	for _, pod := range s.Pods() {
		if isManaged(s) && pod.DeletionTimestamp != nil && !heldByOthers(pod) && pod.Labels[ms.MemberLabel] != "" {
			return fmt.Errorf("pod %s is still being deleted, with a grace of %d s and the finalizers %v",
				pod.Name, *pod.DeletionGracePeriodSeconds, pod.Finalizers)
		}
	}
	return nil
}

func followsPod(s *properties.State, m *ms.Member) error {
	pod := podOf(s, m)
	if pod == nil || pod.DeletionTimestamp != nil || m.Phase != ms.Created {
		if pod == nil && (m.Conditions.IsTrue(ms.Ready) || m.Conditions.IsTrue(ms.Serving) || m.Conditions.IsTrue(ms.Terminating)) {
			return errors.New("has no pod, and is Ready, Serving or Terminating")
		}
		return nil
	}
	is := m.Conditions.IsTrue
	scheduled, server := pod.Spec.NodeName != "", podstatus.Container(pod, ms.ServerContainer)
	told := trace.As[corev1.ConfigMap](s.World.Get(configMapKind, types.NamespacedName{Namespace: pod.Namespace, Name: viewMap}))
	viewFails := slices.ContainsFunc(s.Pods(), func(p *corev1.Pod) bool { return toldOf(told, p) == viewError })
	reported := ms.View{Reachable: is(ms.Reachable), Maintenance: is(ms.MemberMaintenanceMode)}
	for _, fact := range []struct {
		what    string
		matches bool
	}{
		{"Scheduled", is(ms.Scheduled) == scheduled},
		{"Active", is(ms.Active) == serverRuns(pod)},
		{"Ready", !is(ms.Ready) || podstatus.Is(pod, corev1.PodReady)},
		{"Serving", (!is(ms.Serving) || server.Ready) && (is(ms.Serving) || !podstatus.Is(pod, corev1.ContainersReady))},
		{"the database's view", viewFails || viewOf(told, pod) == reported},
		{"the scheduled label", (pod.Labels[ms.ScheduledLabel] != "") == scheduled},
		{"the active label", (pod.Labels[ms.ActiveLabel] != "") == serverRuns(pod)},
		{"the zone label", pod.Labels[ms.ZoneLabel] == m.Zone && (m.Zone == "" || setOf(s).Spec.TopologyLabel != "")},
		{"the finalizer", slices.Contains(pod.Finalizers, ms.Finalizer)},
	} {
		if !fact.matches {
			return fmt.Errorf("is out of step with its pod in %s", fact.what)
		}
	}
	return nil
}

func membersMatchSpec(s *properties.State) error {
	if !isManaged(s) {
		return nil
	}
	set, surplus := setOf(s), map[string]int{}
	for _, m := range set.Status.Members {
		if m.Phase != ms.ShuttingDown {
			surplus[m.Group]++
		}
	}
	for _, g := range set.Spec.Groups {
		if surplus[g.Name] != g.Count {
			return fmt.Errorf("group %s has %d members, not %d", g.Name, surplus[g.Name], g.Count)
		}
		delete(surplus, g.Name)
	}
	if len(surplus) > 0 {
		return errors.New("a group that left the spec still has members")
	}
	return nil
}

func schedulingIsReported(s *properties.State) error {
	if !isManaged(s) {
		return nil
	}
	unscheduled := func(pod *corev1.Pod) bool { return pod.Spec.NodeName == "" && pod.DeletionTimestamp == nil }
	podless := func(m ms.Member) bool { return m.Phase != ms.Failed && !m.Conditions.IsTrue(ms.Scheduled) }
	switch reported := setOf(s).Status.Conditions.IsTrue(ms.PodSchedulingFailure); {
	case !reported && slices.ContainsFunc(s.Pods(), unscheduled):
		return errors.New("a pod is unscheduled, and the set does not say so")
	case reported && !slices.ContainsFunc(setOf(s).Status.Members, podless):
		return errors.New("all pods are scheduled, and the set still has PodSchedulingFailure")
	}
	return nil
}
