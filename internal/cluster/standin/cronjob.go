package standin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
)

// CronJobs names the stand-in that starts Jobs by the clock.
const CronJobs = "cronjob"

// cronLag is how long after its time a run starts.
const cronLag = 100 * time.Millisecond

type cronJobs struct {
	*client
	changed, ticks *queue
}

func newCronJobs(c *client) observer {
	j := &cronJobs{client: c}
	j.changed, j.ticks = c.queue(j.sync), c.queue(j.sync)
	j.ticks.monitor = true
	return j.observe
}

func (j *cronJobs) observe(c change) {
	switch now := c.object.(type) {
	case *batchv1.CronJob:
		old, _ := c.old.(*batchv1.CronJob)
		if old == nil || old.Spec.Schedule == now.Spec.Schedule && ptr.Equal(old.Spec.TimeZone, now.Spec.TimeZone) {
			j.changed.now(keyOf(now))
		} else if times, _, err := timetableOf(&now.Spec); err == nil {
			j.awaitNext(now, times) // What a new schedule has missed is made up for only when something else brings a sync.
		}
	case *batchv1.Job:
		for _, o := range []object{c.old, now} {
			if owner, ok := j.controllerOf(o).(*batchv1.CronJob); ok {
				j.changed.now(keyOf(owner))
			}
		}
	}
}

// RunsScheduledJob reports whether a Job that a CronJob has started is under way.
func (p *ControlPlane) RunsScheduledJob() bool {
	p.catchUp()
	for _, e := range p.world.byUID {
		if cronJob, ok := e.object.(*batchv1.CronJob); ok && len(cronJob.Status.Active) > 0 {
			return true
		}
	}
	return false
}

func lastScheduled(cronJob *batchv1.CronJob) time.Time {
	return ptr.Deref(cronJob.Status.LastScheduleTime, cronJob.CreationTimestamp).Time
}

func (j *cronJobs) awaitNext(cronJob *batchv1.CronJob, times timetable) {
	from := lastScheduled(cronJob)
	if missed := times.latest(from, time.Now()); !missed.IsZero() {
		from = missed
	}
	if next := times.next(from); !next.IsZero() {
		j.ticks.at(keyOf(cronJob), next.Add(cronLag))
	}
}

// cronJobSync holds a CronJob during one sync. It is a copy, whose status is changed in place.
type cronJobSync struct {
	*cronJobs
	cronJob *batchv1.CronJob
}

func (j *cronJobs) sync(ctx context.Context, k key) error {
	stored := get[*batchv1.CronJob](j.world, k.Namespace, k.Name)
	if stored == nil {
		return nil
	}
	s, jobs := &cronJobSync{j, stored.DeepCopy()}, controlled[*batchv1.Job](j.world, stored.UID)
	s.review(ctx, jobs)
	err := errors.Join(
		s.trim(ctx, jobs, batchv1.JobComplete, stored.Spec.SuccessfulJobsHistoryLimit),
		s.trim(ctx, jobs, batchv1.JobFailed, stored.Spec.FailedJobsHistoryLimit),
		s.startIfDue(ctx))
	if equality.Semantic.DeepEqual(s.cronJob.Status, stored.Status) {
		return err
	}
	return errors.Join(err, j.keep(j.api().BatchV1().CronJobs(k.Namespace).UpdateStatus(ctx, s.cronJob, metav1.UpdateOptions{})))
}

// outcome is Complete, Failed or empty.
func outcome(job *batchv1.Job) batchv1.JobConditionType {
	for _, kind := range []batchv1.JobConditionType{batchv1.JobComplete, batchv1.JobFailed} {
		if c := jobCondition(&job.Status, kind); c != nil && c.Status == corev1.ConditionTrue {
			return kind
		}
	}
	return ""
}

func (s *cronJobSync) isActive(uid types.UID) bool {
	return slices.ContainsFunc(s.cronJob.Status.Active, func(ref corev1.ObjectReference) bool { return ref.UID == uid })
}

func (s *cronJobSync) deactivate(uid types.UID) {
	s.cronJob.Status.Active = filter(s.cronJob.Status.Active, func(ref corev1.ObjectReference) bool { return ref.UID != uid })
}

// review brings the status up to date with Jobs that have ended or gone.
func (s *cronJobSync) review(ctx context.Context, jobs []*batchv1.Job) {
	status := &s.cronJob.Status
	for _, job := range jobs {
		switch end, active := outcome(job), s.isActive(job.UID); {
		case end == "" && !active && !s.terminating(job):
			s.warn(ctx, s.cronJob, "UnexpectedJob", "Saw a job that the controller did not create or forgot: %s", job.Name)
		case end != "" && active:
			s.deactivate(job.UID)
			s.note(ctx, s.cronJob, "SawCompletedJob", "Saw completed job: %s, condition: %s", job.Name, end)
		}
		if at := job.Status.CompletionTime; outcome(job) == batchv1.JobComplete &&
			(status.LastSuccessfulTime == nil || status.LastSuccessfulTime.Before(at)) {
			status.LastSuccessfulTime = at
		}
	}
	for _, ref := range status.Active {
		if get[*batchv1.Job](s.world, ref.Namespace, ref.Name) == nil {
			s.deactivate(ref.UID)
			s.note(ctx, s.cronJob, "MissingJob", "Active job went missing: %s", ref.Name)
		}
	}
}

