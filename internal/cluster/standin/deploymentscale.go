package standin

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// Each ReplicaSet notes what its Deployment's replicas were, without and with the surge, when it was last resized.
const (
	desiredAnnotation = "deployment.kubernetes.io/desired-replicas"
	maxAnnotation     = "deployment.kubernetes.io/max-replicas"
)

func noted(rs *appsv1.ReplicaSet, annotation string) (int32, bool) {
	n, err := strconv.ParseInt(rs.Annotations[annotation], 10, 32)
	return int32(n), err == nil && n >= 0
}

func (r *rollout) live() []*appsv1.ReplicaSet {
	return filter(r.sets(), func(rs *appsv1.ReplicaSet) bool { return wanted(rs) > 0 })
}

// rescaled reports whether the replicas have changed since a ReplicaSet was sized. The rollout waits until that is dealt with.
func (r *rollout) rescaled() bool {
	return slices.ContainsFunc(r.live(), func(rs *appsv1.ReplicaSet) bool {
		desired, ok := noted(rs, desiredAnnotation)
		return ok && desired != r.replicas
	})
}

// scale follows spec.replicas without advancing the rollout.
func (r *rollout) scale(ctx context.Context) error {
	switch all, live := r.sets(), r.live(); {
	case len(all) == 0:
		return nil
	case len(live) == 0:
		return r.resize(ctx, all[len(all)-1], r.replicas)
	case len(live) == 1:
		return r.resize(ctx, live[0], r.replicas)
	case r.saturated():
		return r.shrinkOld(ctx, total(r.old, wanted), wanted)
	case recreates(r.d):
		return nil
	default:
		return r.scaleInProportion(ctx, live)
	}
}

// saturated reports whether the current ReplicaSet can do all the work alone.
func (r *rollout) saturated() bool {
	if r.current == nil {
		return false
	}
	desired, ok := noted(r.current, desiredAnnotation)
	return ok && desired == r.replicas && wanted(r.current) == r.replicas && availableIn(r.current) == r.replicas
}

// scaleInProportion lets each ReplicaSet keep its part of the whole, the largest first, which also takes what rounding leaves.
func (r *rollout) scaleInProportion(ctx context.Context, live []*appsv1.ReplicaSet) error {
	var whole int32
	if r.replicas > 0 {
		whole = r.replicas + r.surge
	}
	change := whole - total(live, wanted)
	slices.SortStableFunc(live, olderSet)
	if change > 0 { // Among equals, the newer grows and the older shrinks.
		slices.Reverse(live)
	}
	slices.SortStableFunc(live, func(a, b *appsv1.ReplicaSet) int { return cmp.Compare(wanted(b), wanted(a)) })
	sizes, left := make([]int32, len(live)), change
	for i, rs := range live {
		var by int32
		switch fair := r.partOf(whole, rs) - wanted(rs); {
		case left == 0:
		case change > 0:
			by = min(fair, left)
		default:
			by = max(fair, left)
		}
		sizes[i], left = wanted(rs)+by, left-by
	}
	sizes[0] = max(sizes[0]+left, 0)
	for i, rs := range live {
		if err := r.setSize(ctx, rs, sizes[i]); err != nil {
			return err
		}
	}
	return nil
}

func (r *rollout) partOf(whole int32, rs *appsv1.ReplicaSet) int32 {
	before, ok := noted(rs, maxAnnotation)
	if !ok || before == 0 {
		before = r.d.Status.Replicas
	}
	if before == 0 {
		return min(wanted(rs), whole)
	}
	return int32(math.Round(float64(wanted(rs)) * float64(whole) / float64(before)))
}

func (r *rollout) sizeAnnotations() labels.Set {
	return labels.Set{desiredAnnotation: strconv.Itoa(int(r.replicas)), maxAnnotation: strconv.Itoa(int(r.replicas + r.surge))}
}

// resize leaves the annotations of a ReplicaSet that has the size already.
func (r *rollout) resize(ctx context.Context, rs *appsv1.ReplicaSet, to int32) error {
	if wanted(rs) == to {
		return nil
	}
	return r.setSize(ctx, rs, to)
}

func (r *rollout) setSize(ctx context.Context, rs *appsv1.ReplicaSet, to int32) error {
	from, annotations := wanted(rs), labels.Merge(rs.Annotations, r.sizeAnnotations())
	if from == to && labels.Equals(annotations, rs.Annotations) {
		return nil
	}
	rs = rs.DeepCopy()
	rs.Spec.Replicas, rs.Annotations = &to, annotations
	rs, err := r.api().AppsV1().ReplicaSets(rs.Namespace).Update(ctx, rs, metav1.UpdateOptions{})
	if err := r.keep(rs, err); err != nil {
		return err
	}
	if i := slices.IndexFunc(r.old, func(old *appsv1.ReplicaSet) bool { return old.UID == rs.UID }); i >= 0 {
		r.old[i] = rs
	} else {
		r.current = rs
	}
	if to > from {
		r.note(ctx, r.d, "ScalingReplicaSet", "Scaled up replica set %s from %d to %d", rs.Name, from, to)
	} else if to < from {
		r.note(ctx, r.d, "ScalingReplicaSet", "Scaled down replica set %s from %d to %d", rs.Name, from, to)
	}
	return nil
}
