package incident

import (
	"reflect"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/podfacts"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/scenarios"
)

// A guess settles what a status leaves open.
type guess struct {
	// stopped says that the containers ran until the pod's end stopped them, rather than ending first.
	stopped bool
	// bySteps has steps bring the last exits and the deadline about once all is in place. Left to
	// their own times, they may not come together as they did.
	bySteps bool
}

// guesses has the likelier first.
func guesses(pod *corev1.Pod) []guess {
	stopped := !endedBeforeDeletion(pod)
	return []guess{{stopped, false}, {stopped, true}, {!stopped, false}, {!stopped, true}}
}

// endedBeforeDeletion goes by the kubelet's own deletion, which comes right after the last exit.
func endedBeforeDeletion(pod *corev1.Pod) bool {
	const cleanUpTakes = 4 * time.Second
	if pod.DeletionTimestamp == nil || restartPolicy(pod) == corev1.RestartPolicyAlways {
		return false
	}
	asked := pod.DeletionTimestamp.Add(-time.Duration(ptr.Deref(pod.DeletionGracePeriodSeconds, 0)) * time.Second)
	return !slices.ContainsFunc(podfacts.Containers(pod), func(s corev1.ContainerStatus) bool {
		end := s.State.Terminated
		return end == nil || vanished(end) || asked.Sub(end.FinishedAt.Time) < cleanUpTakes
	})
}

// A plan is the causes that should give one pod its status. Its steps name no pod and no node.
type plan struct {
	pod    *corev1.Pod
	script kubeletfake.PodScript
	// before and after are the steps round the pod's creation.
	before, after []scenarios.Step
	// neighbour, if set, is a pod that is on its node before it. It has no name yet.
	neighbour *corev1.Pod
	// scheduled says that it must not be bound by hand.
	scheduled bool
}

func (p plan) troublesNode() bool {
	onNode := func(s scenarios.Step) bool { return s.Node != nil || patchesNode(s) }
	return p.neighbour != nil || slices.ContainsFunc(slices.Concat(p.before, p.after), onNode)
}

func patchesNode(s scenarios.Step) bool {
	return s.Patch != nil && s.Patch.Object != nil && s.Patch.Object.Kind == "Node"
}

// opening is how many steps it takes to make the pod, the last one included.
func (p plan) opening() int {
	if p.neighbour != nil {
		return len(p.before) + 2
	}
	return len(p.before) + 1
}

func (p *plan) setScript(container string, script kubeletfake.ContainerScript) {
	if reflect.ValueOf(script).IsZero() {
		return
	}
	if p.script.Containers == nil {
		p.script.Containers = map[string]kubeletfake.ContainerScript{}
	}
	p.script.Containers[container] = script
}

// A planner makes a plan. Containers add to its statuses and lists of steps, which go into the plan in this order.
type planner struct {
	plan
	guess
	incident *corev1.Pod
	ending   ending

	// rebooted has the containers that run at each reboot.
	rebooted []corev1.PodStatus
	// swapped, beforeFaults and settled are the containers as they must be before the swaps, the faults and the ending.
	swapped, beforeFaults, settled corev1.PodStatus
	swaps, faults                  []scenarios.Step
	// lateFaults come while the pod is being stopped.
	lateFaults []scenarios.Step
}

func planFor(incident *corev1.Pod, g guess) plan {
	p := &planner{plan: plan{pod: skeleton(incident)}, guess: g, incident: incident}
	switch {
	case wasRejected(incident):
		p.reject()
	case incident.Spec.NodeName == "" && len(podfacts.Containers(incident)) == 0:
		p.leaveUnscheduled()
	case len(podfacts.Containers(incident)) == 0:
		if p.scheduled = podfacts.Condition(incident, corev1.PodScheduled).Status != ""; !p.scheduled {
			p.pod.Spec.NodeName = soleNode
		} else if incident.DeletionTimestamp != nil {
			p.then(expectCondition(corev1.PodScheduled, metav1.ConditionTrue))
		}
		p.before = append(p.before, nodeStep(scenarios.NodeDown))
		p.deleteIfItWas()
	default:
		p.live()
	}
	return p.plan
}

func (p *planner) live() {
	p.ending = endingOf(p.incident)
	containers := p.containers()
	p.rebooted = make([]corev1.PodStatus, rebootsOf(containers))
	for _, c := range containers {
		p.explain(c)
	}
	p.addEphemeral()
	p.setGates()
	for _, running := range p.rebooted {
		p.await(running, nodeStep(scenarios.NodeReboot))
	}
	p.await(p.swapped, p.swaps...)
	p.await(p.beforeFaults, p.faults...)
	p.end()
	p.then(p.lateFaults...)
}

func (p *planner) then(steps ...scenarios.Step) { p.after = append(p.after, steps...) }

// await takes steps, if there are any, once the containers are as given.
func (p *planner) await(containers corev1.PodStatus, steps ...scenarios.Step) {
	if match := matchOf(&containers); match != nil && len(steps) > 0 {
		p.then(expectStep(scenarios.Predicate{Match: match}))
	}
	p.then(steps...)
}

func (p *planner) setGates() {
	var conditions []scenarios.Fields
	for _, gate := range p.pod.Spec.ReadinessGates {
		if c := podfacts.Condition(p.incident, gate.ConditionType); c.Status != "" {
			conditions = append(conditions, scenarios.Fields{"type": string(c.Type), "status": string(c.Status)})
		}
	}
	if conditions != nil {
		patch := scenarios.Fields{"status": scenarios.Fields{"conditions": conditions}}
		p.then(scenarios.Step{Patch: &scenarios.Patch{Subresource: "status", Strategic: patch}})
	}
}

func expectStep(p scenarios.Predicate) scenarios.Step {
	return scenarios.Step{Expect: &scenarios.Expect{Predicate: p}}
}

func nodeStep(action scenarios.NodeAction) scenarios.Step {
	return scenarios.Step{Node: &scenarios.Node{Action: action}}
}

func patchSpec(spec scenarios.Fields) scenarios.Step {
	return scenarios.Step{Patch: &scenarios.Patch{Strategic: scenarios.Fields{"spec": spec}}}
}
