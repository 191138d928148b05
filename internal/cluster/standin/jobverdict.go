package standin

import (
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// tally notes in the status which of the finished pods have succeeded and which have failed.
func (s *jobSync) tally(done []*corev1.Pod) {
	uncounted := s.status.UncountedTerminatedPods
	for _, pod := range done {
		index := s.indexOf(pod)
		if pod.Status.Phase == corev1.PodSucceeded && !slices.Contains(uncounted.Failed, pod.UID) {
			s.history().succeeded(pod)
			if !s.indexed() {
				uncounted.Succeeded = appendNew(uncounted.Succeeded, pod.UID)
			} else if index >= 0 && !s.abandoned[index] {
				s.completed[index] = true
			}
			continue
		}
		s.history().failed(pod)
		action, _ := matchFailurePolicy(s.job.Spec.PodFailurePolicy, pod)
		if action != batchv1.PodFailurePolicyActionIgnore && (index >= 0 || !s.indexed()) {
			uncounted.Failed = appendNew(uncounted.Failed, pod.UID)
		}
		counted, _ := s.indexFailures(pod)
		if limit := s.job.Spec.BackoffLimitPerIndex; limit != nil && index >= 0 && !s.completed[index] &&
			(counted > int(*limit) || action == batchv1.PodFailurePolicyActionFailIndex) {
			s.abandoned[index] = true
		}
	}
	if s.indexed() {
		s.status.CompletedIndexes, s.status.Succeeded = s.completed.String(), int32(len(s.completed))
	}
	if s.job.Spec.BackoffLimitPerIndex != nil {
		s.status.FailedIndexes = ptr.To(s.abandoned.String())
	}
}

func (s *jobSync) succeeded() int32 {
	return s.status.Succeeded + int32(len(s.status.UncountedTerminatedPods.Succeeded))
}

// judge returns the Job's outcome if that is certain. Failure wins over a success of the same moment.
func (s *jobSync) judge(done []*corev1.Pod) *batchv1.JobCondition {
	for _, kind := range []batchv1.JobConditionType{batchv1.JobSuccessCriteriaMet, batchv1.JobFailureTarget} {
		if c := jobCondition(s.status, kind); c != nil && c.Status == corev1.ConditionTrue {
			return c.DeepCopy()
		}
	}
	if reason, message := s.failure(done); reason != "" {
		return newJobCondition(batchv1.JobFailureTarget, reason, message)
	}
	if policy := s.job.Spec.SuccessPolicy; policy != nil {
		if i := slices.IndexFunc(policy.Rules, s.meets); i >= 0 {
			return newJobCondition(batchv1.JobSuccessCriteriaMet, batchv1.JobReasonSuccessPolicy,
				fmt.Sprintf("Matched rules at index %d", i))
		}
	}
	if s.succeeded() >= ptr.Deref(s.job.Spec.Completions, 1) && !slices.ContainsFunc(s.pods, s.active) && s.status.StartTime != nil {
		return newJobCondition(batchv1.JobSuccessCriteriaMet, batchv1.JobReasonCompletionsReached,
			"Reached expected number of succeeded pods")
	}
	return nil
}

func (s *jobSync) failure(done []*corev1.Pod) (reason, message string) {
	spec := &s.job.Spec
	for _, pod := range done {
		if action, message := matchFailurePolicy(spec.PodFailurePolicy, pod); action == batchv1.PodFailurePolicyActionFailJob {
			return batchv1.JobReasonPodFailurePolicy, message
		}
	}
	limit, restarts := ptr.Deref(spec.BackoffLimit, defaultBackoffLimit), s.restarts()
	switch {
	case s.status.Failed+int32(len(s.status.UncountedTerminatedPods.Failed)) > limit || restarts >= max(limit, 1):
		return batchv1.JobReasonBackoffLimitExceeded, "Job has reached the specified backoff limit"
	case spec.ActiveDeadlineSeconds != nil && !s.suspended() &&
		!s.all.notBefore(keyOf(s.job), s.status.StartTime.Add(seconds(*spec.ActiveDeadlineSeconds))):
		return batchv1.JobReasonDeadlineExceeded, "Job was active longer than specified deadline"
	case spec.MaxFailedIndexes != nil && len(s.abandoned) > int(*spec.MaxFailedIndexes):
		return batchv1.JobReasonMaxFailedIndexesExceeded, "Job has exceeded the specified maximal number of failed indexes"
	case len(s.abandoned) > 0 && len(s.abandoned)+len(s.completed) >= int(ptr.Deref(spec.Completions, 1)):
		return batchv1.JobReasonFailedIndexes, "Job has failed indexes"
	}
	return "", ""
}

// restarts counts the failures that the kubelet has dealt with in place.
func (s *jobSync) restarts() int32 {
	var n int32
	for _, pod := range s.pods {
		if pod.Spec.RestartPolicy == corev1.RestartPolicyOnFailure && !ended(pod) {
			for _, c := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
				n += c.RestartCount
			}
		}
	}
	return n
}

func (s *jobSync) meets(rule batchv1.SuccessPolicyRule) bool {
	if rule.SucceededIndexes == nil {
		return rule.SucceededCount != nil && len(s.completed) >= int(*rule.SucceededCount)
	}
	required, met := parseIndexes(*rule.SucceededIndexes), 0
	for index := range required {
		if s.completed[index] {
			met++
		}
	}
	return met >= int(ptr.Deref(rule.SucceededCount, int32(len(required))))
}

// matchFailurePolicy returns what the first rule that matches a failed pod asks for, and why.
func matchFailurePolicy(policy *batchv1.PodFailurePolicy, pod *corev1.Pod) (batchv1.PodFailurePolicyAction, string) {
	if policy == nil || pod.Status.Phase != corev1.PodFailed {
		return "", ""
	}
	for i, rule := range policy.Rules {
		for _, c := range slices.Concat(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses) {
			if matchesExit(rule.OnExitCodes, c) {
				return rule.Action, fmt.Sprintf("Container %s for pod %s failed with exit code %d matching %s rule at index %d",
					c.Name, keyOf(pod), c.State.Terminated.ExitCode, rule.Action, i)
			}
		}
		for _, pattern := range rule.OnPodConditions {
			if c := podCondition(pod, pattern.Type); c != nil && c.Status == pattern.Status {
				return rule.Action, fmt.Sprintf("Pod %s has condition %s matching %s rule at index %d", keyOf(pod), c.Type, rule.Action, i)
			}
		}
	}
	return "", ""
}

func matchesExit(rule *batchv1.PodFailurePolicyOnExitCodesRequirement, c corev1.ContainerStatus) bool {
	if rule == nil || c.State.Terminated == nil || c.State.Terminated.ExitCode == 0 || ptr.Deref(rule.ContainerName, c.Name) != c.Name {
		return false
	}
	return slices.Contains(rule.Values, c.State.Terminated.ExitCode) == (rule.Operator == batchv1.PodFailurePolicyOnExitCodesOpIn)
}
