package workspace

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/podsim/podsim/controller/internal/kube"
	"github.com/podsim/podsim/controller/internal/podstatus"
)

// Names on a workspace's pod.
const (
	// Finalizer holds the pod until its backup is over, and the workspace until its pod is gone.
	Finalizer = "podsim.test/workspace"
	// Label names the workspace that a pod belongs to.
	Label = "podsim.test/workspace"
	// Gate keeps a pod from being scheduled until its UID is recorded.
	Gate = "podsim.test/recorded"
	// Container is the pod's only container.
	Container = "workspace"

	// startAnnotation tells a new pod from a rejected predecessor of the same name.
	startAnnotation = "podsim.test/start"
	readinessPort   = 8080
)

func podName(workspace string) string { return kube.ShortName("ws-" + workspace) }

func nextStart(w *Workspace) string { return strconv.Itoa(int(w.Status.PodStarts) + 1) }

func newPod(w *Workspace, cfg Config) *corev1.Pod {
	image := w.Spec.Image
	if image == "" {
		image = cfg.DefaultImage
	}
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Name:            podName(w.Name),
			Namespace:       w.Namespace,
			Labels:          map[string]string{Label: kube.ShortName(w.Name)},
			Annotations:     map[string]string{startAnnotation: nextStart(w)},
			Finalizers:      []string{Finalizer},
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(w, kube.GroupVersion.WithKind(Kind))},
		},
		Spec: corev1.PodSpec{
			RestartPolicy:                corev1.RestartPolicyNever,
			SchedulingGates:              []corev1.PodSchedulingGate{{Name: Gate}},
			AutomountServiceAccountToken: new(false),
			Containers: []corev1.Container{{
				Name:                     Container,
				Image:                    image,
				TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
				Resources: corev1.ResourceRequirements{
					Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("50m")},
				},
				ReadinessProbe: &corev1.Probe{
					ProbeHandler: corev1.ProbeHandler{
						HTTPGet: &corev1.HTTPGetAction{Path: "/ready", Port: intstr.FromInt32(readinessPort)},
					},
					PeriodSeconds: 1,
				},
			}},
		},
	}
}

func isOurGate(g corev1.PodSchedulingGate) bool { return g.Name == Gate }

func gated(pod *corev1.Pod) bool { return slices.ContainsFunc(pod.Spec.SchedulingGates, isOurGate) }

// rejected reports whether the kubelet refused the pod before it created anything. A restarted
// kubelet can also refuse a pod that ran, and that one must have no successor.
func rejected(pod *corev1.Pod) bool {
	reason := pod.Status.Reason
	return pod.Status.Phase == corev1.PodFailed && len(podstatus.Containers(pod)) == 0 &&
		(strings.HasPrefix(reason, "OutOf") || reason == "NodeAffinity")
}

// ownerOf returns the pod's reference to a workspace, or nil.
func ownerOf(pod *corev1.Pod) *metav1.OwnerReference {
	for i, ref := range pod.OwnerReferences {
		if ref.Kind == Kind && ref.APIVersion == kube.GroupVersion.String() {
			return &pod.OwnerReferences[i]
		}
	}
	return nil
}

// workspaceOf returns the name of the workspace that the pod claims to belong to, if any.
func workspaceOf(pod *corev1.Pod) string {
	if owner := ownerOf(pod); owner != nil {
		return owner.Name
	}
	return pod.Labels[Label]
}
