package standin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"
)

const (
	revisionAnnotation = "deployment.kubernetes.io/revision"
	// formerRevisionsAnnotation lists the revisions that a ReplicaSet was before each rollback to it.
	formerRevisionsAnnotation = "deployment.kubernetes.io/revision-history"
	longestFormerRevisions    = 2000
)

type deployments struct {
	*client
	all *queue
}

func newDeployments(c *client) observer {
	d := &deployments{client: c}
	d.all = c.queue(d.sync)
	sets := watchOwners[*appsv1.Deployment, *appsv1.ReplicaSet](d.all, func(d *appsv1.Deployment) *metav1.LabelSelector {
		return d.Spec.Selector
	}, 0)
	return func(c change) {
		sets(c)
		// Recreate waits for the old pods to stop, which no ReplicaSet's status shows.
		if pod, ok := c.object.(*corev1.Pod); ok && (c.gone || ended(pod)) {
			if owner, ok := d.controllerOf(d.controllerOf(pod)).(*appsv1.Deployment); ok && recreates(owner) {
				d.all.now(keyOf(owner))
			}
		}
	}
}

func recreates(d *appsv1.Deployment) bool {
	return d.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType
}

// rollout holds a Deployment and its ReplicaSets during one sync.
type rollout struct {
	*deployments
	d                            *appsv1.Deployment
	current                      *appsv1.ReplicaSet   // the one with the Deployment's template, if any
	old                          []*appsv1.ReplicaSet // oldest first
	replicas, surge, mayBeAbsent int32
}

func (d *deployments) sync(ctx context.Context, k key) error {
	deployment := get[*appsv1.Deployment](d.world, k.Namespace, k.Name)
	if deployment == nil {
		return nil
	}
	sets, err := claim(ctx, d.client, deployment, selectedBy[*appsv1.ReplicaSet](deployment.Spec.Selector))
	if err != nil {
		return err
	}
	r := d.look(deployment, sets)
	if err := r.syncRevision(ctx); err != nil {
		return err
	}
	if d.terminating(deployment) {
		return r.writeStatus(ctx, r.status())
	}
	if err := r.notePause(ctx); err != nil {
		return err
	}
	if deployment.Spec.Paused || r.rescaled() {
		if err = r.scale(ctx); err == nil && deployment.Spec.Paused {
			err = r.forgetHistory(ctx)
		}
		if err != nil {
			return err
		}
		return r.writeStatus(ctx, r.status())
	}
	if err := r.advance(ctx); err != nil {
		return err
	}
	return r.writeStatus(ctx, r.statusWithProgress())
}

func olderSet(a, b *appsv1.ReplicaSet) int { return cmp.Or(byAge(a, b), revisionOf(a)-revisionOf(b)) }

