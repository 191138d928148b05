package standin

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
)

// A Job waits before it replaces a failed pod, twice as long each time.
const (
	firstJobBackOff   = 10 * time.Second
	longestJobBackOff = 10 * time.Minute
)

// manage creates and deletes pods until as many are active as the Job calls for.
func (s *jobSync) manage(ctx context.Context) error {
	active, want := filter(s.pods, s.active), s.wantActive()
	if len(active) > want {
		expendableFirst(active)
		return s.deleteSurplus(ctx, active[:len(active)-want])
	}
	holding := filter(s.pods, func(pod *corev1.Pod) bool { return s.active(pod) || (s.leaving(pod) && s.waitsForFailure()) })
	room, perIndex := min(want-len(holding), burst), s.job.Spec.BackoffLimitPerIndex != nil
	if room <= 0 || (!perIndex && s.all.notBefore(keyOf(s.job), s.history().job.retryAt())) {
		return nil
	}
	taken := indexes{}
	for _, pod := range holding {
		taken[s.indexOf(pod)] = true
	}
	for i := 0; room > 0 && (!s.indexed() || i < int(*s.job.Spec.Completions)); i++ {
		if s.indexed() && (taken[i] || s.completed[i] || s.abandoned[i] ||
			(perIndex && s.all.notBefore(keyOf(s.job), s.history().byIndex[i].retryAt()))) {
			continue
		}
		if err := s.createPod(ctx, s.job, s.newPod(i)); err != nil {
			return err
		}
		room--
	}
	return nil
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
	pod.Finalizers = append(pod.Finalizers, batchv1.JobTrackingFinalizer)
	if !s.indexed() {
		return pod
	}
	pod.Spec.Hostname = fmt.Sprintf("%s-%d", s.job.Name, index)
	pod.GenerateName = pod.Spec.Hostname + "-"
	metav1.SetMetaDataLabel(&pod.ObjectMeta, batchv1.JobCompletionIndexAnnotation, strconv.Itoa(index))
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, batchv1.JobCompletionIndexAnnotation, strconv.Itoa(index))
	if s.job.Spec.BackoffLimitPerIndex != nil {
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, batchv1.JobIndexFailureCountAnnotation,
			strconv.Itoa(s.history().byIndex[index].counted))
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

// failureRun is a run of failures.
type failureRun struct {
	failures, counted int // all, and those that no rule said to ignore
	last              time.Time
}

func (s failureRun) extended(at time.Time, ignored bool) failureRun {
	s.failures++
	if !ignored {
		s.counted++
	}
	if at.After(s.last) {
		s.last = at
	}
	return s
}

func (s failureRun) retryAt() time.Time {
	if s.failures == 0 {
		return time.Time{}
	}
	return s.last.Add(doubled(firstJobBackOff, s.failures-1, longestJobBackOff))
}

// failureRuns is what the back-off of one Job remembers.
type failureRuns struct {
	job     failureRun // since the last success
	byIndex map[int]failureRun
	seen    map[types.UID]bool
}

func (s *jobSync) history() *failureRuns {
	if s.failureRuns[s.job.UID] == nil {
		s.failureRuns[s.job.UID] = &failureRuns{byIndex: map[int]failureRun{}, seen: map[types.UID]bool{}}
	}
	return s.failureRuns[s.job.UID]
}

func (s *failureRuns) succeeded(pod *corev1.Pod) {
	if !endedAt(pod).Before(s.job.last) {
		s.job = failureRun{}
	}
}

// failed returns how many failures now count against the pod's index.
func (s *failureRuns) failed(pod *corev1.Pod, index int, ignored bool) int {
	if !s.seen[pod.UID] {
		s.seen[pod.UID] = true
		s.job, s.byIndex[index] = s.job.extended(endedAt(pod), ignored), s.byIndex[index].extended(endedAt(pod), ignored)
	}
	return s.byIndex[index].counted
}

// endedAt returns the best estimate of when a pod ended.
func endedAt(pod *corev1.Pod) time.Time {
	var last time.Time
	for _, c := range pod.Status.ContainerStatuses {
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
