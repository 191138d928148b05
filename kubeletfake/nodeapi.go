package kubeletfake

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	clientretry "k8s.io/client-go/util/retry"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/kubeletfake/internal/machine"
)

const leaseSeconds = 40

const nodeConflictTries = 10

// atOnce retries a conflict without sleeping.
var atOnce = wait.Backoff{Steps: nodeConflictTries}

func (k *Kubelet) nodeObject(n *node) *corev1.Node {
	capacity := corev1.ResourceList{
		corev1.ResourceCPU: resource.MustParse("4"), corev1.ResourceMemory: resource.MustParse("16Gi"),
		corev1.ResourceEphemeralStorage: resource.MustParse("100Gi"), corev1.ResourcePods: resource.MustParse("110"),
	}
	maps.Copy(capacity, k.options.Capacity)
	object := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: n.name, Labels: map[string]string{
			corev1.LabelHostname: n.name, corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64", FakeNodeKey: "true",
		}},
		Spec: corev1.NodeSpec{Taints: k.withFakeTaint(nil)},
		Status: corev1.NodeStatus{
			Capacity: capacity, Allocatable: capacity,
			Addresses: []corev1.NodeAddress{
				{Type: k.addressType(), Address: n.shared.HostIP}, {Type: corev1.NodeHostName, Address: n.name},
			},
			NodeInfo: corev1.NodeSystemInfo{
				MachineID:      fakeMachineID,
				KubeletVersion: k.options.Kubernetes.Version(), ContainerRuntimeVersion: k.options.Kubernetes.Runtime(),
				OperatingSystem: "linux", Architecture: "amd64",
			},
		},
	}
	setConditions(&object.Status, n.conditions())
	return object
}

func (n *node) conditions() []corev1.NodeCondition {
	ready := corev1.NodeCondition{
		Type: corev1.NodeReady, Status: corev1.ConditionTrue, Reason: "KubeletReady", Message: "kubelet is posting ready status",
	}
	var problems []string
	if n.notReady {
		problems = append(problems, "container runtime is down")
	}
	if n.shared.ShuttingDown {
		problems = append(problems, "node is shutting down")
	}
	if len(problems) > 0 {
		ready.Status, ready.Reason, ready.Message = corev1.ConditionFalse, "KubeletNotReady", strings.Join(problems, ", ")
	}
	var all []corev1.NodeCondition
	for _, words := range pressureWords {
		c := corev1.NodeCondition{Type: words.condition, Status: corev1.ConditionFalse, Reason: words.fine[0], Message: words.fine[1]}
		if slices.ContainsFunc(n.shared.Shortages, func(s machine.Shortage) bool { return s.Condition == c.Type }) {
			c.Status, c.Reason, c.Message = corev1.ConditionTrue, words.short[0], words.short[1]
		}
		all = append(all, c)
	}
	return append(all, ready)
}

// pressureWords has the reason and the message of each condition, for when all is well and when it is not.
var pressureWords = []struct {
	condition   corev1.NodeConditionType
	fine, short [2]string
}{{
	corev1.NodeMemoryPressure,
	[2]string{"KubeletHasSufficientMemory", "kubelet has sufficient memory available"},
	[2]string{"KubeletHasInsufficientMemory", "kubelet has insufficient memory available"},
}, {
	corev1.NodeDiskPressure,
	[2]string{"KubeletHasNoDiskPressure", "kubelet has no disk pressure"},
	[2]string{"KubeletHasDiskPressure", "kubelet has disk pressure"},
}, {
	corev1.NodePIDPressure,
	[2]string{"KubeletHasSufficientPID", "kubelet has sufficient PID available"},
	[2]string{"KubeletHasInsufficientPID", "kubelet has insufficient PID available"},
}}

// isReported reports whether the Node, as last seen, has the conditions that are true of it.
func (n *node) isReported() bool {
	for _, want := range n.conditions() {
		if !slices.ContainsFunc(n.shared.Object.Status.Conditions, func(c corev1.NodeCondition) bool {
			return c.Type == want.Type && c.Status == want.Status
		}) {
			return false
		}
	}
	return true
}

func setConditions(status *corev1.NodeStatus, conditions []corev1.NodeCondition) {
	now := metav1.NewTime(time.Now().Truncate(time.Second))
	for _, c := range conditions {
		c.LastHeartbeatTime, c.LastTransitionTime = now, now
		i := slices.IndexFunc(status.Conditions, func(old corev1.NodeCondition) bool { return old.Type == c.Type })
		if i < 0 {
			status.Conditions = append(status.Conditions, c)
			continue
		}
		if status.Conditions[i].Status == c.Status {
			c.LastTransitionTime = status.Conditions[i].LastTransitionTime
		}
		status.Conditions[i] = c
	}
}

