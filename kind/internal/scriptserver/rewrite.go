package scriptserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/script"
	"github.com/podsim/podsim/kind/internal/stub/protocol"
	"github.com/podsim/podsim/kubeletfake"
)

const (
	// firstProbePort is the first container's. A pod's containers share their ports.
	firstProbePort = 19000
	// missing begins the name of a program that no image has.
	missing = "/podsim-missing: "
	// missingProfile begins the name of a seccomp profile that no node has.
	missingProfile = "podsim-missing: "
	// ownScheduler names the Server as the scheduler of pods that the kubelet is to reject.
	ownScheduler = "podsim"
)

// containers lists init containers, then the regular ones, then ephemeral ones.
func containers(pod *corev1.Pod) []*corev1.Container {
	var all []*corev1.Container
	for _, list := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i := range list {
			all = append(all, &list[i])
		}
	}
	for i := range pod.Spec.EphemeralContainers {
		all = append(all, (*corev1.Container)(&pod.Spec.EphemeralContainers[i].EphemeralContainerCommon))
	}
	return all
}

func runsStub(c *corev1.Container) bool {
	return len(c.Command) > 0 && (c.Command[0] == protocol.Program || strings.HasPrefix(c.Command[0], missing))
}

// RunsStub reports whether the stub runs in the pod's container of that name.
func RunsStub(pod *corev1.Pod, container string) bool {
	return slices.ContainsFunc(containers(pod), func(c *corev1.Container) bool { return c.Name == container && runsStub(c) })
}

// useStub puts the stub in the place of the pod's nth container's process, probes and hooks. Their timing stays.
func useStub(c *corev1.Container, nth int, scripted script.ContainerScript, url string) {
	c.Command = []string{protocol.Program, "run", url}
	if len(scripted.Runs) > 0 && scripted.Runs[0].StartError != "" {
		c.Command = []string{missing + scripted.Runs[0].StartError}
	}
	if len(scripted.Runs) > 0 && scripted.Runs[0].CreateError != "" {
		failCreation(c, scripted.Runs[0].CreateError)
	}
	for kind, probe := range probes(c) {
		get := &corev1.HTTPGetAction{Path: protocol.ProbePaths[kind], Port: intstr.FromInt(firstProbePort + nth)}
		probe.ProbeHandler = corev1.ProbeHandler{HTTPGet: get}
	}
	if c.Lifecycle != nil {
		useStubForHook(c.Lifecycle.PostStart, scripted.PostStart)
		useStubForHook(c.Lifecycle.PreStop, scripted.PreStop)
	}
	// The kubelet evicts a pod only for going past a limit. This one leaves the QoS class alone.
	setStorage(c, resource.Quantity{}, *resource.NewQuantity(protocol.DiskLimit, resource.BinarySI))
}

// failCreation gives the container a seccomp profile that no node has. The runtime's message names the file, and so the cause.
func failCreation(c *corev1.Container, cause string) {
	c.SecurityContext = cmp.Or(c.SecurityContext, &corev1.SecurityContext{})
	c.SecurityContext.SeccompProfile = &corev1.SeccompProfile{
		Type: corev1.SeccompProfileTypeLocalhost, LocalhostProfile: new(missingProfile + strings.ReplaceAll(cause, "/", " ")),
	}
	// A privileged container gets no profile, and only such a one may propagate mounts.
	c.SecurityContext.Privileged = nil
	for i := range c.VolumeMounts {
		c.VolumeMounts[i].MountPropagation = nil
	}
}

func failsCreation(c *corev1.Container) bool {
	context := c.SecurityContext
	return context != nil && context.SeccompProfile != nil &&
		strings.HasPrefix(ptr.Deref(context.SeccompProfile.LocalhostProfile, ""), missingProfile)
}

// keepStub carries over what useStub changed, none of which a pod may change later.
func keepStub(c, was *corev1.Container) {
	c.Command, c.Lifecycle, c.ImagePullPolicy = was.Command, was.Lifecycle, was.ImagePullPolicy
	c.ReadinessProbe, c.LivenessProbe, c.StartupProbe = was.ReadinessProbe, was.LivenessProbe, was.StartupProbe
	if failsCreation(was) {
		c.SecurityContext, c.VolumeMounts = was.SecurityContext, was.VolumeMounts
	}
	setStorage(c, was.Resources.Requests[corev1.ResourceEphemeralStorage], was.Resources.Limits[corev1.ResourceEphemeralStorage])
}

func setStorage(c *corev1.Container, request, limit resource.Quantity) {
	c.Resources.Requests = with(c.Resources.Requests, corev1.ResourceEphemeralStorage, request)
	c.Resources.Limits = with(c.Resources.Limits, corev1.ResourceEphemeralStorage, limit)
}

