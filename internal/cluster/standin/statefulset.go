package standin

import (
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
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
)

type statefulSets struct {
	*client
	all *queue
}

func newStatefulSets(c *client) observer {
	s := &statefulSets{client: c}
	s.all = c.queue(s.sync)
	return watchOwners[*appsv1.StatefulSet, *corev1.Pod](s.all, func(s *appsv1.StatefulSet) *metav1.LabelSelector {
		return s.Spec.Selector
	}, 0)
}

// statefulSetSync holds a StatefulSet and its pods during one sync.
type statefulSetSync struct {
	*statefulSets
	set             *appsv1.StatefulSet
	pods            map[int]*corev1.Pod // by ordinal
	first, end      int                 // the ordinals that should exist, end excluded
	current, update *appsv1.ControllerRevision
}

func (s *statefulSets) sync(ctx context.Context, k key) error {
	set := get[*appsv1.StatefulSet](s.world, k.Namespace, k.Name)
	if set == nil {
		return nil
	}
	r := &statefulSetSync{
		statefulSets: s, set: set, pods: map[int]*corev1.Pod{},
		first: int(ptr.Deref(set.Spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start),
	}
	r.end = r.first + int(ptr.Deref(set.Spec.Replicas, 1))
	selected := selectedBy[*corev1.Pod](set.Spec.Selector)
	pods, err := claim(ctx, s.client, set, func(pod *corev1.Pod) bool { return selected(pod) && r.ordinalOf(pod) >= 0 })
	if err != nil || s.terminating(set) {
		return err
	}
	for _, pod := range pods {
		r.pods[r.ordinalOf(pod)] = pod
	}
	if err := r.syncRevisions(ctx); err != nil {
		return err
	}
	if err := r.syncClaimOwners(ctx); err != nil {
		return err
	}
	return errors.Join(r.advance(ctx), r.writeStatus(ctx))
}

// ordinalOf is negative for a pod whose name is not of this set.
func (r *statefulSetSync) ordinalOf(pod *corev1.Pod) int {
	suffix, ours := strings.CutPrefix(pod.Name, r.set.Name+"-")
	if n, err := strconv.Atoi(suffix); ours && err == nil {
		return n
	}
	return -1
}

func (r *statefulSetSync) healthy(pod *corev1.Pod) bool {
	return r.active(pod) && available(pod, r.set.Spec.MinReadySeconds)
}

// partition is the lowest ordinal that a rolling update reaches.
func (r *statefulSetSync) partition() int {
	rolling := ptr.Deref(r.set.Spec.UpdateStrategy.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{})
	return r.first + int(ptr.Deref(rolling.Partition, 0))
}

// advance fills the gaps, then removes the surplus, then updates. In order, each pod waits for the one before.
func (r *statefulSetSync) advance(ctx context.Context) error {
	ordered := r.set.Spec.PodManagementPolicy != appsv1.ParallelPodManagement
	for i, made := r.first, 0; i < r.end; i++ {
		var err error
		switch pod := r.pods[i]; {
		case pod == nil:
			err = r.createMember(ctx, i)
			made++
		case ended(pod):
			err = r.deleteMember(ctx, pod)
		case r.healthy(pod):
			continue
		}
		if err != nil || ordered || made == burst {
			return err
		}
	}
	for _, i := range slices.Backward(slices.Sorted(maps.Keys(r.pods))) {
		if i >= r.first && i < r.end {
			continue
		}
		if err := r.deleteMember(ctx, r.pods[i]); err != nil || ordered {
			return err
		}
	}
	if r.set.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
		return nil
	}
	for i := r.end - 1; i >= r.partition(); i-- {
		if pod := r.pods[i]; pod.Labels[appsv1.StatefulSetRevisionLabel] != r.update.Name {
			return r.deleteMember(ctx, pod)
		} else if !r.healthy(pod) {
			return nil
		}
	}
	return nil
}

func (r *statefulSetSync) createMember(ctx context.Context, ordinal int) error {
	revision := r.update
	if ordinal < r.partition() {
		revision = r.current
	}
	template, err := templateIn(revision)
	if err != nil {
		return err
	}
	pod := podFrom(template, r.set)
	pod.Name = fmt.Sprintf("%s-%d", r.set.Name, ordinal)
	pod.Spec.Hostname, pod.Spec.Subdomain = pod.Name, r.set.Spec.ServiceName
	pod.Labels = labels.Merge(pod.Labels, labels.Set{
		appsv1.StatefulSetPodNameLabel: pod.Name, appsv1.PodIndexLabel: strconv.Itoa(ordinal),
		appsv1.StatefulSetRevisionLabel: revision.Name,
	})
	if err = r.attachClaims(ctx, pod); err == nil {
		pod, err = r.api().CoreV1().Pods(pod.Namespace).Create(ctx, pod, metav1.CreateOptions{})
	}
	if err := r.keep(pod, err); err != nil {
		r.warn(ctx, r.set, "FailedCreate", "create Pod %s-%d in StatefulSet %s failed error: %v", r.set.Name, ordinal, r.set.Name, err)
		return err
	}
	r.pods[ordinal] = pod
	r.note(ctx, r.set, "SuccessfulCreate", "create Pod %s in StatefulSet %s successful", pod.Name, r.set.Name)
	return nil
}

