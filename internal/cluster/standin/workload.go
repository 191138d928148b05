package standin

import (
	"context"
	"encoding/json"
	"hash/fnv"
	"maps"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/utils/ptr"
)

// The API's defaults, for an object that has not been given them.
const (
	defaultBackoffLimit = 6
	defaultHistoryLimit = 10
)

// A workload with more than manyDependents is synced for their changes only once a batchPeriod, since each sync reads them all.
const (
	manyDependents = 100
	batchPeriod    = time.Second
)

// watchOwners has each Owner synced when it changes, and a delay after a Child that it has or could adopt does.
func watchOwners[Owner, Child object](q *queue, selector func(Owner) *metav1.LabelSelector, delay time.Duration) observer {
	w := q.owner.world
	enqueue := func(owner Owner) {
		if len(w.byOwner[owner.GetUID()]) > manyDependents {
			q.at(keyOf(owner), time.Now().Add(batchPeriod))
		} else {
			q.at(keyOf(owner), time.Now().Add(delay))
		}
	}
	return func(c change) {
		if owner, ok := c.object.(Owner); ok {
			if c.gone || c.old == nil || c.old.GetGeneration() != c.GetGeneration() {
				q.now(keyOf(c))
			} else {
				enqueue(owner)
			}
		}
		if _, ok := c.object.(Child); !ok {
			return
		}
		for _, o := range []object{c.old, c.object} {
			if owner, ok := w.controllerOf(o).(Owner); ok {
				enqueue(owner)
			}
		}
		orphaned := c.old == nil || metav1.GetControllerOfNoCopy(c.old) != nil || !maps.Equal(c.old.GetLabels(), c.GetLabels())
		if orphaned && !c.gone && metav1.GetControllerOfNoCopy(c) == nil {
			for _, owner := range list[Owner](w, c.GetNamespace()) {
				if selectorOf(selector(owner)).Matches(labels.Set(c.GetLabels())) {
					enqueue(owner)
				}
			}
		}
	}
}

func (w *world) controllerOf(o object) object {
	if o == nil {
		return nil
	}
	if ref := metav1.GetControllerOfNoCopy(o); ref != nil {
		return w.byUID[ref.UID].object
	}
	return nil
}

func controlledBy(owner object) []metav1.OwnerReference {
	return []metav1.OwnerReference{*metav1.NewControllerRef(owner, kindOf(owner))}
}

func controlled[Child object](w *world, owner types.UID) []Child {
	return filter(sorted[Child](w.byOwner[owner]), func(child Child) bool {
		ref := metav1.GetControllerOfNoCopy(child)
		return ref != nil && ref.UID == owner
	})
}

// claim adopts the orphans that belong to owner, releases children that no longer do, and returns its children.
func claim[Child object](ctx context.Context, c *client, owner object, belongs func(Child) bool) ([]Child, error) {
	return claimAmong(ctx, c, owner, func(Child) bool { return true }, belongs)
}

// claimAmong is claim for an owner that overlooks some objects altogether.
func claimAmong[Child object](ctx context.Context, c *client, owner object, seen, belongs func(Child) bool) ([]Child, error) {
	children := filter(controlled[Child](c.world, owner.GetUID()), seen)
	if c.terminating(owner) {
		return filter(children, belongs), nil
	}
	var none Child
	strays := filter(children, func(child Child) bool { return !belongs(child) })
	orphans := filter(sorted[Child](c.unclaimed[scope{kindOf(none).GroupKind(), owner.GetNamespace()}]), func(child Child) bool {
		return seen(child) && belongs(child) && !c.terminating(child)
	})
	if len(strays)+len(orphans) == 0 {
		return children, nil
	}
	for _, stray := range strays {
		if err := c.disown(ctx, stray, owner.GetUID()); err != nil {
			return nil, err
		}
	}
	for _, orphan := range orphans {
		if err := c.setOwners(ctx, orphan, slices.Concat(orphan.GetOwnerReferences(), controlledBy(owner))); err != nil {
			return nil, err
		}
	}
	return filter(controlled[Child](c.world, owner.GetUID()), seen), nil
}

func selectedBy[T object](s *metav1.LabelSelector) func(T) bool {
	selector := selectorOf(s)
	return func(o T) bool { return selector.Matches(labels.Set(o.GetLabels())) }
}

func podFrom(template *corev1.PodTemplateSpec, owner object) *corev1.Pod {
	template = template.DeepCopy()
	return &corev1.Pod{Spec: template.Spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: owner.GetNamespace(), GenerateName: owner.GetName() + "-", OwnerReferences: controlledBy(owner),
		Labels: template.Labels, Annotations: template.Annotations, Finalizers: template.Finalizers,
	}}
}

func (c *client) createPod(ctx context.Context, owner object, pod *corev1.Pod) error {
	made, err := c.api().CoreV1().Pods(pod.Namespace).Create(ctx, pod, metav1.CreateOptions{})
	if err == nil {
		c.note(ctx, owner, "SuccessfulCreate", "Created pod: %s", made.Name)
	} else if !apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		c.warn(ctx, owner, "FailedCreate", "Error creating: %v", err)
	}
	return c.keep(made, err)
}

func (c *client) deletePod(ctx context.Context, owner object, pod *corev1.Pod) error {
	if err := c.delete(ctx, pod, metav1.DeleteOptions{}); err != nil {
		c.warn(ctx, owner, "FailedDelete", "Error deleting: %v", err)
		return err
	}
	c.note(ctx, owner, "SuccessfulDelete", "Deleted pod: %s", pod.Name)
	return nil
}

// countAvailable counts the available pods, and has k synced again when the next ready one becomes so.
func countAvailable(q *queue, k key, pods []*corev1.Pod, minReadySeconds int32) int32 {
	return count(pods, func(pod *corev1.Pod) bool { return ready(pod) && !q.notBefore(k, availableAt(pod, minReadySeconds)) })
}

// templateHash names a revision of a pod template. It has the shape of the real hash, but not its value.
func templateHash(template *corev1.PodTemplateSpec, collisions *int32) (string, error) {
	hash := fnv.New32a()
	if err := json.NewEncoder(hash).Encode(template); err != nil {
		return "", err
	}
	return rand.SafeEncodeString(strconv.FormatUint(uint64(hash.Sum32()+uint32(ptr.Deref(collisions, 0))), 10)), nil
}
