package machine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	corev1helpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/release"
)

// The reasons for a rejection that follow from a pod and its node. The first goes before a resource's name.
const (
	rejectResource = "OutOf"
	rejectAffinity = "NodeAffinity"
	rejectPorts    = "NodePorts"
	rejectTaint    = "TaintToleration"
	rejectSysctl   = "SysctlForbidden"
	rejectOS       = "PodOSNotSupported"
	rejectOSLabel  = "PodOSSelectorNodeLabelDoesNotMatch"
	rejectShutdown = "NodeShutdown"
)

// fixedRejections has the messages that do not depend on the pod.
var fixedRejections = map[string]string{
	rejectAffinity:          "Predicate NodeAffinity failed: node(s) didn't match Pod's node affinity/selector",
	rejectPorts:             "Predicate NodePorts failed: node(s) didn't have free ports for the requested pod ports",
	rejectTaint:             "Predicate TaintToleration failed: node(s) had taints that the pod didn't tolerate",
	rejectOS:                "Failed to admit pod as the OS field doesn't match node OS",
	rejectOSLabel:           "Failed to admit pod as the `kubernetes.io/os` label doesn't match node label",
	rejectShutdown:          "Pod was rejected as the node is shutting down.",
	"AppArmor":              "Cannot enforce AppArmor: AppArmor is not enabled on the host",
	"InvalidNodeInfo":       "Kubelet cannot get node info.",
	"NodeName":              "Predicate NodeName failed: node(s) didn't match the requested node name",
	"SMTAlignmentError":     "SMT Alignment Error: requested 1 cpus not multiple cpus per core = 2",
	"TopologyAffinityError": "Resources cannot be allocated with Topology locality",

	"SupplementalGroupsPolicyNotSupported": "SupplementalGroupsPolicy=Strict is not supported in this node",
	"VolumeAttachmentLimitExceeded":        "Node has reached its volume attachment limit, rejecting pod",
}

// safeSysctls are those that a kubelet allows unasked.
var safeSysctls = []string{
	"kernel.shm_rmid_forced", "net.ipv4.ip_local_port_range", "net.ipv4.tcp_syncookies", "net.ipv4.ping_group_range",
	"net.ipv4.ip_unprivileged_port_start", "net.ipv4.ip_local_reserved_ports", "net.ipv4.tcp_keepalive_time",
	"net.ipv4.tcp_fin_timeout", "net.ipv4.tcp_keepalive_intvl", "net.ipv4.tcp_keepalive_probes", "net.ipv4.tcp_rmem", "net.ipv4.tcp_wmem",
}

var laterSafeSysctls = []string{"net.ipv4.tcp_slow_start_after_idle", "net.ipv4.tcp_notsent_lowat"}

// admit books the pod's resources, or fails it with one write that has no conditions or containers.
func (a *agent) admit() {
	c := claimOf(a.api)
	reason := cmp.Or(a.Reject, a.Node.rejection(a.api, c, a.Release))
	if reason == "" {
		a.grant(a.api, c)
		return
	}
	if a.Reject == "" && IsCritical(a.api) && strings.HasPrefix(reason, rejectResource) {
		a.notModelled("it is critical and does not fit its node, so a real kubelet would preempt other pods")
	}
	message := cmp.Or(a.RejectMessage, a.rejectionMessage(reason, c))
	a.event("", corev1.EventTypeWarning, reason, message)
	a.state, a.rejected = terminated, true
	a.report(&corev1.PodStatus{Phase: corev1.PodFailed, Reason: reason, Message: "Pod was rejected: " + message})
}

// rejection makes a kubelet's checks, in its order.
func (n *Node) rejection(pod *corev1.Pod, c *claim, r release.Release) string {
	const linux = corev1.Linux
	fitsLabels, err := nodeaffinity.GetRequiredNodeAffinity(pod).Match(n.Object)
	osLabel, hasOSLabel := pod.Labels[corev1.LabelOSStable]
	switch lacking := n.lacking(c, n.used); {
	case n.refusesUnderPressure(pod):
		return reasonEvicted
	case forbiddenSysctl(pod, r) != "":
		return rejectSysctl
	case hasOSLabel && osLabel != string(linux):
		return rejectOSLabel
	case pod.Spec.OS != nil && pod.Spec.OS.Name != linux:
		return rejectOS
	case lacking != "":
		return rejectResource + string(lacking)
	case !fitsLabels || err != nil:
		return rejectAffinity
	case slices.ContainsFunc(c.ports, func(p hostPort) bool { return n.ports[p] > 0 }):
		return rejectPorts
	case !tolerates(pod, corev1.TaintEffectNoExecute, n.Object.Spec.Taints...):
		return rejectTaint
	case n.ShuttingDown:
		return rejectShutdown
	default:
		return ""
	}
}

func tolerates(pod *corev1.Pod, effect corev1.TaintEffect, taints ...corev1.Taint) bool {
	counts := func(t *corev1.Taint) bool { return t.Effect == effect }
	_, found := corev1helpers.FindMatchingUntoleratedTaint(klog.Logger{}, taints, pod.Spec.Tolerations, counts, true)
	return !found
}

// forbiddenSysctl says what is wrong with the first sysctl that a kubelet would not set.
func forbiddenSysctl(pod *corev1.Pod, r release.Release) string {
	for _, sysctl := range ptr.Deref(pod.Spec.SecurityContext, corev1.PodSecurityContext{}).Sysctls {
		switch name := strings.ReplaceAll(sysctl.Name, "/", "."); {
		case !slices.Contains(safeSysctls, name) && (!r.Has(release.MoreSafeSysctls) || !slices.Contains(laterSafeSysctls, name)):
			return fmt.Sprintf("%q not allowlisted", name)
		case pod.Spec.HostNetwork && strings.HasPrefix(name, "net."):
			return fmt.Sprintf("%q not allowed with host net enabled", name)
		case pod.Spec.HostIPC && strings.HasPrefix(name, "kernel.shm"):
			return fmt.Sprintf("%q not allowed with host ipc enabled", name)
		}
	}
	return ""
}

// rejectionMessage words a reason. Where that is scripted, and nothing in the pod or the node shows it, a common case stands in.
func (a *agent) rejectionMessage(reason string, c *claim) string {
	n := a.Node
	if name, ok := strings.CutPrefix(reason, rejectResource); ok {
		r := corev1.ResourceName(name)
		return fmt.Sprintf("Node didn't have enough resource: %s, requested: %d, used: %d, capacity: %d",
			r, c.amounts[r], n.used[r], amountsOf(n.Object.Status.Allocatable)[r])
	}
	switch reason {
	case reasonEvicted:
		conditions := n.pressureConditions()
		if len(conditions) == 0 {
			conditions = append(conditions, corev1.NodeDiskPressure)
		}
		return fmt.Sprintf("The node had condition: %v. ", conditions)
	case rejectSysctl:
		return "forbidden sysctl: " + cmp.Or(forbiddenSysctl(a.api, a.Release), `"net.core.somaxconn" not allowlisted`)
	case "UnexpectedAdmissionError":
		asked := append(slices.Sorted(maps.Keys(c.amounts)), "example.com/gpu")
		return fmt.Sprintf("Allocate failed due to no healthy devices present; cannot allocate unhealthy devices %s, which is unexpected",
			asked[slices.IndexFunc(asked, isExtended)])
	default:
		return cmp.Or(fixedRejections[reason], reason)
	}
}
