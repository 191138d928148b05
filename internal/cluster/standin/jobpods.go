package standin

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/storage/names"
	"k8s.io/utils/ptr"
)

// manage creates and deletes pods until as many are active as the Job calls for.
func (s *jobSync) manage(ctx context.Context) error {
	active, want := filter(s.pods, s.active), s.wantActive()
	if surplus := s.surplus(active, want); len(surplus) > 0 {
		return s.deleteSurplus(ctx, surplus)
	}
	holding := filter(s.pods, func(pod *corev1.Pod) bool { return s.active(pod) || (s.leaving(pod) && s.waitsForFailure()) })
	room, perIndex := min(want-len(holding), burst), s.job.Spec.BackoffLimitPerIndex != nil
	if room <= 0 || (!perIndex && s.all.notBefore(keyOf(s.job), s.history().retryAt())) {
		return nil
	}
	taken := indexes{}
	for _, pod := range holding {
		taken[s.indexOf(pod)] = true
	}
	for i := 0; room > 0 && (!s.indexed() || i < int(*s.job.Spec.Completions)); i++ {
		if s.indexed() && (taken[i] || s.completed[i] || s.abandoned[i]) {
			continue
		}
		room-- // An index that backs off keeps its place.
		if last := s.replaced[i]; last != nil {
			if counted, ignored := s.indexFailures(last); s.all.notBefore(keyOf(s.job), jobRetryAt(endedAt(last), counted+ignored)) {
				continue
			}
		}
		if err := s.createPod(ctx, s.job, s.newPod(i)); err != nil {
			return err
		}
	}
	return nil
}

// surplus returns the active pods to delete: those with no index of their own, and then any beyond what is wanted.
func (s *jobSync) surplus(active []*corev1.Pod, want int) (surplus []*corev1.Pod) {
	sortJobPods(active)
	var rest []*corev1.Pod
	held := indexes{}
	for _, pod := range slices.Backward(active) {
		if i := s.indexOf(pod); s.indexed() && (i < 0 || held[i]) {
			surplus = append(surplus, pod)
		} else {
			held[i], rest = true, append(rest, pod)
		}
	}
	return append(surplus, rest[min(want, len(rest)):]...)
}

func (s *jobSync) wantActive() int {
	parallelism := ptr.Deref(s.job.Spec.Parallelism, 1)
	switch {
	case s.suspended():
		return 0
	case s.job.Spec.Completions != nil:
		return int(max(min(parallelism, *s.job.Spec.Completions-s.succeeded()), 0))
	case s.succeeded() > 0: // A work queue is empty once any pod has succeeded.
		return int(count(s.pods, s.active))
	default:
		return int(parallelism)
	}
}

// deleteSurplus deletes pods that are not needed, without counting them as failed.
func (s *jobSync) deleteSurplus(ctx context.Context, pods []*corev1.Pod) error {
	for _, pod := range pods {
		if err := s.untrack(ctx, pod); err != nil {
			return err
		}
		if err := s.deletePod(ctx, s.job, pod); err != nil {
			return err
		}
	}
	return nil
}

func (s *jobSync) newPod(index int) *corev1.Pod {
	pod := podFrom(&s.job.Spec.Template, s.job)
	if !tracked(pod) {
		pod.Finalizers = append(pod.Finalizers, batchv1.JobTrackingFinalizer)
	}
	if !s.indexed() {
		return pod
	}
	pod.Spec.Hostname = fmt.Sprintf("%s-%d", s.job.Name, index)
	suffix := fmt.Sprintf("-%d-", index)
	pod.GenerateName = fmt.Sprintf("%.*s%s", names.MaxGeneratedNameLength-len(suffix), s.job.Name, suffix)
	metav1.SetMetaDataLabel(&pod.ObjectMeta, batchv1.JobCompletionIndexAnnotation, strconv.Itoa(index))
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, batchv1.JobCompletionIndexAnnotation, strconv.Itoa(index))
	if s.job.Spec.BackoffLimitPerIndex != nil {
		counted, ignored := s.indexFailures(s.replaced[index])
		pod.Annotations[batchv1.JobIndexFailureCountAnnotation] = strconv.Itoa(counted)
		if ignored > 0 {
			pod.Annotations[batchv1.JobIndexIgnoredFailureCountAnnotation] = strconv.Itoa(ignored)
		}
	}
	env := corev1.EnvVar{Name: "JOB_COMPLETION_INDEX", ValueFrom: &corev1.EnvVarSource{
		FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.labels['" + batchv1.JobCompletionIndexAnnotation + "']"},
	}}
	for _, containers := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i := range containers {
			if !slices.ContainsFunc(containers[i].Env, func(e corev1.EnvVar) bool { return e.Name == env.Name }) {
				containers[i].Env = append(containers[i].Env, env)
			}
		}
	}
	return pod
}

func (s *jobSync) indexed() bool {
	return ptr.Deref(s.job.Spec.CompletionMode, "") == batchv1.IndexedCompletion && s.job.Spec.Completions != nil
}

// indexOf is negative for a pod without a valid completion index.
func (s *jobSync) indexOf(pod *corev1.Pod) int {
	index, err := strconv.Atoi(pod.Annotations[batchv1.JobCompletionIndexAnnotation])
	if err != nil || !s.indexed() || index >= int(*s.job.Spec.Completions) {
		return -1
	}
	return index
}

// indexes is a set of completion indexes, written like "1,3-5,7".
type indexes map[int]bool

func parseIndexes(text string) indexes {
	set := indexes{}
	for interval := range strings.SplitSeq(text, ",") {
		from, to, _ := strings.Cut(interval, "-")
		first, err := strconv.Atoi(from)
		last, _ := strconv.Atoi(to)
		for i := first; err == nil && i <= max(first, last); i++ {
			set[i] = true
		}
	}
	return set
}

func (set indexes) String() string {
	var parts []string
	for _, first := range slices.Sorted(maps.Keys(set)) {
		if set[first-1] {
			continue
		}
		last := first
		for set[last+1] {
			last++
		}
		switch last - first {
		case 0:
			parts = append(parts, strconv.Itoa(first))
		case 1:
			parts = append(parts, fmt.Sprintf("%d,%d", first, last))
		default:
			parts = append(parts, fmt.Sprintf("%d-%d", first, last))
		}
	}
	return strings.Join(parts, ",")
}
