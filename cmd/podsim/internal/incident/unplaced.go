package incident

import (
	"regexp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/internal/podfacts"
	"github.com/podsim/podsim/scenarios"
)

var (
	insufficient = regexp.MustCompile(`Insufficient (cpu|memory|ephemeral-storage)\b`)
	// pastAnyNode is more than a simulated node has.
	pastAnyNode = corev1.ResourceList{
		corev1.ResourceCPU: resource.MustParse("100"), corev1.ResourceMemory: resource.MustParse("1Ti"),
		corev1.ResourceEphemeralStorage: resource.MustParse("1Ti"),
	}
)

// reject has the kubelet refuse the pod. It lists a refused pod's containers only after an edit.
func (p *planner) reject() {
	p.script.Reject = p.incident.Status.Reason
	if len(p.incident.Status.ContainerStatuses) > 0 || p.incident.DeletionTimestamp != nil {
		p.then(expectStep(scenarios.Predicate{Phase: string(corev1.PodFailed)}))
	}
	if len(p.incident.Status.ContainerStatuses) > 0 {
		edit := scenarios.Fields{"metadata": scenarios.Fields{"annotations": scenarios.Fields{"example.com/edited": "once"}}}
		p.then(scenarios.Step{Patch: &scenarios.Patch{Merge: edit}})
	}
	p.deleteIfItWas()
}

func (p *planner) leaveUnscheduled() {
	spec, scheduled := &p.pod.Spec, podfacts.Condition(p.incident, corev1.PodScheduled)
	switch short := insufficient.FindStringSubmatch(scheduled.Message); {
	case len(spec.SchedulingGates) > 0:
	case scheduled.Status != corev1.ConditionFalse:
		spec.SchedulerName = "absent-scheduler"
	case short != nil && len(spec.Containers) > 0:
		name := corev1.ResourceName(short[1])
		spec.Containers[0].Resources.Requests = corev1.ResourceList{name: pastAnyNode[name]}
	default:
		spec.NodeSelector = map[string]string{"example.com/node": "absent"}
	}
	if p.incident.DeletionTimestamp != nil && scheduled.Status == corev1.ConditionFalse {
		unscheduled := map[string]metav1.ConditionStatus{string(corev1.PodScheduled): metav1.ConditionFalse}
		p.then(expectStep(scenarios.Predicate{Conditions: unscheduled}))
	}
	p.deleteIfItWas()
}