// createNode makes sure that the Node exists. An API server taints a new one as not ready, and a
// test cluster may have no controller to lift that.
func (k *Kubelet) createNode(ctx context.Context, n *node) error {
	fresh, nodes, ready, uid := k.nodeObject(n), k.client.CoreV1().Nodes(), !n.notReady, n.uid
	var object *corev1.Node
	var created bool
	err := k.unlocked(func() (err error) {
		object, err = nodes.Create(ctx, fresh, metav1.CreateOptions{FieldManager: component})
		if created = err == nil; !created && !apierrors.IsAlreadyExists(err) {
			return err
		}
		stale := !created
		return clientretry.RetryOnConflict(atOnce, func() (err error) {
			if stale {
				if object, err = nodes.Get(ctx, n.name, metav1.GetOptions{}); err != nil {
					return err
				}
			}
			stale = true
			if !created && !isOwn(object, uid) {
				return notFake(n.name)
			}
			taints := k.withFakeTaint(slices.Clone(object.Spec.Taints))
			if ready && (created || uid == "") {
				taints = slices.DeleteFunc(taints, isNewNodeTaint)
			}
			if !slices.Equal(taints, object.Spec.Taints) {
				object.Spec.Taints = taints
				object, err = nodes.Update(ctx, object, metav1.UpdateOptions{FieldManager: component})
			}
			return err
		})
	})
	if err != nil {
		return err
	}
	n.uid = object.UID
	k.observeNode(object, false)
	if created && n.isReported() {
		n.pending.status, n.reportedAt = false, time.Now()
	}
	return nil
}

func isNewNodeTaint(t corev1.Taint) bool {
	return t.Key == corev1.TaintNodeNotReady && t.Effect == corev1.TaintEffectNoSchedule
}

// postStatus keeps what others have put in the status, such as an extended resource. A Node that was
// deleted under a running kubelet stays deleted, as in a real cluster.
func (k *Kubelet) postStatus(ctx context.Context, n *node) error {
	own, conditions, nodes, uid := k.nodeObject(n).Status, n.conditions(), k.client.CoreV1().Nodes(), n.uid
	var object *corev1.Node
	err := k.unlocked(func() error {
		return clientretry.RetryOnConflict(atOnce, func() (err error) {
			if object, err = nodes.Get(ctx, n.name, metav1.GetOptions{}); err != nil {
				return err
			}
			if !isOwn(object, uid) {
				return notFake(n.name)
			}
			s := &object.Status
			if len(s.Allocatable) == 0 {
				s.Capacity, s.Allocatable = own.Capacity, own.Allocatable
			}
			s.Addresses, s.NodeInfo = own.Addresses, own.NodeInfo
			setConditions(s, conditions)
			object, err = nodes.UpdateStatus(ctx, object, metav1.UpdateOptions{FieldManager: component})
			return err
		})
	})
	if err == nil {
		n.reportedAt = time.Now()
		k.observeNode(object, false)
	}
	return ignoreNotFound(err)
}

func ignoreNotFound(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

func (k *Kubelet) leaseFor(n *node) *coordinationv1.Lease {
	renewed, duration := time.Now(), int32(leaseSeconds)
	if n.down {
		renewed = n.lastHeartbeat(n.stoppedAt)
	} else if k.options.QuietLeases {
		duration = math.MaxInt32
	}
	lease := &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Namespace: corev1.NamespaceNodeLease, Name: n.name},
		Spec: coordinationv1.LeaseSpec{
			HolderIdentity: ptr.To(n.name), LeaseDurationSeconds: &duration, RenewTime: ptr.To(metav1.NewMicroTime(renewed)),
		},
	}
	if uid := n.shared.Object.UID; uid != "" {
		lease.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "Node", Name: n.name, UID: uid}}
	}
	return lease
}

// renewLease takes one call as a rule: an update of the version that it last wrote.
func (k *Kubelet) renewLease(ctx context.Context, n *node) error {
	want, lease, down := k.leaseFor(n), n.lease, n.down
	leases := k.client.CoordinationV1().Leases(corev1.NamespaceNodeLease)
	outOfDate := func(err error) bool {
		return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err)
	}
	err := k.unlocked(func() (err error) {
		for range atOnce.Steps {
			switch {
			case lease != nil:
				want.ResourceVersion = lease.ResourceVersion
				lease, err = leases.Update(ctx, want, metav1.UpdateOptions{FieldManager: component})
			case down:
				return nil
			default:
				want.ResourceVersion = ""
				lease, err = leases.Create(ctx, want, metav1.CreateOptions{FieldManager: component})
			}
			if !outOfDate(err) {
				return err
			}
			var readErr error
			if lease, readErr = leases.Get(ctx, n.name, metav1.GetOptions{}); apierrors.IsNotFound(readErr) {
				lease = nil
			} else if readErr != nil {
				return readErr
			}
		}
		return err
	})
	if err == nil {
		n.lease = lease
	}
	return err
}
