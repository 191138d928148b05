package incident

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/podfacts"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/scenarios"
)

// An ending is what happened to the pod as a whole.
type ending int

const (
	noEnding ending = iota
	deleted
	evictedByAPI
	preempted
	evictedByTaint
	nodeDeleted
	evictedByKubelet
	evictedByPressure
	shutDown
	pastDeadline
)

// evicts reports whether the kubelet removes the pod's containers as they end.
func (e ending) evicts() bool { return e == evictedByKubelet || e == evictedByPressure }

// longestKept bounds a deadline or a grace period, through which other containers may crash without end.
const longestKept = time.Hour

var disruptions = map[string]ending{
	"EvictionByEvictionAPI": evictedByAPI, corev1.PodReasonPreemptionByScheduler: preempted,
	"DeletionByTaintManager": evictedByTaint, "DeletionByPodGC": nodeDeleted,
}

func endingOf(pod *corev1.Pod) ending {
	switch byOthers := disruptions[disruption(pod)]; {
	case pod.Status.Reason == reasonDeadline:
		return pastDeadline
	case lowOn.MatchString(kubeletsWords(pod)):
		return evictedByPressure
	case containsAny(kubeletsWords(pod), "imminent node shutdown", "Node is shutting"):
		return shutDown
	case pod.Status.Reason == reasonEvicted:
		return evictedByKubelet
	case byOthers != noEnding:
		return byOthers
	case pod.DeletionTimestamp != nil:
		return deleted
	case podfacts.Ended(pod) && restartPolicy(pod) == corev1.RestartPolicyAlways:
		// Such a pod never ends by itself, and an eviction need not leave a reason behind.
		return evictedByKubelet
	default:
		return noEnding
	}
}

func (p *planner) end() {
	lost := lostItsNode(p.incident) && p.ending != evictedByTaint && p.ending != nodeDeleted
	if p.ending == pastDeadline && p.keepDeadline() {
		p.deleteIfItWas()
		return
	}
	var steps []scenarios.Step
	if lost {
		steps = append(steps, nodeStep(scenarios.NodeDown))
	}
	if lost && p.ending != noEnding {
		steps = append(steps, expectCondition(corev1.PodReady, metav1.ConditionFalse))
	}
	p.await(p.settled, append(steps, p.endingSteps()...)...)
	if p.ending == deleted || p.ending == pastDeadline || p.ending == shutDown || p.ending.evicts() {
		p.deleteIfItWas()
	}
}

func (p *planner) endingSteps() []scenarios.Step {
	evict := func(by scenarios.Evictor, outcome kubeletfake.EvictOutcome) []scenarios.Step {
		return []scenarios.Step{{Evict: &scenarios.Evict{By: by, Outcome: outcome}}}
	}
	switch p.ending {
	case deleted:
		return []scenarios.Step{p.deletion()}
	case evictedByAPI:
		return evict(scenarios.ByAPI, "")
	case preempted:
		return evict(scenarios.ByPreemption, "")
	case evictedByKubelet:
		p.keepStorageLimits()
		return evict(scenarios.ByKubelet, evictionOutcome(p.incident))
	case evictedByPressure:
		return []scenarios.Step{pressureStep(p.pressure())}
	case shutDown:
		return []scenarios.Step{nodeStep(scenarios.NodeShutdown)}
	case pastDeadline:
		return []scenarios.Step{patchSpec(scenarios.Fields{"activeDeadlineSeconds": 1})}
	case nodeDeleted:
		return []scenarios.Step{nodeStep(scenarios.NodeDelete)}
	case evictedByTaint:
		steps := []scenarios.Step{nodeStep(scenarios.NodeDown), expectCondition(corev1.DisruptionTarget, metav1.ConditionTrue)}
		if !lostItsNode(p.incident) {
			steps = append(steps, nodeStep(scenarios.NodeUp))
		}
		return steps
	default:
		return nil
	}
}

func (p *planner) keepDeadline() bool {
	limit := p.incident.Spec.ActiveDeadlineSeconds
	if p.bySteps || limit == nil || *limit > int64(longestKept.Seconds()) {
		return false
	}
	p.pod.Spec.ActiveDeadlineSeconds = limit
	return true
}

// deleteIfItWas deletes a pod whose status has another cause, once that has taken effect.
func (p *planner) deleteIfItWas() {
	if p.incident.DeletionTimestamp == nil || p.ending == deleted {
		return
	}
	if p.ending != noEnding {
		p.then(expectStep(scenarios.Predicate{Phase: string(p.incident.Status.Phase)}))
	} else if len(p.pod.Finalizers) == 0 {
		// Without one it would be gone at once, before anyone could write to it.
		p.pod.Finalizers = []string{"example.com/hold"}
	}
	p.then(p.deletion())
}

// deletion ignores the zero grace of an ended pod, which is from the kubelet's own deletion.
func (p *planner) deletion() scenarios.Step {
	step := &scenarios.Delete{}
	usual := ptr.Deref(p.incident.Spec.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds)
	switch grace := ptr.Deref(p.incident.DeletionGracePeriodSeconds, usual); {
	case grace <= 0:
		step.Force = !podfacts.Ended(p.incident)
	case grace != usual:
		step.Grace = ptr.To(time.Duration(min(grace, int64(longestKept.Seconds()))) * time.Second)
	}
	return scenarios.Step{Delete: step}
}

func evictionOutcome(pod *corev1.Pod) kubeletfake.EvictOutcome {
	switch {
	case pod.Status.Phase == corev1.PodSucceeded:
		return kubeletfake.EvictSucceeded
	case slices.ContainsFunc(podfacts.Containers(pod), func(s corev1.ContainerStatus) bool {
		return s.State.Terminated != nil && s.State.Terminated.ExitCode != 0 && !vanished(s.State.Terminated)
	}):
		return kubeletfake.EvictKilled
	default:
		return kubeletfake.EvictUnknown
	}
}

// keepStorageLimits keeps what the eviction's message quotes.
func (p *planner) keepStorageLimits() {
	message := p.incident.Status.Message
	for _, v := range p.incident.Spec.Volumes {
		if v.EmptyDir != nil && v.EmptyDir.SizeLimit != nil && strings.Contains(message, `"`+v.Name+`"`) {
			p.pod.Spec.Volumes = append(p.pod.Spec.Volumes, v)
			return
		}
	}
	for i, c := range p.incident.Spec.Containers {
		if limit, ok := c.Resources.Limits[corev1.ResourceEphemeralStorage]; ok && strings.Contains(message, "ephemeral") {
			p.pod.Spec.Containers[i].Resources = corev1.ResourceRequirements{
				Limits:   corev1.ResourceList{corev1.ResourceEphemeralStorage: limit},
				Requests: corev1.ResourceList{corev1.ResourceEphemeralStorage: {}},
			}
		}
	}
}

func expectCondition(t corev1.PodConditionType, status metav1.ConditionStatus) scenarios.Step {
	return expectStep(scenarios.Predicate{Conditions: map[string]metav1.ConditionStatus{string(t): status}})
}
