package standin

import (
	"slices"
	"strconv"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
)

// A Job waits before it replaces a failed pod, twice as long each time.
const (
	firstJobBackOff   = 10 * time.Second
	longestJobBackOff = 10 * time.Minute
)

func jobRetryAt(lastFailure time.Time, failures int) time.Time {
	if failures == 0 {
		return time.Time{}
	}
	return lastFailure.Add(doubled(firstJobBackOff, failures-1, longestJobBackOff))
}

// A failureRun is a Job's failures since its last success.
type failureRun struct {
	seen map[types.UID]bool
	last time.Time
}

func (s *jobSync) history() *failureRun {
	if s.failureRuns[s.job.UID] == nil {
		s.failureRuns[s.job.UID] = &failureRun{seen: map[types.UID]bool{}}
	}
	return s.failureRuns[s.job.UID]
}

func (r *failureRun) retryAt() time.Time { return jobRetryAt(r.last, len(r.seen)) }

func (r *failureRun) succeeded(pod *corev1.Pod) {
	if !endedAt(pod).Before(r.last) {
		clear(r.seen)
	}
}

func (r *failureRun) failed(pod *corev1.Pod) {
	if at := endedAt(pod); !r.seen[pod.UID] && at.After(r.last) {
		r.last = at
	}
	r.seen[pod.UID] = true
}

// indexFailures returns how often the index of a failed pod has failed, that time included. The pod may be nil.
func (s *jobSync) indexFailures(pod *corev1.Pod) (counted, ignored int) {
	if pod == nil {
		return 0, 0
	}
	counted, _ = strconv.Atoi(pod.Annotations[batchv1.JobIndexFailureCountAnnotation])
	ignored, _ = strconv.Atoi(pod.Annotations[batchv1.JobIndexIgnoredFailureCountAnnotation])
	if action, _ := matchFailurePolicy(s.job.Spec.PodFailurePolicy, pod); action == batchv1.PodFailurePolicyActionIgnore {
		return counted, ignored + 1
	}
	return counted + 1, ignored
}

// endedAt returns the best estimate of when a pod ended.
func endedAt(pod *corev1.Pod) time.Time {
	var last time.Time
	for _, c := range slices.Concat(pod.Status.ContainerStatuses, sidecarStatuses(pod)) {
		if c.State.Terminated == nil || c.State.Terminated.FinishedAt.IsZero() {
			last = time.Time{}
			break
		}
		if c.State.Terminated.FinishedAt.After(last) {
			last = c.State.Terminated.FinishedAt.Time
		}
	}
	switch c := podCondition(pod, corev1.PodReady); {
	case !last.IsZero():
		return last
	case c != nil && c.Status == corev1.ConditionFalse:
		return c.LastTransitionTime.Time
	case pod.DeletionTimestamp != nil:
		return pod.DeletionTimestamp.Add(-seconds(ptr.Deref(pod.DeletionGracePeriodSeconds, 0)))
	default:
		return pod.CreationTimestamp.Time
	}
}