func (d *deployments) look(deployment *appsv1.Deployment, sets []*appsv1.ReplicaSet) *rollout {
	r := &rollout{deployments: d, d: deployment, replicas: ptr.Deref(deployment.Spec.Replicas, 1)}
	slices.SortStableFunc(sets, olderSet)
	for _, rs := range sets {
		template := rs.Spec.Template
		template.Labels = maps.Clone(template.Labels)
		delete(template.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
		if r.current == nil && equality.Semantic.DeepEqual(template, deployment.Spec.Template) {
			r.current = rs
		} else {
			r.old = append(r.old, rs)
		}
	}
	if rolling := deployment.Spec.Strategy.RollingUpdate; rolling != nil && !recreates(deployment) {
		r.surge, r.mayBeAbsent = share(rolling.MaxSurge, r.replicas, true), share(rolling.MaxUnavailable, r.replicas, false)
		if r.surge == 0 && r.mayBeAbsent == 0 {
			r.mayBeAbsent = 1
		}
		r.mayBeAbsent = min(r.mayBeAbsent, r.replicas)
	}
	return r
}

// share resolves a number or a percentage that the API server has validated.
func share(v *intstr.IntOrString, of int32, roundUp bool) int32 {
	n, _ := intstr.GetScaledValueFromIntOrPercent(v, int(of), roundUp)
	return int32(n)
}

func revisionOf(o object) int {
	n, _ := strconv.Atoi(o.GetAnnotations()[revisionAnnotation])
	return n
}

func (r *rollout) sets() []*appsv1.ReplicaSet {
	if r.current == nil {
		return r.old
	}
	return append(slices.Clone(r.old), r.current)
}

func total(sets []*appsv1.ReplicaSet, of func(*appsv1.ReplicaSet) int32) int32 {
	var n int32
	for _, rs := range sets {
		n += of(rs)
	}
	return n
}

func availableIn(rs *appsv1.ReplicaSet) int32 { return rs.Status.AvailableReplicas }

// advance takes the rollout's next step. What that changes brings the Deployment back for the one after.
func (r *rollout) advance(ctx context.Context) error {
	switch {
	case recreates(r.d) && r.oldPodsRun():
		return r.shrinkOld(ctx, total(r.old, wanted), wanted)
	case r.current == nil:
		return r.createCurrent(ctx)
	case wanted(r.current) != r.currentTarget():
		return r.resize(ctx, r.current, r.currentTarget())
	case total(r.old, wanted) > 0:
		return r.retireOld(ctx)
	case r.complete(&r.d.Status):
		return r.forgetHistory(ctx)
	default:
		return nil
	}
}

func (r *rollout) oldPodsRun() bool {
	return slices.ContainsFunc(r.old, func(rs *appsv1.ReplicaSet) bool {
		return wanted(rs) > 0 || rs.Status.Replicas > 0 ||
			slices.ContainsFunc(controlled[*corev1.Pod](r.world, rs.UID), func(pod *corev1.Pod) bool { return !ended(pod) })
	})
}

// currentTarget is how large the surge lets the current ReplicaSet be.
func (r *rollout) currentTarget() int32 {
	var have int32
	if r.current != nil {
		have = wanted(r.current)
	}
	return min(r.replicas, max(have, r.replicas+r.surge-total(r.old, wanted)))
}

// retireOld removes old pods, the unavailable first, as far as availability allows.
func (r *rollout) retireOld(ctx context.Context) error {
	minimum := r.replicas - r.mayBeAbsent
	spare := total(r.old, wanted) + availableIn(r.current) - minimum
	unhealthy := func(rs *appsv1.ReplicaSet) int32 { return max(wanted(rs)-availableIn(rs), 0) }
	if total(r.old, unhealthy) > 0 {
		return r.shrinkOld(ctx, spare, unhealthy)
	}
	return r.shrinkOld(ctx, min(spare, total(r.sets(), availableIn)-minimum), wanted)
}

func (r *rollout) shrinkOld(ctx context.Context, by int32, atMost func(*appsv1.ReplicaSet) int32) error {
	for _, rs := range r.old {
		if n := min(by, atMost(rs)); n > 0 {
			if err := r.resize(ctx, rs, wanted(rs)-n); err != nil {
				return err
			}
			by -= n
		}
	}
	return nil
}

// inherited returns the annotations that the current ReplicaSet takes from the Deployment, with its revision.
func (r *rollout) inherited() labels.Set {
	revision := 1
	for _, rs := range r.old {
		revision = max(revision, revisionOf(rs)+1)
	}
	if r.current != nil {
		revision = max(revision, revisionOf(r.current))
	}
	annotations := labels.Merge(r.d.Annotations, labels.Set{revisionAnnotation: strconv.Itoa(revision)})
	for _, own := range []string{
		corev1.LastAppliedConfigAnnotation, formerRevisionsAnnotation, desiredAnnotation, maxAnnotation, appsv1.DeprecatedRollbackTo,
	} {
		delete(annotations, own)
	}
	if r.current != nil && revisionOf(r.current) > 0 && revisionOf(r.current) < revision {
		former := strings.TrimPrefix(r.current.Annotations[formerRevisionsAnnotation]+","+r.current.Annotations[revisionAnnotation], ",")
		for len(former) > longestFormerRevisions {
			_, former, _ = strings.Cut(former, ",")
		}
		annotations[formerRevisionsAnnotation] = former
	}
	return annotations
}

func (r *rollout) createCurrent(ctx context.Context) error {
	hash, err := templateHash(&r.d.Spec.Template, r.d.Status.CollisionCount)
	if err != nil {
		return err
	}
	name := fmt.Sprintf("%.*s-%s", validation.DNS1123SubdomainMaxLength-len(hash)-1, r.d.Name, hash)
	if get[*appsv1.ReplicaSet](r.world, r.d.Namespace, name) != nil {
		r.d = r.d.DeepCopy()
		r.d.Status.CollisionCount = ptr.To(ptr.Deref(r.d.Status.CollisionCount, 0) + 1)
		return r.update(r.api().AppsV1().Deployments(r.d.Namespace).UpdateStatus(ctx, r.d, metav1.UpdateOptions{}))
	}
	spec, unique := r.d.Spec.DeepCopy(), labels.Set{appsv1.DefaultDeploymentUniqueLabelKey: hash}
	spec.Template.Labels, spec.Selector.MatchLabels = labels.Merge(spec.Template.Labels, unique),
		labels.Merge(spec.Selector.MatchLabels, unique)
	rs, err := r.api().AppsV1().ReplicaSets(r.d.Namespace).Create(ctx, &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{
			Name: name, Labels: spec.Template.Labels, Annotations: labels.Merge(r.inherited(), r.sizeAnnotations()),
			OwnerReferences: controlledBy(r.d),
		},
		Spec: appsv1.ReplicaSetSpec{
			Replicas: ptr.To(r.currentTarget()), MinReadySeconds: spec.MinReadySeconds, Selector: spec.Selector, Template: spec.Template,
		},
	}, metav1.CreateOptions{})
	if err := r.keep(rs, err); apierrors.IsAlreadyExists(err) || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		return err
	} else if err != nil {
		message := fmt.Sprintf("Failed to create new replica set %q: %v", name, err)
		r.warn(ctx, r.d, reasonNotCreated, "%s", message)
		return errors.Join(err, r.announce(ctx, corev1.ConditionFalse, reasonNotCreated, message))
	}
	r.current = rs
	if wanted(rs) > 0 {
		r.note(ctx, r.d, "ScalingReplicaSet", "Scaled up replica set %s from 0 to %d", name, wanted(rs))
	}
	return r.announce(ctx, corev1.ConditionTrue, reasonCreated, fmt.Sprintf("Created new replica set %q", name))
}

