package standin

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func ended(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

func (w *world) active(pod *corev1.Pod) bool { return !ended(pod) && !w.terminating(pod) }

func podCondition(pod *corev1.Pod, kind corev1.PodConditionType) *corev1.PodCondition {
	i := slices.IndexFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind })
	if i < 0 {
		return nil
	}
	return &pod.Status.Conditions[i]
}

func ready(pod *corev1.Pod) bool {
	c := podCondition(pod, corev1.PodReady)
	return c != nil && c.Status == corev1.ConditionTrue
}

// availableAt returns when a ready pod will have been ready for long enough.
func availableAt(pod *corev1.Pod, minReadySeconds int32) time.Time {
	if minReadySeconds == 0 {
		return time.Time{}
	}
	return podCondition(pod, corev1.PodReady).LastTransitionTime.Add(seconds(minReadySeconds))
}

func available(pod *corev1.Pod, minReadySeconds int32) bool {
	return ready(pod) && !availableAt(pod, minReadySeconds).After(time.Now())
}

// seconds converts a field of the API, whose largest values would overflow a Duration.
func seconds[N int32 | int64](n N) time.Duration {
	const century = 100 * 365 * 24 * 3600
	return time.Duration(min(int64(n), century)) * time.Second
}

// setPodCondition puts c on pod, and reports whether that changed anything.
func setPodCondition(pod *corev1.Pod, c corev1.PodCondition) bool {
	c.ObservedGeneration, c.LastTransitionTime = pod.Generation, metav1.Now()
	old := podCondition(pod, c.Type)
	if old == nil {
		pod.Status.Conditions = append(pod.Status.Conditions, c)
		return true
	}
	if old.Status == c.Status {
		if old.Reason == c.Reason && old.Message == c.Message {
			return false
		}
		c.LastTransitionTime = old.LastTransitionTime
	}
	*old = c
	return true
}

func disruption(reason, message string) corev1.PodCondition {
	return corev1.PodCondition{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: reason, Message: message}
}

func (c *client) writePodStatus(ctx context.Context, pod *corev1.Pod) error {
	return c.keep(c.api().CoreV1().Pods(pod.Namespace).UpdateStatus(ctx, pod, metav1.UpdateOptions{}))
}

// disrupt says why a pod has to go, in a write of its own, and then deletes it.
func (c *client) disrupt(ctx context.Context, pod *corev1.Pod, reason, message string) error {
	if marked := pod.DeepCopy(); setPodCondition(marked, disruption(reason, message)) {
		if err := c.writePodStatus(ctx, marked); err != nil {
			return err
		}
	}
	return c.delete(ctx, pod, metav1.DeleteOptions{})
}

// claimNames lists the PersistentVolumeClaims that a pod mounts.
func claimNames(pod *corev1.Pod) []string {
	var names []string
	for i := range pod.Spec.Volumes {
		if name := claimName(pod, &pod.Spec.Volumes[i]); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// claimName returns "" for a volume that has no claim.
func claimName(pod *corev1.Pod, volume *corev1.Volume) string {
	switch {
	case volume.PersistentVolumeClaim != nil:
		return volume.PersistentVolumeClaim.ClaimName
	case volume.Ephemeral != nil:
		return pod.Name + "-" + volume.Name
	}
	return ""
}
