package standin

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/release"
)

type jobs struct {
	*client
	all, strays *queue
	failureRuns map[types.UID]*failureRun
}

func newJobs(c *client) observer {
	j := &jobs{client: c, failureRuns: map[types.UID]*failureRun{}}
	j.all, j.strays = c.queue(j.sync), c.queue(j.releaseStray)
	j.all.firstRetry, j.all.longestRetry = time.Second, time.Minute
	pods := watchOwners[*batchv1.Job, *corev1.Pod](j.all, func(job *batchv1.Job) *metav1.LabelSelector { return job.Spec.Selector },
		batchPeriod)
	return func(c change) {
		pods(c)
		switch now := c.object.(type) {
		case *corev1.Pod:
			if j.stray(now) {
				j.strays.now(keyOf(now))
			}
		case *batchv1.Job:
			if c.gone {
				delete(j.failureRuns, now.UID)
				for _, pod := range controlled[*corev1.Pod](j.world, now.UID) {
					j.strays.now(keyOf(pod))
				}
			}
		}
	}
}

func tracked(pod *corev1.Pod) bool {
	return slices.Contains(pod.Finalizers, batchv1.JobTrackingFinalizer)
}

func managed(job *batchv1.Job) bool {
	return ptr.Deref(job.Spec.ManagedBy, batchv1.JobControllerName) == batchv1.JobControllerName
}

// stray reports whether a pod still has a Job's finalizer, though no Job will count it.
func (j *jobs) stray(pod *corev1.Pod) bool {
	if ref := metav1.GetControllerOfNoCopy(pod); !tracked(pod) || ref != nil && ref.Kind != "Job" {
		return false
	}
	job, ok := j.controllerOf(pod).(*batchv1.Job)
	return !ok || (managed(job) && finishedAt(job) != nil)
}

func (j *jobs) releaseStray(ctx context.Context, k key) error {
	if pod := get[*corev1.Pod](j.world, k.Namespace, k.Name); pod != nil && j.stray(pod) {
		return j.untrack(ctx, pod)
	}
	return nil
}

