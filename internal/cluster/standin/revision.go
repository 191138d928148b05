package standin

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
)

// revisionData is what a ControllerRevision holds: the patch that restores a StatefulSet's template.
type revisionData struct {
	Spec struct {
		Template struct {
			Directive string `json:"$patch"`
			corev1.PodTemplateSpec
		} `json:"template"`
	} `json:"spec"`
}

func templateIn(revision *appsv1.ControllerRevision) (*corev1.PodTemplateSpec, error) {
	var data revisionData
	return &data.Spec.Template.PodTemplateSpec, json.Unmarshal(revision.Data.Raw, &data)
}

// syncRevisions finds the revisions that the set is going from and to, and trims the history of the others.
func (r *statefulSetSync) syncRevisions(ctx context.Context) error {
	history, err := claim(ctx, r.client, r.set, selectedBy[*appsv1.ControllerRevision](r.set.Spec.Selector))
	if err != nil {
		return err
	}
	slices.SortStableFunc(history, func(a, b *appsv1.ControllerRevision) int { return cmp.Compare(a.Revision, b.Revision) })
	if r.update, err = r.latestRevision(ctx, history); err != nil {
		return err
	}
	r.current = cmp.Or(get[*appsv1.ControllerRevision](r.world, r.set.Namespace, r.set.Status.CurrentRevision), r.update)
	used := map[string]bool{r.current.Name: true, r.update.Name: true}
	for _, pod := range r.pods {
		used[pod.Labels[appsv1.StatefulSetRevisionLabel]] = true
	}
	unused := filter(history, func(h *appsv1.ControllerRevision) bool { return !used[h.Name] && !r.terminating(h) })
	for _, revision := range unused[:max(len(unused)-max(int(ptr.Deref(r.set.Spec.RevisionHistoryLimit, defaultHistoryLimit)), 0), 0)] {
		if err := r.delete(ctx, revision, metav1.DeleteOptions{}); err != nil {
			return err
		}
	}
	return nil
}

// latestRevision returns the revision of the set's template, having made it the last in history.
func (r *statefulSetSync) latestRevision(ctx context.Context, history []*appsv1.ControllerRevision) (*appsv1.ControllerRevision, error) {
	hash, err := templateHash(&r.set.Spec.Template, r.set.Status.CollisionCount)
	if err != nil {
		return nil, err
	}
	name, next := r.set.Name+"-"+hash, int64(1)
	if len(history) > 0 {
		last := history[len(history)-1]
		if last.Name == name {
			return last, nil
		}
		next = last.Revision + 1
	}
	revisions := r.api().AppsV1().ControllerRevisions(r.set.Namespace)
	if i := slices.IndexFunc(history, func(h *appsv1.ControllerRevision) bool { return h.Name == name }); i >= 0 {
		revived := history[i].DeepCopy()
		revived.Revision = next
		revived, err = revisions.Update(ctx, revived, metav1.UpdateOptions{})
		return revived, r.keep(revived, err)
	}
	var data revisionData
	data.Spec.Template.Directive, data.Spec.Template.PodTemplateSpec = "replace", r.set.Spec.Template
	raw, err := json.Marshal(data)
	if err != nil {
		return nil, err
	}
	made, err := revisions.Create(ctx, &appsv1.ControllerRevision{
		ObjectMeta: metav1.ObjectMeta{
			Name: name, Annotations: r.set.Annotations, OwnerReferences: controlledBy(r.set),
			Labels: labels.Merge(r.set.Spec.Template.Labels, labels.Set{"controller.kubernetes.io/hash": hash}),
		},
		Data: runtime.RawExtension{Raw: raw}, Revision: next,
	}, metav1.CreateOptions{})
	return made, r.keep(made, err)
}
