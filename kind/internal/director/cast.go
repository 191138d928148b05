package director

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/podsim/podsim/kind/internal/actor/cue"
	"github.com/podsim/podsim/kubeletfake"
)

const (
	// firstProbePort is the first container's. A pod's containers share their ports.
	firstProbePort = 19000
	// missing begins the name of a program that no image has.
	missing = "/podsim-missing: "
	// blindScheduler names the Director as the scheduler of pods that the kubelet is to reject.
	blindScheduler = "podsim"
)

// containers lists init containers, then the others.
func containers(pod *corev1.Pod) []*corev1.Container {
	var all []*corev1.Container
	for _, list := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i := range list {
			all = append(all, &list[i])
		}
	}
	return all
}

func isActor(c *corev1.Container) bool {
	return len(c.Command) > 0 && (c.Command[0] == cue.Program || strings.HasPrefix(c.Command[0], missing))
}

// IsActor reports whether the actor plays the pod's container of that name.
func IsActor(pod *corev1.Pod, container string) bool {
	return slices.ContainsFunc(containers(pod), func(c *corev1.Container) bool { return c.Name == container && isActor(c) })
}

// cast puts the actor in the place of the pod's nth container's process, probes and hooks. Their timing stays.
func cast(c *corev1.Container, nth int, script kubeletfake.ContainerScript, url string) {
	c.Command = []string{cue.Program, "run", url}
	if len(script.Runs) > 0 && script.Runs[0].StartError != "" {
		c.Command = []string{missing + script.Runs[0].StartError}
	}
	for path, probe := range probes(c) {
		probe.ProbeHandler = corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: path, Port: intstr.FromInt(firstProbePort + nth)}}
	}
	if c.Lifecycle != nil {
		castHook(c.Lifecycle.PostStart, script.PostStart)
		castHook(c.Lifecycle.PreStop, script.PreStop)
	}
	// An eviction by the kubelet takes a limit to go past. This one leaves the QoS class alone.
	c.Resources.Limits = with(c.Resources.Limits, corev1.ResourceEphemeralStorage, *resource.NewQuantity(cue.DiskLimit, resource.BinarySI))
	c.Resources.Requests = with(c.Resources.Requests, corev1.ResourceEphemeralStorage, resource.Quantity{})
}

// keepCasting carries over what cast changed, none of which a pod may change later.
func keepCasting(c, was *corev1.Container) {
	c.Command, c.Lifecycle, c.ImagePullPolicy = was.Command, was.Lifecycle, was.ImagePullPolicy
	c.ReadinessProbe, c.LivenessProbe, c.StartupProbe = was.ReadinessProbe, was.LivenessProbe, was.StartupProbe
	c.Resources.Limits = with(c.Resources.Limits, corev1.ResourceEphemeralStorage, was.Resources.Limits[corev1.ResourceEphemeralStorage])
	c.Resources.Requests = with(c.Resources.Requests, corev1.ResourceEphemeralStorage, was.Resources.Requests[corev1.ResourceEphemeralStorage])
}

func probes(c *corev1.Container) map[string]*corev1.Probe {
	all := map[string]*corev1.Probe{cue.Readiness: c.ReadinessProbe, cue.Liveness: c.LivenessProbe, cue.Startup: c.StartupProbe}
	for path, probe := range all {
		if probe == nil {
			delete(all, path)
		}
	}
	return all
}

func castHook(handler *corev1.LifecycleHandler, script *kubeletfake.Hook) {
	// The kubelet runs a sleep by itself.
	if handler == nil || handler.Sleep != nil && script == nil {
		return
	}
	if script == nil {
		script = &kubeletfake.Hook{}
	}
	command := []string{cue.Program, "hook", script.Takes.String(), strconv.Itoa(int(script.Exit)), script.Output}
	*handler = corev1.LifecycleHandler{Exec: &corev1.ExecAction{Command: command}}
}

func with(list corev1.ResourceList, name corev1.ResourceName, amount resource.Quantity) corev1.ResourceList {
	if list == nil {
		list = corev1.ResourceList{}
	}
	list[name] = amount
	return list
}

// unfit says how to earn each reason for which a kubelet rejects a pod.
var unfit = map[string]func(*corev1.Pod){
	"OutOfcpu":               overreach(corev1.ResourceCPU, "10k"),
	"OutOfmemory":            overreach(corev1.ResourceMemory, "1Pi"),
	"OutOfephemeral-storage": overreach(corev1.ResourceEphemeralStorage, "1Pi"),
	"NodeAffinity":           func(pod *corev1.Pod) { pod.Spec.NodeSelector = map[string]string{"podsim.test/nowhere": "true"} },
}

func overreach(name corev1.ResourceName, amount string) func(*corev1.Pod) {
	return func(pod *corev1.Pod) {
		resources := &pod.Spec.Containers[0].Resources
		resources.Requests = with(resources.Requests, name, resource.MustParse(amount))
		resources.Limits = with(resources.Limits, name, resource.MustParse(amount))
	}
}

// makeUnfit also takes the pod away from the scheduler, which would never bind it.
func makeUnfit(pod *corev1.Pod, reason string) {
	if len(pod.Spec.Containers) > 0 {
		unfit[reason](pod)
		pod.Spec.SchedulerName = blindScheduler
	}
}

// confine keeps a pod off the nodes that its scenario does not have. With none given, it may go anywhere.
func confine(pod *corev1.Pod, nodes []string) {
	if len(nodes) == 0 || pod.Spec.NodeName != "" {
		return
	}
	if pod.Spec.Affinity == nil {
		pod.Spec.Affinity = &corev1.Affinity{}
	}
	if pod.Spec.Affinity.NodeAffinity == nil {
		pod.Spec.Affinity.NodeAffinity = &corev1.NodeAffinity{}
	}
	required := &pod.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	if *required == nil {
		*required = &corev1.NodeSelector{NodeSelectorTerms: make([]corev1.NodeSelectorTerm, 1)}
	}
	var terms []corev1.NodeSelectorTerm
	for _, term := range (*required).NodeSelectorTerms {
		for _, node := range nodes {
			narrowed := *term.DeepCopy()
			narrowed.MatchFields = append(narrowed.MatchFields,
				corev1.NodeSelectorRequirement{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpIn, Values: []string{node}})
			terms = append(terms, narrowed)
		}
	}
	(*required).NodeSelectorTerms = terms
}

// Unrealisable says why real nodes cannot play the scripts, or nothing if they can.
func Unrealisable(scripts []kubeletfake.PodScript) string {
	for _, script := range scripts {
		if script.Reject != "" && unfit[script.Reject] == nil {
			return fmt.Sprintf("a real kubelet cannot be made to reject a pod with %s", script.Reject)
		}
		for _, byKey := range []map[string]kubeletfake.ContainerScript{script.Containers, script.Images} {
			for _, c := range byKey {
				if slices.ContainsFunc(c.Runs, func(r kubeletfake.Run) bool { return (r.StartError == "") != (c.Runs[0].StartError == "") }) {
					return "a real container's command cannot be missing on some starts only"
				}
			}
		}
	}
	return ""
}
