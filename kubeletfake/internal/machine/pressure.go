package machine

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/podresources"
	"github.com/podsim/podsim/internal/script"
)

// Shortage is a resource of which a node has less than its hard threshold for evictions.
type Shortage struct {
	Condition corev1.NodeConditionType
	Resource  corev1.ResourceName
	// Threshold and Available are quantities, for messages.
	Threshold, Available string
	Outcome              EvictionOutcome
}

// defaultUsage is what a container uses of memory and of disk, unscripted.
const defaultUsage = "1Mi"

func (n *Node) pressureConditions() (all []corev1.NodeConditionType) {
	for _, s := range n.Shortages {
		all = append(all, s.Condition)
	}
	return all
}

// refusesUnderPressure lets a pod in that asks for resources, if only memory is short. It is evicted in its turn.
func (n *Node) refusesUnderPressure(pod *corev1.Pod) bool {
	switch {
	case len(n.Shortages) == 0 || IsCritical(pod):
		return false
	case len(n.Shortages) > 1 || n.Shortages[0].Condition != corev1.NodeMemoryPressure:
		return true
	default:
		const effect = corev1.TaintEffectNoSchedule
		return isBestEffort(pod) && !tolerates(pod, effect, corev1.Taint{Key: corev1.TaintNodeMemoryPressure, Effect: effect})
	}
}

func isBestEffort(pod *corev1.Pod) bool {
	none := func(list corev1.ResourceList) bool { return list.Cpu().IsZero() && list.Memory().IsZero() }
	return none(podresources.Requests(pod)) && none(podresources.Limits(pod))
}

// Evictable reports whether the kubelet could pick the pod to make room.
func (p *Pod) Evictable() bool {
	return p.agent != nil && p.agent.state == syncing && !IsCritical(p.api)
}

// EvictOne evicts the pod that a kubelet would pick for a shortage, and returns it, or nil. Of equals it takes the first.
func EvictOne(now time.Time, pods []*Pod, s Shortage) *Pod {
	pods = slices.DeleteFunc(slices.Clone(pods), func(p *Pod) bool { return !p.Evictable() || !p.agent.begun })
	if len(pods) == 0 {
		return nil
	}
	victim := slices.MinFunc(pods, func(x, y *Pod) int { return slices.Compare(x.rank(s.Resource), y.rank(s.Resource)) })
	victim.endSoon(now, ending{reason: reasonEvicted, message: victim.pressureMessage(s), outcome: s.Outcome, disrupts: true})
	return victim
}

// rank sorts pods: those that use more than they ask for, then those of low priority, then those that are furthest over.
// A pod of which nothing runs has no figures, which counts as being furthest over.
func (p *Pod) rank(name corev1.ResourceName) []int64 {
	request := podresources.Requests(p.api)[name]
	over, measured := -request.Value(), int64(0)
	for spec := range containersOf(p.api) {
		if used, runs := p.usage(spec, name); runs {
			over, measured = over+used.Value(), 1
		}
	}
	var within int64
	if measured > 0 && over <= 0 {
		within = 1
	}
	return []int64{within, int64(ptr.Deref(p.api.Spec.Priority, 0)), measured, -over}
}

// usage is what a container uses, if it runs. Of anything but memory and disk, each uses one.
func (p *Pod) usage(spec *corev1.Container, name corev1.ResourceName) (used resource.Quantity, runs bool) {
	proc := p.runtime.find(func(proc *process) bool { return proc.name == spec.Name && proc.running() })
	if proc == nil {
		return used, false
	}
	uses := ptr.Deref(proc.script.Container.Uses, script.Usage{})
	text, counted := map[corev1.ResourceName]string{corev1.ResourceMemory: uses.Memory, corev1.ResourceEphemeralStorage: uses.Disk}[name]
	if !counted {
		return *resource.NewQuantity(1, resource.DecimalSI), true
	}
	used, err := resource.ParseQuantity(cmp.Or(text, defaultUsage))
	if err != nil {
		p.notModelled(fmt.Sprintf("the script of its container %s uses %q, which is not an amount", spec.Name, text))
	}
	return *resource.NewQuantity(used.Value(), resource.BinarySI), true
}

func (p *Pod) pressureMessage(s Shortage) string {
	message := fmt.Sprintf("The node was low on resource: %s. Threshold quantity: %s, available: %s. ",
		s.Resource, s.Threshold, s.Available)
	if s.Condition == corev1.NodePIDPressure {
		return message
	}
	for spec := range containersOf(p.api) {
		request := spec.Resources.Requests[s.Resource]
		if used, runs := p.usage(spec, s.Resource); runs && used.Cmp(request) > 0 {
			message += fmt.Sprintf("Container %s was using %s, request is %s, has larger consumption of %s. ",
				spec.Name, &used, &request, s.Resource)
		}
	}
	return message
}
