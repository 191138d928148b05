package validate

import (
	"slices"
	"strings"

	"github.com/robfig/cron/v3"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/release"
)

func (r *report) job(job, old *batchv1.Job) {
	spec := &job.Spec
	r.jobSpec(spec, specPath)
	r.selectsTemplate(spec.Selector, &spec.Template)
	if r.require(selectorPath, spec.Selector != nil) && !*spec.ManualSelector {
		r.generatedSelector(job)
	}
	if old == nil {
		return
	}
	before := &old.Spec
	r.immutable(selectorPath, spec.Selector, before.Selector)
	r.immutable(specPath.Child("completionMode"), spec.CompletionMode, before.CompletionMode)
	r.immutable(specPath.Child("podFailurePolicy"), spec.PodFailurePolicy, before.PodFailurePolicy)
	r.immutable(specPath.Child("successPolicy"), spec.SuccessPolicy, before.SuccessPolicy)
	r.immutable(specPath.Child("backoffLimitPerIndex"), spec.BackoffLimitPerIndex, before.BackoffLimitPerIndex)
	r.immutable(specPath.Child("managedBy"), spec.ManagedBy, before.ManagedBy)
	if *spec.CompletionMode != batchv1.IndexedCompletion || !ptr.Equal(spec.Completions, spec.Parallelism) {
		r.immutable(specPath.Child("completions"), spec.Completions, before.Completions)
	}
	template := before.Template
	steerable := *before.Suspend && old.Status.StartTime == nil
	path := templatePath
	if r.release.Has(release.SuspendedJobsChange) {
		if steerable = (steerable || *before.Suspend && jobIs(old, batchv1.JobSuspended)) && old.Status.Active == 0; steerable {
			path = templatePath.Child("spec")
			template.Spec.Containers = withResources(template.Spec.Containers, spec.Template.Spec.Containers)
			template.Spec.InitContainers = withResources(template.Spec.InitContainers, spec.Template.Spec.InitContainers)
		}
	}
	if steerable {
		// A suspended Job may be steered to other nodes.
		template.ObjectMeta = spec.Template.ObjectMeta
		was, now := &template.Spec, &spec.Template.Spec
		was.NodeSelector, was.Tolerations, was.SchedulingGates, was.Affinity = now.NodeSelector, now.Tolerations, now.SchedulingGates,
			now.Affinity
	}
	r.immutable(path, &spec.Template, &template)
}

func withResources(containers, from []corev1.Container) []corev1.Container {
	containers = slices.Clone(containers)
	for i := range min(len(containers), len(from)) {
		containers[i].Resources = from[i].Resources
	}
	return containers
}

// generatedSelector refuses the labels and the selector of another Job, as a copied one has.
func (r *report) generatedSelector(job *batchv1.Job) {
	path, uid := templatePath.Child("metadata", "labels"), string(job.UID)
	for label, want := range map[string]string{
		"controller-uid": uid, batchv1.ControllerUidLabel: uid, "job-name": job.Name, batchv1.JobNameLabel: job.Name,
	} {
		if got, set := job.Spec.Template.Labels[label]; r.require(path.Key(label), set) && got != want {
			r.invalid(path.Key(label), job.Spec.Template.Labels, "must be '"+want+"'")
		}
	}
	if selector := job.Spec.Selector; len(selector.MatchLabels) > 1 || selector.MatchLabels[batchv1.ControllerUidLabel] != uid {
		r.invalid(selectorPath, selector, "`selector` not auto-generated")
	}
}

func (r *report) jobSpec(spec *batchv1.JobSpec, path *field.Path) {
	r.nonNegative(path.Child("parallelism"), spec.Parallelism)
	r.nonNegative(path.Child("completions"), spec.Completions)
	r.nonNegative(path.Child("backoffLimit"), spec.BackoffLimit)
	r.nonNegative(path.Child("ttlSecondsAfterFinished"), spec.TTLSecondsAfterFinished)
	if deadline := ptr.Deref(spec.ActiveDeadlineSeconds, 0); deadline < 0 {
		r.invalid(path.Child("activeDeadlineSeconds"), deadline, "must be greater than or equal to 0")
	}
	if ptr.Deref(spec.CompletionMode, "") == batchv1.IndexedCompletion {
		r.require(path.Child("completions"), spec.Completions != nil)
	} else if spec.BackoffLimitPerIndex != nil {
		r.invalid(path.Child("backoffLimitPerIndex"), *spec.BackoffLimitPerIndex, "requires indexed completion mode")
	}
	if spec.PodFailurePolicy != nil && spec.PodReplacementPolicy != nil {
		oneOf(r, path.Child("podReplacementPolicy"), *spec.PodReplacementPolicy, batchv1.Failed)
	}
	r.template(&spec.Template, path.Child("template"))
	restartPath := path.Child("template", "spec", "restartPolicy")
	switch policy := spec.Template.Spec.RestartPolicy; {
	case policy == corev1.RestartPolicyAlways:
		r.add(field.Required(restartPath, `valid values: "OnFailure", "Never"`))
	case spec.PodFailurePolicy != nil && policy != corev1.RestartPolicyNever:
		r.invalid(restartPath, policy, `only "Never" is supported when podFailurePolicy is specified`)
	}
}

