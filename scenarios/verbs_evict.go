package scenarios

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsim/podsim/internal/podfacts"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/sim/trace"
)

func (s *Session) evict(ctx context.Context, e *Evict) error {
	by := cmp.Or(e.By, ByAPI)
	fault := trace.Fault{Kind: "evict/" + string(by), Detail: string(e.Outcome)}
	if by == ByKubelet {
		return s.strike(ctx, strike{at: e.Container, cause: kubeletfake.Evict{Outcome: e.Outcome}, fault: fault, wholePod: true})
	}
	if by == ByPreemption && s.options.Backend.Capabilities().RealNodes {
		return runspec.Unsupported("a real scheduler cannot be told which pod to preempt: apply a pod of higher priority instead")
	}
	target, err := s.startedPod(ctx, e.Pod)
	if err != nil {
		return err
	}
	fault.Object, fault.UID = target.String(), target.Meta().UID
	s.noteFault(fault)
	pod := target.Pod().DeepCopy()
	if by == ByPreemption {
		err = s.preempt(ctx, pod)
	} else {
		err = s.client().SubResource("eviction").Create(ctx, pod, &policyv1.Eviction{})
	}
	if apierrors.IsTooManyRequests(err) {
		return s.failf("the fault never fired: %v", err)
	} else if err != nil {
		return s.refused(err)
	}
	return s.awaitPods(ctx, []*corev1.Pod{target.Pod()}, func(_, now *corev1.Pod) bool {
		return podfacts.Condition(now, corev1.DisruptionTarget).Status == corev1.ConditionTrue || now.DeletionTimestamp != nil
	})
}

// preempt makes the two writes of a scheduler that has picked its victim.
func (s *Session) preempt(ctx context.Context, pod *corev1.Pod) error {
	marked := pod.DeepCopy()
	marked.Status.Conditions = append(
		slices.DeleteFunc(marked.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.DisruptionTarget }),
		corev1.PodCondition{
			Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, ObservedGeneration: pod.Generation,
			Reason: corev1.PodReasonPreemptionByScheduler, LastTransitionTime: metav1.Now(),
			Message: pod.Spec.SchedulerName + ": preempting to accommodate a higher priority pod",
		})
	if err := s.client().Status().Patch(ctx, marked, client.StrategicMergeFrom(pod)); err != nil {
		return err
	}
	return s.client().Delete(ctx, pod, client.Preconditions{UID: &pod.UID})
}

// startedPod waits for a pod that runs a container, or that shows why it does not.
func (s *Session) startedPod(ctx context.Context, selector *Selector) (target *trace.Object, err error) {
	q, err := s.podQuery(selector)
	if err != nil {
		return nil, err
	}
	started, err := s.await(ctx, s.patience, func(*trace.Entry) (bool, error) {
		if target, err = s.only(q); target == nil || target.Pod() == nil || podfacts.Ended(target.Pod()) {
			return false, err
		}
		return slices.ContainsFunc(podfacts.Containers(target.Pod()), func(c corev1.ContainerStatus) bool {
			waiting := c.State.Waiting
			return waiting == nil || waiting.Reason != "ContainerCreating" && waiting.Reason != "PodInitializing"
		}), nil
	})
	if err == nil && !started {
		err = s.noContainer(q, target)
	}
	return target, err
}