// syncRevision makes the current ReplicaSet the latest revision, which after a rollback it is not.
func (r *rollout) syncRevision(ctx context.Context) error {
	if r.current == nil {
		return nil
	}
	if annotations := labels.Merge(r.current.Annotations, r.inherited()); !maps.Equal(annotations, r.current.Annotations) ||
		r.current.Spec.MinReadySeconds != r.d.Spec.MinReadySeconds {
		rs := r.current.DeepCopy()
		rs.Annotations, rs.Spec.MinReadySeconds = annotations, r.d.Spec.MinReadySeconds
		rs, err := r.api().AppsV1().ReplicaSets(rs.Namespace).Update(ctx, rs, metav1.UpdateOptions{})
		if err := r.keep(rs, err); err != nil {
			return err
		}
		r.current = rs
	}
	if deploymentCondition(&r.d.Status, appsv1.DeploymentProgressing) == nil {
		return r.announce(ctx, corev1.ConditionTrue, reasonFound, fmt.Sprintf("Found new replica set %q", r.current.Name))
	}
	return r.writeStatus(ctx, r.d.Status)
}

func (r *rollout) update(d *appsv1.Deployment, err error) error {
	if err == nil {
		r.d = d
	}
	return r.keep(d, err)
}

func (r *rollout) forgetHistory(ctx context.Context) error {
	history := filter(r.old, func(rs *appsv1.ReplicaSet) bool { return !r.terminating(rs) })
	slices.SortStableFunc(history, func(a, b *appsv1.ReplicaSet) int { return revisionOf(a) - revisionOf(b) })
	for _, rs := range firstOf(history, len(history)-historyLimit(r.d.Spec.RevisionHistoryLimit)) {
		if wanted(rs) > 0 || rs.Status.Replicas > 0 || rs.Status.ObservedGeneration < rs.Generation {
			continue
		}
		if err := r.delete(ctx, rs, metav1.DeleteOptions{}); err != nil {
			return err
		}
	}
	return nil
}