// trim deletes the Jobs with an outcome that started first, down to a limit.
func (s *cronJobSync) trim(ctx context.Context, jobs []*batchv1.Job, end batchv1.JobConditionType, limit *int32) error {
	if limit == nil {
		return nil
	}
	jobs = filter(jobs, func(job *batchv1.Job) bool { return outcome(job) == end })
	started := func(job *batchv1.Job) time.Time { return cmp.Or(job.Status.StartTime, new(metav1.Now())).Time }
	slices.SortStableFunc(jobs, func(a, b *batchv1.Job) int { return started(a).Compare(started(b)) })
	for _, job := range firstOf(jobs, len(jobs)-int(*limit)) {
		if err := s.deleteJob(ctx, job); err != nil {
			return err
		}
	}
	return nil
}

func (s *cronJobSync) deleteJob(ctx context.Context, job *batchv1.Job) error {
	if !s.terminating(job) {
		if err := s.delete(ctx, job, metav1.DeleteOptions{PropagationPolicy: ptr.To(metav1.DeletePropagationBackground)}); err != nil {
			s.warn(ctx, s.cronJob, "FailedDelete", "Deleted job: %v", err)
			return err
		}
		s.note(ctx, s.cronJob, "SuccessfulDelete", "Deleted job %s", job.Name)
	}
	s.deactivate(job.UID)
	return nil
}

// startIfDue makes up for the latest run that has been missed, and for no earlier one.
func (s *cronJobSync) startIfDue(ctx context.Context) error {
	spec, now := &s.cronJob.Spec, time.Now()
	if s.terminating(s.cronJob) || ptr.Deref(spec.Suspend, false) {
		return nil
	}
	times, reason, problem := timetableOf(spec)
	if problem != nil {
		s.warn(ctx, s.cronJob, reason, "%v", problem)
		return nil // Only an edit can mend it.
	}
	s.awaitNext(s.cronJob, times)
	since := lastScheduled(s.cronJob)
	if deadline := spec.StartingDeadlineSeconds; deadline != nil && now.Sub(since) > seconds(*deadline) {
		since = now.Add(-seconds(*deadline))
	}
	due := times.latest(since, now)
	if due.IsZero() {
		return nil
	}
	if times.missedMany(since, now) {
		s.warn(ctx, s.cronJob, "TooManyMissedTimes",
			"too many missed start times. Set or decrease .spec.startingDeadlineSeconds or check clock skew")
	}
	job, active := s.newJob(due.In(times.zone)), s.cronJob.Status.Active
	switch {
	case slices.ContainsFunc(active, func(ref corev1.ObjectReference) bool { return ref.Name == job.Name }):
		return nil
	case spec.ConcurrencyPolicy == batchv1.ForbidConcurrent && len(active) > 0:
		s.note(ctx, s.cronJob, "JobAlreadyActive", "Not starting job because prior execution is running and concurrency policy is Forbid")
		return nil
	case spec.ConcurrencyPolicy == batchv1.ReplaceConcurrent:
		for _, ref := range active {
			if err := s.deleteJob(ctx, get[*batchv1.Job](s.world, ref.Namespace, ref.Name)); err != nil {
				return err
			}
		}
	}
	return s.start(ctx, job, due)
}

// newJob names a Job after its minute, so that no run is made twice.
func (s *cronJobSync) newJob(due time.Time) *batchv1.Job {
	template := &s.cronJob.Spec.JobTemplate
	scheduled := labels.Set{batchv1.CronJobScheduledTimestampAnnotation: due.Format(time.RFC3339)}
	return &batchv1.Job{Spec: template.Spec, ObjectMeta: metav1.ObjectMeta{
		Name: fmt.Sprintf("%s-%d", s.cronJob.Name, due.Unix()/int64(time.Minute.Seconds())), Labels: template.Labels,
		Annotations:     labels.Merge(template.Annotations, scheduled),
		OwnerReferences: controlledBy(s.cronJob),
	}}
}

func (s *cronJobSync) start(ctx context.Context, job *batchv1.Job, due time.Time) error {
	made := get[*batchv1.Job](s.world, s.cronJob.Namespace, job.Name)
	if made == nil {
		var err error
		made, err = s.api().BatchV1().Jobs(s.cronJob.Namespace).Create(ctx, job, metav1.CreateOptions{})
		if err := s.keep(made, err); err != nil {
			if !apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) && !apierrors.IsAlreadyExists(err) {
				s.warn(ctx, s.cronJob, "FailedCreate", "Error creating job: %v", err)
			}
			return err
		}
		s.note(ctx, s.cronJob, "SuccessfulCreate", "Created job %s", made.Name)
	} else if !metav1.IsControlledBy(made, s.cronJob) {
		return nil
	}
	apiVersion, kind := kindOf(made).ToAPIVersionAndKind()
	s.cronJob.Status.LastScheduleTime = &metav1.Time{Time: due}
	s.cronJob.Status.Active = append(s.cronJob.Status.Active, corev1.ObjectReference{
		APIVersion: apiVersion, Kind: kind, Namespace: made.Namespace, Name: made.Name,
		UID: made.UID, ResourceVersion: made.ResourceVersion,
	})
	return nil
}
