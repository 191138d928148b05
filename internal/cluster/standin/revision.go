package standin

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
)

// templateIn reads what a ControllerRevision holds: the patch that restores its owner's template.
func templateIn(revision *appsv1.ControllerRevision) (*corev1.PodTemplateSpec, error) {
	var patch appsv1.DaemonSet
	return &patch.Spec.Template, json.Unmarshal(revision.Data.Raw, &patch)
}

// patchFor sorts the keys, as any later patch of the revision would. The API server lets no byte of the data change.
func patchFor(template *corev1.PodTemplateSpec) ([]byte, error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(template)
	if err != nil {
		return nil, err
	}
	fields["$patch"] = "replace"
	return json.Marshal(map[string]any{"spec": map[string]any{"template": fields}})
}

func holds(revision *appsv1.ControllerRevision, template *corev1.PodTemplateSpec) bool {
	held, err := templateIn(revision)
	return err == nil && equality.Semantic.DeepEqual(held, template)
}

// A history is the ControllerRevisions of a StatefulSet or a DaemonSet, during one sync.
type history struct {
	*client
	owner     object
	template  *corev1.PodTemplateSpec
	hashLabel string
	// collisions goes up for each name that another template's revision has taken.
	collisions int32
	revisions  []*appsv1.ControllerRevision // oldest first
}

// sync claims the revisions, and returns that of the template, having made it the last.
func (h *history) sync(ctx context.Context, selector *metav1.LabelSelector) (_ *appsv1.ControllerRevision, err error) {
	if h.revisions, err = claim(ctx, h.client, h.owner, selectedBy[*appsv1.ControllerRevision](selector)); err != nil {
		return nil, err
	}
	slices.SortStableFunc(h.revisions, func(a, b *appsv1.ControllerRevision) int { return cmp.Compare(a.Revision, b.Revision) })
	next := int64(1)
	for i, revision := range slices.Backward(h.revisions) {
		next = max(next, revision.Revision+1)
		if !holds(revision, h.template) {
			continue
		}
		if i == len(h.revisions)-1 {
			return revision, nil
		}
		revived := revision.DeepCopy()
		revived.Revision = next
		revived, err = h.api().AppsV1().ControllerRevisions(revived.Namespace).Update(ctx, revived, metav1.UpdateOptions{})
		return revived, h.keep(revived, err)
	}
	return h.create(ctx, next)
}

func (h *history) create(ctx context.Context, number int64) (*appsv1.ControllerRevision, error) {
	hash, err := templateHash(h.template, &h.collisions)
	if err != nil {
		return nil, err
	}
	name := fmt.Sprintf("%.223s-%s", h.owner.GetName(), hash)
	if taken := get[*appsv1.ControllerRevision](h.world, h.owner.GetNamespace(), name); taken != nil {
		if holds(taken, h.template) {
			return taken, nil
		}
		h.collisions++
		return h.create(ctx, number)
	}
	raw, err := patchFor(h.template)
	if err != nil {
		return nil, err
	}
	made, err := h.api().AppsV1().ControllerRevisions(h.owner.GetNamespace()).Create(ctx, &appsv1.ControllerRevision{
		ObjectMeta: metav1.ObjectMeta{
			Name: name, Annotations: h.owner.GetAnnotations(), OwnerReferences: controlledBy(h.owner),
			Labels: labels.Merge(h.template.Labels, labels.Set{h.hashLabel: hash}),
		},
		Data: runtime.RawExtension{Raw: raw}, Revision: number,
	}, metav1.CreateOptions{})
	return made, h.keep(made, err)
}

// forget deletes the oldest of some revisions, up to n.
func (h *history) forget(ctx context.Context, revisions []*appsv1.ControllerRevision, n int) error {
	for _, revision := range firstOf(revisions, n) {
		if h.terminating(revision) {
			continue
		}
		if err := h.delete(ctx, revision, metav1.DeleteOptions{}); err != nil {
			return err
		}
	}
	return nil
}

func historyLimit(limit *int32) int { return int(ptr.Deref(limit, defaultHistoryLimit)) }
