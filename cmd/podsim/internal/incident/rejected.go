package incident

import (
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/scenarios"
)

var (
	// rejectionPrefix is the kubelet's, or that of kubelets before 1.25.
	rejectionPrefix = regexp.MustCompile(`^Pod( was rejected:)? `)
	shortageOf      = map[corev1.NodeConditionType]kubeletfake.Resource{
		corev1.NodeMemoryPressure: kubeletfake.Memory, corev1.NodeDiskPressure: kubeletfake.Disk, corev1.NodePIDPressure: kubeletfake.PID,
	}
	nodeCondition = regexp.MustCompile(`[A-Z]\w+Pressure`)
)

// reject has the kubelet refuse the pod. It lists a refused pod's containers only after an edit.
func (p *planner) reject() {
	status := &p.incident.Status
	if p.troubleNodeFirst(); p.before == nil {
		p.script.Reject, p.script.RejectMessage = status.Reason, rejectionPrefix.ReplaceAllString(status.Message, "")
	} else {
		p.pod.Spec.NodeName = soleNode // past the scheduler, which keeps pods off such a node
	}
	if len(status.ContainerStatuses) > 0 || p.incident.DeletionTimestamp != nil {
		p.then(expectStep(scenarios.Predicate{Phase: string(corev1.PodFailed)}))
	}
	if len(status.ContainerStatuses) > 0 {
		edit := scenarios.Fields{"metadata": scenarios.Fields{"annotations": scenarios.Fields{"example.com/edited": "once"}}}
		p.then(scenarios.Step{Patch: &scenarios.Patch{Merge: edit}})
	}
	p.deleteIfItWas()
}

// troubleNodeFirst brings about the state of the node for which the pod was refused, if it was for that.
func (p *planner) troubleNodeFirst() {
	switch status := &p.incident.Status; {
	case status.Reason == "NodeShutdown" && strings.Contains(status.Message, "node is shutting down"):
		p.before = append(p.before, nodeStep(scenarios.NodeShutdown))
	case status.Reason == reasonEvicted && strings.Contains(status.Message, "The node had condition"):
		for _, condition := range nodeCondition.FindAllString(status.Message, len(shortageOf)) {
			if resource, known := shortageOf[corev1.NodeConditionType(condition)]; known {
				p.before = append(p.before, pressureStep(kubeletfake.Pressure{Resource: resource}))
			}
		}
	}
}