// probes returns those that the container has.
func probes(c *corev1.Container) map[script.ProbeKind]*corev1.Probe {
	all := map[script.ProbeKind]*corev1.Probe{
		script.Readiness: c.ReadinessProbe, script.Liveness: c.LivenessProbe, script.Startup: c.StartupProbe,
	}
	maps.DeleteFunc(all, func(_ script.ProbeKind, probe *corev1.Probe) bool { return probe == nil })
	return all
}

func useStubForHook(handler *corev1.LifecycleHandler, scripted *script.Hook) {
	// The kubelet runs a sleep by itself.
	if handler == nil || handler.Sleep != nil && scripted == nil {
		return
	}
	encoded, _ := json.Marshal(ptr.Deref(scripted, script.Hook{})) // It holds nothing that JSON lacks.
	*handler = corev1.LifecycleHandler{Exec: &corev1.ExecAction{Command: []string{protocol.Program, "hook", string(encoded)}}}
}

func with(list corev1.ResourceList, name corev1.ResourceName, amount resource.Quantity) corev1.ResourceList {
	if list == nil {
		list = corev1.ResourceList{}
	}
	list[name] = amount
	return list
}

// unfit has, for each reason for which a kubelet rejects a pod, a change to the pod that brings it about.
var unfit = map[string]func(*corev1.Pod){
	"OutOfcpu":               requestTooMuch(corev1.ResourceCPU, "10k"),
	"OutOfmemory":            requestTooMuch(corev1.ResourceMemory, "1Pi"),
	"OutOfephemeral-storage": requestTooMuch(corev1.ResourceEphemeralStorage, "1Pi"),
	"NodeAffinity":           func(pod *corev1.Pod) { pod.Spec.NodeSelector = map[string]string{"podsim.test/nowhere": "true"} },
	"SysctlForbidden":        setForbiddenSysctl,
	"PodOSNotSupported":      askForWindows,
}

func setForbiddenSysctl(pod *corev1.Pod) {
	pod.Spec.SecurityContext = cmp.Or(pod.Spec.SecurityContext, &corev1.PodSecurityContext{})
	pod.Spec.SecurityContext.Sysctls = []corev1.Sysctl{{Name: "kernel.msgmax", Value: "8192"}}
	pod.Spec.HostIPC = false // The API server would refuse the sysctl.
}

// askForWindows also takes away what the API server allows only for Linux.
func askForWindows(pod *corev1.Pod) {
	pod.Spec.OS = &corev1.PodOS{Name: corev1.Windows}
	pod.Spec.SecurityContext, pod.Spec.ShareProcessNamespace, pod.Spec.HostUsers, pod.Spec.Resources = nil, nil, nil, nil
	pod.Spec.HostPID, pod.Spec.HostIPC = false, false
	for _, c := range containers(pod) {
		c.SecurityContext = nil
		for i := range c.VolumeMounts {
			c.VolumeMounts[i].MountPropagation = nil
		}
	}
}

func requestTooMuch(name corev1.ResourceName, amount string) func(*corev1.Pod) {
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
		pod.Spec.SchedulerName = ownScheduler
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

// Unrealisable says why real nodes cannot follow the scripts, or nothing if they can.
func Unrealisable(scripts []kubeletfake.PodScript) string {
	for _, s := range scripts {
		if s.Reject != "" && unfit[s.Reject] == nil {
			return fmt.Sprintf("a real kubelet cannot be made to reject a pod with %s", s.Reject)
		}
		if s.RejectMessage != "" {
			return "a real kubelet rejects a pod in its own words, not those of rejectMessage"
		}
		for _, byKey := range []map[string]script.ContainerScript{s.Containers, s.Images} {
			for _, c := range byKey {
				if c.Uses != nil {
					return "a real container uses what the stub does, not what its script says"
				}
				unlikeFirst := func(run script.Run) bool { return (run.StartError == "") != (c.Runs[0].StartError == "") }
				if slices.ContainsFunc(c.Runs, unlikeFirst) {
					return "a real container's command cannot be missing on some starts only"
				}
				if slices.ContainsFunc(c.Runs, isNotCreated) && slices.ContainsFunc(c.Runs, isCreated) {
					return "a real runtime cannot be made to fail the creation of a container on some attempts only"
				}
			}
		}
		for _, c := range s.Images {
			if slices.ContainsFunc(c.Runs, isNotCreated) {
				return "a real runtime cannot be made to fail the creation of a container with one image only"
			}
		}
	}
	return ""
}

func isCreated(run script.Run) bool    { return run.CreateError == "" }
func isNotCreated(run script.Run) bool { return !isCreated(run) }
