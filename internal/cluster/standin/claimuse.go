package standin

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const claimUnused corev1.PersistentVolumeClaimConditionType = "Unused"

// reportUse says in a claim, which it may change, whether any pod that has not ended names it.
func (b *volumeBinder) reportUse(ctx context.Context, claim *volumeClaim) error {
	want := corev1.PersistentVolumeClaimCondition{
		Type: claimUnused, Status: corev1.ConditionTrue, LastTransitionTime: metav1.Now(),
		Reason: "NoPodsUsingPVC", Message: "No pods are currently referencing this PVC",
	}
	if slices.ContainsFunc(b.usersOf(claim), func(pod *corev1.Pod) bool { return !ended(pod) }) {
		want.Status, want.Reason, want.Message = corev1.ConditionFalse, "PodUsingPVC", "A pod is currently referencing this PVC"
	}
	conditions := &claim.Status.Conditions
	switch i := slices.IndexFunc(*conditions, func(c corev1.PersistentVolumeClaimCondition) bool { return c.Type == claimUnused }); {
	case i < 0:
		*conditions = append(*conditions, want)
	case (*conditions)[i].Status == want.Status:
		return nil
	default:
		(*conditions)[i] = want
	}
	return b.writeClaimStatus(ctx, claim)
}