func (r *report) cronJob(job *batchv1.CronJob) {
	const maxName = 52
	if len(job.Name) > maxName {
		r.invalid(metadataPath.Child("name"), job.Name, "must be no more than 52 characters")
	}
	r.name(specPath.Child("schedule"), job.Spec.Schedule, isSchedule)
	oneOf(r, specPath.Child("concurrencyPolicy"), job.Spec.ConcurrencyPolicy, batchv1.AllowConcurrent, batchv1.ForbidConcurrent,
		batchv1.ReplaceConcurrent)
	r.jobSpec(&job.Spec.JobTemplate.Spec, specPath.Child("jobTemplate", "spec"))
}

func isSchedule(schedule string) []string {
	if strings.Contains(schedule, "TZ") {
		return []string{"cannot use TZ or CRON_TZ in schedule, use timeZone field instead"}
	}
	if _, err := cron.ParseStandard(schedule); err != nil {
		return []string{err.Error()}
	}
	return nil
}

func jobIs(job *batchv1.Job, condition batchv1.JobConditionType) bool {
	return slices.ContainsFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool {
		return c.Type == condition && c.Status == corev1.ConditionTrue
	})
}

func (r *report) jobStatus(job, old *batchv1.Job) {
	status := &job.Status
	r.nonNegative(statusPath.Child("active"), &status.Active)
	r.nonNegative(statusPath.Child("succeeded"), &status.Succeeded)
	r.nonNegative(statusPath.Child("failed"), &status.Failed)
	if status.Failed < old.Status.Failed {
		r.invalid(statusPath.Child("failed"), status.Failed, "cannot decrease the failed counter")
	}
	elastic := *job.Spec.CompletionMode == batchv1.IndexedCompletion && ptr.Equal(job.Spec.Completions, job.Spec.Parallelism)
	if status.Succeeded < old.Status.Succeeded && !elastic {
		r.invalid(statusPath.Child("succeeded"), status.Succeeded, "cannot decrease the succeeded counter")
	}
	if ready := ptr.Deref(status.Ready, 0); ready > status.Active {
		r.invalid(statusPath.Child("ready"), ready, "cannot set more ready pods than active")
	}
	if old.Status.StartTime != nil && !old.Status.StartTime.Equal(status.StartTime) && !*job.Spec.Suspend &&
		!jobIs(old, batchv1.JobSuspended) {
		r.add(field.Required(statusPath.Child("startTime"), "startTime cannot be removed for unsuspended job"))
	}
	if old.Status.CompletionTime != nil && status.CompletionTime != nil {
		r.immutable(statusPath.Child("completionTime"), status.CompletionTime, old.Status.CompletionTime)
	}
	r.jobOutcome(job, old)
}

// jobOutcome checks that a Job either fails or completes, after the interim condition, with nothing left running.
func (r *report) jobOutcome(job, old *batchv1.Job) {
	status, path := &job.Status, statusPath.Child("conditions")
	complete, failed := jobIs(job, batchv1.JobComplete), jobIs(job, batchv1.JobFailed)
	for _, final := range []batchv1.JobConditionType{
		batchv1.JobComplete, batchv1.JobFailed, batchv1.JobFailureTarget, batchv1.JobSuccessCriteriaMet,
	} {
		if jobIs(old, final) && !jobIs(job, final) {
			r.invalid(path, field.OmitValueType{}, "cannot disable the terminal "+string(final)+"=True condition")
		}
	}
	switch {
	case complete && (failed || jobIs(job, batchv1.JobFailureTarget)):
		r.invalid(path, field.OmitValueType{}, "cannot set Complete=True and Failed=true conditions")
	case complete && !jobIs(job, batchv1.JobSuccessCriteriaMet):
		r.invalid(path, field.OmitValueType{}, "cannot set Complete=True condition without the SuccessCriteriaMet=true condition")
	case failed && !jobIs(job, batchv1.JobFailureTarget):
		r.invalid(path, field.OmitValueType{}, "cannot set Failed=True condition without the FailureTarget=true condition")
	}
	if complete {
		r.require(statusPath.Child("completionTime"), status.CompletionTime != nil)
	} else if status.CompletionTime != nil {
		r.invalid(statusPath.Child("completionTime"), status.CompletionTime,
			"cannot set completionTime when there is no Complete=True condition")
	}
	if !complete && !failed {
		return
	}
	r.require(statusPath.Child("startTime"), status.StartTime != nil)
	if status.Active > 0 {
		r.invalid(statusPath.Child("active"), status.Active, "active>0 is invalid for finished job")
	}
	if terminating := ptr.Deref(status.Terminating, 0); terminating > 0 {
		r.invalid(statusPath.Child("terminating"), terminating, "terminating>0 is invalid for finished job")
	}
}
