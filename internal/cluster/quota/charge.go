package quota

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	arithmetic "k8s.io/apiserver/pkg/quota/v1"
)

// A Write is the creation or the update of a valid object.
type Write struct {
	Resource    schema.GroupResource
	Subresource string
	// Old is nil on creation.
	Object, Old metav1.Object
}

// counts reports whether quotas are asked about the write.
func (w Write) counts() bool {
	if old, isPod := w.Old.(*corev1.Pod); isPod {
		return w.Subresource == "resize" || w.Subresource == "" && hasDeadline(old) != hasDeadline(w.Object.(*corev1.Pod))
	}
	return w.Subresource == "" && (w.Old == nil || w.Resource == claims || w.Resource == services)
}

// entriesOf returns those of the entries that objects of a resource use up, sorted.
func entriesOf(hard corev1.ResourceList, resource schema.GroupResource) []corev1.ResourceName {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(hard)), func(name corev1.ResourceName) bool {
		users, known := UserOf(name)
		return !known || users != resource
	})
}

// Charge returns copies of the quotas that the write uses more of, with that added, or why it is forbidden.
// Only a quota's status binds.
func Charge(quotas []*corev1.ResourceQuota, w Write) (charged []*corev1.ResourceQuota, _ error) {
	if !w.counts() {
		return nil, nil
	}
	var binding []*corev1.ResourceQuota
	for _, q := range quotas {
		entries := entriesOf(q.Status.Hard, w.Resource)
		if len(entries) == 0 || !inScope(&q.Spec, w.Object) {
			continue
		}
		if err := checkCountable(q, entries, w.Object); err != nil {
			return nil, err
		}
		binding = append(binding, q)
	}
	for _, q := range binding {
		more := usage(w.Resource, w.Object)
		if w.Old != nil && inScope(&q.Spec, w.Old) {
			more = arithmetic.SubtractWithNonNegativeResult(more, usage(w.Resource, w.Old))
		}
		if more = arithmetic.Mask(arithmetic.RemoveZeros(more), arithmetic.ResourceNames(q.Status.Hard)); len(more) == 0 {
			continue
		}
		total := arithmetic.Add(q.Status.Used, more)
		if fits, over := arithmetic.LessThanOrEqual(arithmetic.Mask(total, arithmetic.ResourceNames(more)), q.Status.Hard); !fits {
			slices.Sort(over)
			return nil, fmt.Errorf("exceeded quota: %s, requested: %s, used: %s, limited: %s",
				q.Name, show(more, over), show(q.Status.Used, over), show(q.Status.Hard, over))
		}
		q = q.DeepCopy()
		q.Status.Used = total
		charged = append(charged, q)
	}
	return charged, nil
}

func checkCountable(q *corev1.ResourceQuota, entries []corev1.ResourceName, obj metav1.Object) error {
	if pod, isPod := obj.(*corev1.Pod); isPod {
		if err := checkStated(pod, entries); err != nil {
			return fmt.Errorf("failed quota: %s: %w", q.Name, err)
		}
	}
	if len(arithmetic.Mask(q.Status.Used, entries)) == len(entries) {
		return nil
	}
	names := make([]string, len(entries))
	for i, name := range entries {
		names[i] = string(name)
	}
	return fmt.Errorf("status unknown for quota: %s, resources: %s", q.Name, strings.Join(names, ","))
}

func show(list corev1.ResourceList, names []corev1.ResourceName) string {
	parts := make([]string, len(names))
	for i, name := range names {
		parts[i] = fmt.Sprintf("%s=%s", name, new(list[name]))
	}
	return strings.Join(parts, ",")
}

// Count returns the status that a quota should have. objectsOf gives those in the quota's namespace,
// and false if there is no such resource.
func Count(q *corev1.ResourceQuota, objectsOf func(schema.GroupResource) ([]metav1.Object, bool)) corev1.ResourceQuotaStatus {
	used, counted := corev1.ResourceList{}, map[schema.GroupResource]bool{}
	for name := range q.Spec.Hard {
		users, known := UserOf(name)
		if !known || counted[users] {
			continue
		}
		counted[users] = true
		objects, exists := objectsOf(users)
		if !exists {
			continue
		}
		entries := entriesOf(q.Spec.Hard, users)
		for _, entry := range entries {
			used[entry] = number(0)
		}
		for _, obj := range objects {
			if inScope(&q.Spec, obj) {
				used = arithmetic.Add(used, arithmetic.Mask(usage(users, obj), entries))
			}
		}
	}
	return corev1.ResourceQuotaStatus{Hard: q.Spec.Hard, Used: used}
}

// Frees reports whether a new version of an object may use less of some quota than the old one.
func Frees(obj, old metav1.Object) bool {
	resource := services
	switch o := obj.(type) {
	case *corev1.Pod:
		// Running depends on the time, which has passed for the old version too.
		if before := old.(*corev1.Pod); o.Status.Phase != before.Status.Phase && !Running(o) || hasDeadline(o) != hasDeadline(before) {
			return true
		}
		resource = pods
	case *corev1.PersistentVolumeClaim:
		resource = claims
	case *corev1.Service:
	default:
		return false
	}
	return !arithmetic.Equals(usage(resource, obj), usage(resource, old))
}
