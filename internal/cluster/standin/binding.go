package standin

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/volume"
)

// volumePatience is how long the scheduler waits for a pod's volumes before it says so.
const volumePatience = 10 * time.Minute

// assign gives a pod to a host. If its claims have waited for that, it holds its room there until they are bound.
func (s *scheduler) assign(ctx context.Context, f *search, h *host) error {
	if name := s.attachedElsewhere(f, h); name != "" {
		s.unmodelled("the attaching of volumes, and Pod/%s needs the ReadWriteOnce claim %s, which is in use on another node",
			f.pod.Name, name)
	}
	choices, _ := f.chooseVolumes(h.node)
	for _, choice := range choices {
		if err := s.writeChoice(ctx, choice, h); err != nil {
			return err
		}
	}
	if len(choices) == 0 {
		if err := s.bind(ctx, f.pod, h); err != nil {
			return err
		}
	}
	s.place(f.scheduledPod, h)
	if len(choices) > 0 {
		s.held[keyOf(f.pod)] = choices
		s.overdue.at(keyOf(f.pod), time.Now().Add(volumePatience))
	}
	return nil
}

func (s *scheduler) bind(ctx context.Context, pod *corev1.Pod, h *host) error {
	err := s.api().CoreV1().Pods(pod.Namespace).Bind(ctx, &corev1.Binding{
		ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID},
		Target:     corev1.ObjectReference{Kind: "Node", Name: h.name},
	}, metav1.CreateOptions{})
	if err == nil {
		s.note(ctx, pod, "Scheduled", "Successfully assigned %s to %s", keyOf(pod), h.name)
	}
	return err
}

// writeChoice keeps a volume for a claim, or tells its provisioner where the pod will run.
func (s *scheduler) writeChoice(ctx context.Context, choice volumeChoice, h *host) error {
	if choice.volume != nil {
		kept, changed, err := volume.GetBindVolumeToClaim(choice.volume, choice.claim)
		if err != nil || !changed {
			return err
		}
		return s.writeVolume(ctx, kept)
	}
	if choice.claim.Annotations[volume.AnnSelectedNode] == h.name {
		return nil
	}
	claim := choice.claim.DeepCopy()
	metav1.SetMetaDataAnnotation(&claim.ObjectMeta, volume.AnnSelectedNode, h.name)
	return s.writeClaim(ctx, claim)
}

// bindIfReady binds a held pod once its claims are bound. If they no longer can be, it has the pod placed afresh.
func (s *scheduler) bindIfReady(ctx context.Context, t *scheduledPod) error {
	k, allBound := keyOf(t.pod), true
	for _, choice := range s.held[k] {
		claim := get[*volumeClaim](s.world, k.Namespace, choice.claim.Name)
		if claim == nil || claim.UID != choice.claim.UID || t.host.node == nil || !s.stands(choice, claim, t.host.node) {
			s.vacate(t)
			s.pending.now(k)
			return nil
		}
		allBound = allBound && isBound(claim)
	}
	if !allBound {
		return nil
	}
	err := s.bind(ctx, t.pod, t.host)
	if err == nil {
		s.stopHolding(k)
	}
	return err
}

// stands reports whether a choice can still give its claim a volume on the node.
func (w *world) stands(choice volumeChoice, claim *volumeClaim, node *corev1.Node) bool {
	switch {
	case claim.Spec.VolumeName != "":
		v := get[*persistentVolume](w, "", claim.Spec.VolumeName)
		return v == nil || volume.CheckNodeAffinity(v, node.Labels) == nil
	case choice.volume != nil:
		v := get[*persistentVolume](w, "", choice.volume.Name)
		return v != nil && volume.IsVolumeBoundToClaim(v, claim)
	}
	return claim.Annotations[volume.AnnSelectedNode] == node.Name
}

func (s *scheduler) stopHolding(k key) {
	delete(s.held, k)
	s.plane.monitoring.Remove(task{s.overdue, k})
}

// reportOverdue leaves the pod held, since the real scheduler's next try would come to the same node.
func (s *scheduler) reportOverdue(ctx context.Context, k key) error {
	const message = `running PreBind plugin "VolumeBinding": binding volumes: context deadline exceeded`
	pod := get[*corev1.Pod](s.world, k.Namespace, k.Name).DeepCopy()
	if s.held[k] == nil || !setPodCondition(pod, corev1.PodCondition{
		Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonSchedulerError, Message: message,
	}) {
		return nil
	}
	if err := s.writePodStatus(ctx, pod); err != nil {
		return err
	}
	s.warn(ctx, pod, "FailedScheduling", "%s", message)
	return nil
}
