package standin

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// resourceClaimOf returns the claim that an entry of a pod's resourceClaims stands for, or nil if there is none yet.
func (w *world) resourceClaimOf(pod *corev1.Pod, entry corev1.PodResourceClaim) *resourcev1.ResourceClaim {
	if entry.ResourceClaimName != nil {
		return get[*resourcev1.ResourceClaim](w, pod.Namespace, *entry.ResourceClaimName)
	}
	for _, status := range pod.Status.ResourceClaimStatuses {
		claim := get[*resourcev1.ResourceClaim](w, pod.Namespace, ptr.Deref(status.ResourceClaimName, ""))
		if status.Name == entry.Name && claim != nil && metav1.IsControlledBy(claim, pod) {
			return claim
		}
	}
	return nil
}

// lacksResourceClaim reports whether the scheduler leaves a pod alone, without a word, until a claim of its own is there.
func (w *world) lacksResourceClaim(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Spec.ResourceClaims, func(entry corev1.PodResourceClaim) bool {
		claim := w.resourceClaimOf(pod, entry)
		return claim == nil || claim.DeletionTimestamp != nil
	})
}

// missingDeviceClass says why no node can take a pod, if that is for a DeviceClass that does not exist.
func (w *world) missingDeviceClass(pod *corev1.Pod) string {
	for _, entry := range pod.Spec.ResourceClaims {
		claim := w.resourceClaimOf(pod, entry)
		if claim == nil {
			continue
		}
		for _, request := range claim.Spec.Devices.Requests {
			var wanted [][2]string
			if request.Exactly != nil {
				wanted = append(wanted, [2]string{request.Name, request.Exactly.DeviceClassName})
			}
			for _, option := range request.FirstAvailable {
				wanted = append(wanted, [2]string{request.Name + "/" + option.Name, option.DeviceClassName})
			}
			for _, one := range wanted {
				if name, class := one[0], one[1]; get[*resourcev1.DeviceClass](w, "", class) == nil {
					return fmt.Sprintf("request %s: device class %s does not exist", name, class)
				}
			}
		}
	}
	return ""
}

// mayGetDevices reports whether a real scheduler might allocate devices to a pod. The stand-in never does.
func (w *world) mayGetDevices(t *scheduledPod) bool {
	if len(t.pod.Spec.ResourceClaims) == 0 {
		return slices.ContainsFunc(list[*resourcev1.DeviceClass](w, ""), func(class *resourcev1.DeviceClass) bool {
			return t.requests[corev1.ResourceName(ptr.Deref(class.Spec.ExtendedResourceName, ""))] > 0 ||
				t.requests[corev1.ResourceName(resourcev1.ResourceDeviceClassPrefix+class.Name)] > 0
		}) && len(list[*resourcev1.ResourceSlice](w, "")) > 0
	}
	return slices.ContainsFunc(t.pod.Spec.ResourceClaims, func(entry corev1.PodResourceClaim) bool {
		claim := w.resourceClaimOf(t.pod, entry)
		return claim.Status.Allocation != nil || len(claim.Spec.Devices.Requests) == 0
	}) || w.missingDeviceClass(t.pod) == "" && len(list[*resourcev1.ResourceSlice](w, "")) > 0
}

// claimMaker makes the ResourceClaims that pods ask for by a template.
type claimMaker struct {
	*client
	pods *queue
}

func newClaimMaker(c *client) observer {
	m := &claimMaker{client: c}
	m.pods = c.queue(m.sync)
	return func(c change) {
		switch now := c.object.(type) {
		case *corev1.Pod:
			if c.old == nil && len(now.Spec.ResourceClaims) > 0 {
				m.pods.now(keyOf(now))
			}
		case *resourcev1.ResourceClaimTemplate, *resourcev1.ResourceClaim:
			for _, pod := range filter(list[*corev1.Pod](m.world, c.GetNamespace()), m.lacksResourceClaim) {
				m.pods.now(keyOf(pod))
			}
		}
	}
}

func (m *claimMaker) sync(ctx context.Context, k key) error {
	stored := get[*corev1.Pod](m.world, k.Namespace, k.Name)
	if stored == nil || m.terminating(stored) {
		return nil
	}
	var pod *corev1.Pod
	for _, entry := range stored.Spec.ResourceClaims {
		if entry.ResourceClaimTemplateName == nil || m.resourceClaimOf(stored, entry) != nil {
			continue
		}
		name, err := m.claimFor(ctx, stored, entry)
		if name == "" {
			return err
		}
		if pod == nil {
			pod = stored.DeepCopy()
		}
		statuses := filter(pod.Status.ResourceClaimStatuses, func(s corev1.PodResourceClaimStatus) bool { return s.Name != entry.Name })
		statuses = append(statuses, corev1.PodResourceClaimStatus{Name: entry.Name, ResourceClaimName: &name})
		pod.Status.ResourceClaimStatuses = statuses
	}
	if pod == nil {
		return nil
	}
	return m.writePodStatus(ctx, pod)
}

// claimFor returns the name of the claim for one entry, which it makes if need be, or "" if it cannot.
func (m *claimMaker) claimFor(ctx context.Context, pod *corev1.Pod, entry corev1.PodResourceClaim) (string, error) {
	const entryKey = "resource.kubernetes.io/pod-claim-name"
	for _, made := range controlled[*resourcev1.ResourceClaim](m.world, pod.UID) {
		if made.Annotations[entryKey] == entry.Name {
			return made.Name, nil
		}
	}
	template := get[*resourcev1.ResourceClaimTemplate](m.world, pod.Namespace, *entry.ResourceClaimTemplateName)
	if template == nil {
		m.warn(ctx, pod, "FailedResourceClaimCreation", "PodResourceClaim %s: resource claim template %q: "+
			"resourceclaimtemplate.resource.k8s.io %[2]q not found", entry.Name, *entry.ResourceClaimTemplateName)
		return "", nil
	}
	claim := &resourcev1.ResourceClaim{Spec: template.Spec.Spec, ObjectMeta: metav1.ObjectMeta{
		GenerateName: pod.Name + "-" + entry.Name + "-", OwnerReferences: controlledBy(pod),
		Labels: template.Spec.Labels, Annotations: copyOf(template.Spec.Annotations),
	}}
	claim.Annotations[entryKey] = entry.Name
	claim, err := m.api().ResourceV1().ResourceClaims(pod.Namespace).Create(ctx, claim, metav1.CreateOptions{})
	if err := m.keep(claim, err); err != nil {
		return "", err
	}
	return claim.Name, nil
}