func (r *statefulSetSync) deleteMember(ctx context.Context, pod *corev1.Pod) error {
	if r.terminating(pod) {
		return nil
	}
	if err := r.delete(ctx, pod, metav1.DeleteOptions{}); err != nil {
		r.warn(ctx, r.set, "FailedDelete", "delete Pod %s in StatefulSet %s failed error: %v", pod.Name, r.set.Name, err)
		return err
	}
	r.note(ctx, r.set, "SuccessfulDelete", "delete Pod %s in StatefulSet %s successful", pod.Name, r.set.Name)
	return nil
}

// attachClaims gives a pod its volumes, and creates those of their claims that do not exist.
func (r *statefulSetSync) attachClaims(ctx context.Context, pod *corev1.Pod) error {
	for _, template := range slices.Backward(r.set.Spec.VolumeClaimTemplates) {
		name := template.Name + "-" + pod.Name
		pod.Spec.Volumes = slices.Insert(filter(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name != template.Name }), 0,
			corev1.Volume{
				Name:         template.Name,
				VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name}},
			})
		if existing := get[*corev1.PersistentVolumeClaim](r.world, pod.Namespace, name); existing != nil {
			if r.terminating(existing) {
				return fmt.Errorf("pvc %s is being deleted", name)
			}
			continue
		}
		made := &corev1.PersistentVolumeClaim{Spec: template.Spec, ObjectMeta: metav1.ObjectMeta{
			Name: name, Labels: labels.Merge(template.Labels, r.set.Spec.Selector.MatchLabels), Annotations: template.Annotations,
		}}
		if err := r.keep(r.api().CoreV1().PersistentVolumeClaims(pod.Namespace).Create(ctx, made, metav1.CreateOptions{})); err != nil {
			r.warn(ctx, r.set, "FailedCreate", "create Claim %s for Pod %s in StatefulSet %s failed error: %v", name, pod.Name,
				r.set.Name, err)
			return fmt.Errorf("failed to create PVC %s: %w", name, err)
		}
		r.note(ctx, r.set, "SuccessfulCreate", "create Claim %s Pod %s in StatefulSet %s success", name, pod.Name, r.set.Name)
	}
	return nil
}

// syncClaimOwners leaves the retention policy to the garbage collector: a claim is owned by what it should go with.
func (r *statefulSetSync) syncClaimOwners(ctx context.Context) error {
	policy := ptr.Deref(r.set.Spec.PersistentVolumeClaimRetentionPolicy, appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{})
	for _, i := range slices.Sorted(maps.Keys(r.pods)) {
		pod := r.pods[i]
		var owners []metav1.OwnerReference
		if (i < r.first || i >= r.end) && policy.WhenScaled == appsv1.DeletePersistentVolumeClaimRetentionPolicyType {
			owners = controlledBy(pod)
		} else if policy.WhenDeleted == appsv1.DeletePersistentVolumeClaimRetentionPolicyType {
			owners = controlledBy(r.set)
		}
		for _, template := range r.set.Spec.VolumeClaimTemplates {
			held := get[*corev1.PersistentVolumeClaim](r.world, pod.Namespace, template.Name+"-"+pod.Name)
			if held == nil {
				continue
			}
			others := filter(held.OwnerReferences, func(ref metav1.OwnerReference) bool {
				return ref.UID != pod.UID && ref.UID != r.set.UID
			})
			foreign := slices.ContainsFunc(others, func(ref metav1.OwnerReference) bool { return ptr.Deref(ref.Controller, false) })
			if want := slices.Concat(others, owners); !foreign && !equality.Semantic.DeepEqual(want, held.OwnerReferences) {
				if err := r.setOwners(ctx, held, want); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (r *statefulSetSync) writeStatus(ctx context.Context) error {
	pods := slices.Collect(maps.Values(r.pods))
	of := func(revision *appsv1.ControllerRevision) int32 {
		return count(pods, func(pod *corev1.Pod) bool {
			return !r.terminating(pod) && pod.Labels[appsv1.StatefulSetRevisionLabel] == revision.Name
		})
	}
	status := appsv1.StatefulSetStatus{
		ObservedGeneration: r.set.Generation, Replicas: int32(len(pods)), ReadyReplicas: count(pods, ready),
		AvailableReplicas: countAvailable(r.all, keyOf(r.set), pods, r.set.Spec.MinReadySeconds),
		CurrentRevision:   r.current.Name, CurrentReplicas: of(r.current), UpdateRevision: r.update.Name, UpdatedReplicas: of(r.update),
		CollisionCount: ptr.To(ptr.Deref(r.set.Status.CollisionCount, 0)), Conditions: r.set.Status.Conditions,
	}
	if all := int32(r.end - r.first); r.set.Spec.UpdateStrategy.Type != appsv1.OnDeleteStatefulSetStrategyType &&
		status.Replicas == all && status.UpdatedReplicas == all && status.ReadyReplicas == all {
		status.CurrentRevision, status.CurrentReplicas = status.UpdateRevision, status.UpdatedReplicas
	}
	if equality.Semantic.DeepEqual(status, r.set.Status) {
		return nil
	}
	set := r.set.DeepCopy()
	set.Status = status
	return r.keep(r.api().AppsV1().StatefulSets(set.Namespace).UpdateStatus(ctx, set, metav1.UpdateOptions{}))
}