// untrack removes the Job's finalizer from whatever version of the pod there is by now.
func (j *jobs) untrack(ctx context.Context, pod *corev1.Pod) error {
	patch := []byte(`{"metadata":{"$deleteFromPrimitiveList/finalizers":["` + batchv1.JobTrackingFinalizer + `"]}}`)
	written, err := j.api().CoreV1().Pods(pod.Namespace).Patch(ctx, pod.Name, types.StrategicMergePatchType, patch, metav1.PatchOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	return j.keep(written, err)
}

// jobSync holds a Job and its pods during one sync.
type jobSync struct {
	*jobs
	job    *batchv1.Job
	status *batchv1.JobStatus // what the Job's will be
	pods   []*corev1.Pod
	// Of an Indexed Job.
	completed, abandoned indexes
	// replaced holds the failed pod of each index that awaits its next. It is not counted until then, since it alone
	// knows how often the index has failed.
	replaced map[int]*corev1.Pod
	// verdict is FailureTarget or SuccessCriteriaMet, once the outcome is certain.
	verdict *batchv1.JobCondition
}

func (j *jobs) sync(ctx context.Context, k key) error {
	job := get[*batchv1.Job](j.world, k.Namespace, k.Name)
	switch {
	case job == nil:
		return nil
	case finishedAt(job) != nil:
		return j.expire(ctx, job)
	case !managed(job):
		return nil
	}
	pods, err := j.claimPods(ctx, job)
	if err != nil {
		return err
	}
	s := &jobSync{
		jobs: j, job: job, status: job.Status.DeepCopy(), pods: pods,
		completed: parseIndexes(job.Status.CompletedIndexes), abandoned: parseIndexes(ptr.Deref(job.Status.FailedIndexes, "")),
	}
	if s.indexed() { // Its completions may have been lowered.
		maps.DeleteFunc(s.completed, func(i int, _ bool) bool { return i >= int(*job.Spec.Completions) })
		maps.DeleteFunc(s.abandoned, func(i int, _ bool) bool { return i >= int(*job.Spec.Completions) })
	}
	return s.run(ctx)
}

// claimPods gives the finalizer to the pods that it adopts, so that they are counted.
func (j *jobs) claimPods(ctx context.Context, job *batchv1.Job) ([]*corev1.Pod, error) {
	selected := selectedBy[*corev1.Pod](job.Spec.Selector)
	for _, pod := range sorted[*corev1.Pod](j.unclaimed[scope{corev1.SchemeGroupVersion.WithKind("Pod").GroupKind(), job.Namespace}]) {
		if !selected(pod) || tracked(pod) || j.terminating(pod) || j.terminating(job) {
			continue
		}
		if err := j.patchMetadata(ctx, pod, metadataPatch{
			Finalizers:      new(slices.Concat(pod.Finalizers, []string{batchv1.JobTrackingFinalizer})),
			OwnerReferences: new(slices.Concat(pod.OwnerReferences, controlledBy(job))),
		}); err != nil {
			return nil, err
		}
	}
	return claim(ctx, j.client, job, selected)
}

func (s *jobSync) run(ctx context.Context) error {
	if s.status.UncountedTerminatedPods == nil {
		s.status.UncountedTerminatedPods = &batchv1.UncountedTerminatedPods{}
	}
	if s.status.StartTime == nil && !s.suspended() {
		s.status.StartTime = ptr.To(metav1.Now())
	}
	done := filter(s.pods, func(pod *corev1.Pod) bool { return tracked(pod) && (ended(pod) || s.givenUp(pod)) })
	s.tally(done)
	var managing error
	if s.verdict = s.judge(done); s.verdict != nil {
		if jobCondition(s.status, s.verdict.Type) == nil {
			s.status.Conditions = append(s.status.Conditions, *s.verdict)
		}
		done = filter(s.pods, tracked)
		if err := s.stopAll(ctx, done); err != nil {
			return err
		}
	} else if s.terminating(s.job) {
		done = filter(s.pods, tracked)
	} else {
		done = s.deferReplaced(done)
		managing = s.manage(ctx)
		s.syncSuspension(ctx)
	}
	return errors.Join(managing, s.record(ctx, done))
}

func (s *jobSync) suspended() bool { return ptr.Deref(s.job.Spec.Suspend, false) }

func (s *jobSync) syncSuspension(ctx context.Context) {
	c := jobCondition(s.status, batchv1.JobSuspended)
	switch was := c != nil && c.Status == corev1.ConditionTrue; {
	case s.suspended() && !was:
		if c == nil {
			s.status.Conditions = append(s.status.Conditions, batchv1.JobCondition{})
			c = &s.status.Conditions[len(s.status.Conditions)-1]
		}
		*c = *newJobCondition(batchv1.JobSuspended, "JobSuspended", "Job suspended")
		if s.plane.clients.Release.Has(release.SuspendedJobsChange) {
			s.status.StartTime = nil
		}
		s.note(ctx, s.job, "Suspended", "Job suspended")
	case !s.suspended() && was:
		*c = *newJobCondition(batchv1.JobSuspended, "JobResumed", "Job resumed")
		c.Status, s.status.StartTime = corev1.ConditionFalse, ptr.To(metav1.Now())
		s.note(ctx, s.job, "Resumed", "Job resumed")
	}
}

// waitsForFailure reports whether a deleted pod keeps its place until it has ended.
func (s *jobSync) waitsForFailure() bool {
	return s.job.Spec.PodFailurePolicy != nil || ptr.Deref(s.job.Spec.PodReplacementPolicy, "") == batchv1.Failed
}

// givenUp reports whether a pod counts as failed because it was deleted, however it will end.
func (s *jobSync) givenUp(pod *corev1.Pod) bool { return s.terminating(pod) && !s.waitsForFailure() }

func (s *jobSync) leaving(pod *corev1.Pod) bool { return s.terminating(pod) && !ended(pod) }

// stopAll deletes the pods that are still active once there is a verdict. If the Job failed, they count as failed.
func (s *jobSync) stopAll(ctx context.Context, uncounted []*corev1.Pod) error {
	for _, pod := range filter(s.pods, s.active) {
		if err := s.deletePod(ctx, s.job, pod); err != nil {
			return err
		}
	}
	if s.verdict.Type == batchv1.JobFailureTarget {
		for _, pod := range filter(uncounted, s.leaving) {
			s.status.UncountedTerminatedPods.Failed = appendNew(s.status.UncountedTerminatedPods.Failed, pod.UID)
		}
	}
	return nil
}

// deferReplaced takes the pods whose index awaits another out of those that are counted now.
func (s *jobSync) deferReplaced(done []*corev1.Pod) []*corev1.Pod {
	if s.job.Spec.BackoffLimitPerIndex == nil {
		return done
	}
	s.replaced = map[int]*corev1.Pod{}
	for _, pod := range done {
		i := s.indexOf(pod)
		if other := s.replaced[i]; i >= 0 && !s.completed[i] && !s.abandoned[i] && (other == nil || byAge(other, pod) < 0) {
			s.replaced[i] = pod
		}
	}
	for _, pod := range filter(s.pods, s.active) {
		delete(s.replaced, s.indexOf(pod))
	}
	uncounted := s.status.UncountedTerminatedPods
	for _, pod := range s.replaced {
		uncounted.Failed = filter(uncounted.Failed, func(uid types.UID) bool { return uid != pod.UID })
	}
	return filter(done, func(pod *corev1.Pod) bool { return s.replaced[s.indexOf(pod)] != pod })
}

// record counts each pod exactly once: its UID is stored, then its finalizer goes, and then a counter takes its place.
func (s *jobSync) record(ctx context.Context, done []*corev1.Pod) error {
	pods := controlled[*corev1.Pod](s.world, s.job.UID)
	active := filter(pods, s.active)
	s.status.Active, s.status.Ready, s.status.Terminating = int32(len(active)), ptr.To(count(active, ready)), ptr.To(count(pods, s.leaving))
	if len(done) > 0 {
		if err := s.writeStatus(ctx); err != nil {
			return err
		}
	}
	for _, pod := range done {
		if err := s.untrack(ctx, pod); err != nil {
			return err
		}
	}
	s.status.Succeeded += int32(len(s.status.UncountedTerminatedPods.Succeeded))
	s.status.Failed += int32(len(s.status.UncountedTerminatedPods.Failed))
	s.status.UncountedTerminatedPods = &batchv1.UncountedTerminatedPods{}
	if s.verdict == nil || *s.status.Terminating > 0 {
		return s.writeStatus(ctx)
	}
	return s.finish(ctx)
}

func (s *jobSync) finish(ctx context.Context) error {
	final := newJobCondition(batchv1.JobFailed, s.verdict.Reason, s.verdict.Message)
	if s.verdict.Type == batchv1.JobSuccessCriteriaMet {
		final.Type, s.status.CompletionTime = batchv1.JobComplete, ptr.To(metav1.Now())
	}
	s.status.Conditions = append(s.status.Conditions, *final)
	if err := s.writeStatus(ctx); err != nil {
		return err
	}
	if final.Type == batchv1.JobComplete {
		s.note(ctx, s.job, "Completed", "Job completed")
	} else {
		s.warn(ctx, s.job, final.Reason, "%s", final.Message)
	}
	return nil
}

func (s *jobSync) writeStatus(ctx context.Context) error {
	if equality.Semantic.DeepEqual(*s.status, s.job.Status) {
		return nil
	}
	job := s.job.DeepCopy()
	job.Status = *s.status
	job, err := s.api().BatchV1().Jobs(job.Namespace).UpdateStatus(ctx, job, metav1.UpdateOptions{})
	if err == nil {
		s.job, s.status = job, job.Status.DeepCopy()
	}
	return s.keep(job, err)
}

// expire deletes a finished Job when its time to live is over.
func (j *jobs) expire(ctx context.Context, job *batchv1.Job) error {
	ttl := job.Spec.TTLSecondsAfterFinished
	if ttl == nil || j.terminating(job) || j.all.notBefore(keyOf(job), finishedAt(job).Add(seconds(*ttl))) {
		return nil
	}
	return j.delete(ctx, job, metav1.DeleteOptions{PropagationPolicy: ptr.To(metav1.DeletePropagationForeground)})
}

func finishedAt(job *batchv1.Job) *time.Time {
	for _, c := range job.Status.Conditions {
		if (c.Type == batchv1.JobComplete || c.Type == batchv1.JobFailed) && c.Status == corev1.ConditionTrue {
			return &c.LastTransitionTime.Time
		}
	}
	return nil
}

func jobCondition(status *batchv1.JobStatus, kind batchv1.JobConditionType) *batchv1.JobCondition {
	i := slices.IndexFunc(status.Conditions, func(c batchv1.JobCondition) bool { return c.Type == kind })
	if i < 0 {
		return nil
	}
	return &status.Conditions[i]
}

func newJobCondition(kind batchv1.JobConditionType, reason, message string) *batchv1.JobCondition {
	now := metav1.Now()
	return &batchv1.JobCondition{
		Type: kind, Status: corev1.ConditionTrue, Reason: reason, Message: message, LastProbeTime: now, LastTransitionTime: now,
	}
}

func appendNew(uids []types.UID, uid types.UID) []types.UID {
	if slices.Contains(uids, uid) {
		return uids
	}
	return append(uids, uid)
}
