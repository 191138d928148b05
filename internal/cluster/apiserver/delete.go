package apiserver

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
	"github.com/podsim/podsim/internal/cluster/apiserver/store"
	"github.com/podsim/podsim/internal/cluster/apiserver/wire"
)

func (s *Server) delete(r *request) (reply, error) {
	options, err := r.deleteOptions()
	if err != nil {
		return reply{}, err
	}
	if err := r.checkDeletable(); err != nil {
		return reply{}, err
	}
	old, err := s.find(r)
	if err != nil {
		return reply{}, err
	}
	return s.remove(r, old, options)
}

func (s *Server) deleteCollection(r *request) (reply, error) {
	wanted, err := r.selection()
	if err != nil {
		return reply{}, err
	}
	options, err := r.deleteOptions()
	if err != nil {
		return reply{}, err
	}
	answer := reply{code: http.StatusOK, list: &metav1.ListMeta{ResourceVersion: strconv.FormatUint(s.store.Revision(), 10)}}
	if answer.items, err = s.selected(r, wanted); err != nil {
		return reply{}, err
	}
	removeIfThere := func(r *request) (reply, error) {
		old, err := s.load(r)
		if old == nil || err != nil {
			return reply{}, err
		}
		return s.remove(r, old, options)
	}
	for _, v := range answer.items {
		if _, err := s.persist(r.about(r.kind, v.Object, ""), removeIfThere); err != nil {
			return reply{}, err
		}
	}
	return answer, nil
}

func (r *request) deleteOptions() (options *metav1.DeleteOptions, err error) {
	options = &metav1.DeleteOptions{}
	switch {
	case len(r.body) == 0:
		err = metav1.Convert_url_Values_To_v1_DeleteOptions(&r.query, options, nil)
	case r.contentType == runtime.ContentTypeProtobuf:
		err = wire.DecodeProtobuf(r.body, options)
	default:
		_, err = wire.DecodeJSON(r.body, options)
	}
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	r.dryRun = len(options.DryRun) > 0
	return options, invalidOptions("DeleteOptions", metavalidation.ValidateDeleteOptions(options))
}

// remove deletes an object, or marks it as being deleted if it has finalizers or time to shut down.
func (s *Server) remove(r *request, old *store.Version, options *metav1.DeleteOptions) (reply, error) {
	live := old.As(r.kind).Object
	if err := r.checkPreconditions(live, options.Preconditions); err != nil {
		return reply{}, err
	}
	obj, gone := markDeleted(r.kind, live, options)
	if r.kind == kinds.Pod && r.verb == "delete" && !ptr.Equal(obj.GetDeletionGracePeriodSeconds(), live.GetDeletionGracePeriodSeconds()) {
		options.GracePeriodSeconds = obj.GetDeletionGracePeriodSeconds() // Webhooks are told what was granted.
	}
	if obj != live {
		var err error
		if old, obj, err = s.storeMark(r, old, obj, options); err != nil {
			return reply{}, err
		}
	}
	answer := ok(obj)
	if !gone {
		if orphan := options.OrphanDependents; orphan != nil && !*orphan { //nolint:staticcheck // Clients may still send it.
			answer.code = http.StatusAccepted
		}
		return answer, nil
	}
	// Marking an object and removing it are admitted apart, even within one request.
	if obj == live || !r.dryRun {
		if err := s.admitDeletion(r, obj, options); err != nil {
			return reply{}, err
		}
		if obj != live && s.store.Get(r.kind, r.namespace, r.name) == nil {
			return answer, nil // Another client has finished what this request began.
		}
		if err := s.checkNotOvertaken(r, obj, old); err != nil {
			return reply{}, err
		}
	}
	if !r.dryRun {
		event := s.store.Delete(old)
		if s.changed(r.actor, event); r.kind.Is(kinds.ReturnsDeleted) {
			return s.show(r, event.Current)
		}
	} else if r.kind.Is(kinds.ReturnsDeleted) || len(live.GetFinalizers()) > 0 {
		return answer, nil
	}
	return ok(statusObject(metav1.Status{Status: metav1.StatusSuccess, Details: &metav1.StatusDetails{
		Name: r.name, Group: r.kind.Group, Kind: r.kind.Resource, UID: live.GetUID(),
	}})), nil
}

// storeMark admits and stores an object that is marked as being deleted. It returns the object as stored and as shown.
func (s *Server) storeMark(
	r *request, old *store.Version, obj kinds.Object, options *metav1.DeleteOptions,
) (*store.Version, kinds.Object, error) {
	if err := s.admitDeletion(r, old.As(r.kind).Object, options); err != nil {
		return nil, nil, err
	}
	stored, err := s.storable(r, obj)
	if err == nil {
		err = s.checkNotOvertaken(r, obj, old)
	}
	if err != nil || r.dryRun || old.Same(stored) {
		return old, obj, err
	}
	marked := s.commit(r, stored, old.Writes)
	shown, err := s.recall(r, marked)
	if err != nil {
		return nil, nil, err
	}
	return marked, shown.As(r.kind).Object, nil
}

func (r *request) checkPreconditions(live kinds.Object, want *metav1.Preconditions) error {
	kind := schema.GroupResource{Group: r.kind.Group, Resource: r.kind.Kind}
	switch {
	case want == nil:
	case want.UID != nil && *want.UID != live.GetUID():
		return apierrors.NewConflict(kind, r.name, fmt.Errorf("the UID in the precondition (%s) does not match the UID in record (%s). "+
			"The object might have been deleted and then recreated", *want.UID, live.GetUID()))
	case want.ResourceVersion != nil && *want.ResourceVersion != live.GetResourceVersion():
		return apierrors.NewConflict(kind, r.name, fmt.Errorf("the ResourceVersion in the precondition (%s) does not match the "+
			"ResourceVersion in record (%s). The object might have been modified", *want.ResourceVersion, live.GetResourceVersion()))
	}
	return nil
}

// markDeleted returns the object as a deletion leaves it, and whether it then goes at once.
func markDeleted(kind *kinds.Kind, live kinds.Object, options *metav1.DeleteOptions) (obj kinds.Object, gone bool) {
	obj = kinds.Copy(live)
	finalizers := propagate(kind, live.GetFinalizers(), options)
	switch o := obj.(type) {
	case *corev1.Pod:
		if o.DeletionTimestamp == nil || ptr.Deref(o.DeletionGracePeriodSeconds, 0) > 0 {
			if !grantGrace(o, options.GracePeriodSeconds) {
				return live, false
			}
			o.Finalizers = finalizers
			return o, *o.DeletionGracePeriodSeconds == 0 && len(finalizers) == 0
		}
	case *corev1.Namespace:
		if o.DeletionTimestamp == nil {
			o.DeletionTimestamp, o.Status.Phase, o.Finalizers = new(kinds.Now()), corev1.NamespaceTerminating, finalizers
			return o, false // even with no finalizers, it goes only with the next write or deletion
		}
		if len(o.Spec.Finalizers) > 0 {
			return live, false
		}
	}
	if kind == kinds.Definition && live.GetDeletionTimestamp() == nil {
		return markDefinitionDeleted(obj), false
	}
	if len(finalizers) == 0 {
		return live, true
	}
	obj.SetFinalizers(finalizers)
	if obj.GetDeletionTimestamp() == nil {
		beginDeletion(obj, kinds.Now())
	}
	obj.SetDeletionGracePeriodSeconds(new(int64(0)))
	return obj, false
}

func beginDeletion(obj kinds.Object, deadline metav1.Time) {
	obj.SetDeletionTimestamp(&deadline)
	if generation := obj.GetGeneration(); generation > 0 {
		obj.SetGeneration(generation + 1)
	}
}

// grantGrace starts a pod's grace period, or shortens it. It reports whether it did.
func grantGrace(pod *corev1.Pod, asked *int64) bool {
	now := kinds.Now()
	seconds := ptr.Deref(cmp.Or(asked, pod.Spec.TerminationGracePeriodSeconds), 0)
	if seconds < 0 {
		seconds = 1
	}
	switch {
	case pod.DeletionTimestamp == nil:
		if pod.Spec.NodeName == "" || podEnded(pod) {
			seconds = 0
		}
		beginDeletion(pod, metav1.NewTime(now.Add(time.Duration(seconds)*time.Second)))
	case asked == nil || seconds >= *pod.DeletionGracePeriodSeconds:
		return false
	default:
		deadline := pod.DeletionTimestamp.Add(time.Duration(seconds-*pod.DeletionGracePeriodSeconds) * time.Second)
		if deadline.Before(time.Now()) {
			deadline, seconds = now.Time, min(seconds, 1)
		}
		pod.DeletionTimestamp = new(metav1.NewTime(deadline))
	}
	pod.DeletionGracePeriodSeconds = &seconds
	return true
}

func podEnded(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

// propagate returns the finalizers that tell the garbage collector the deletion's policy.
func propagate(kind *kinds.Kind, finalizers []string, options *metav1.DeleteOptions) []string {
	isPolicy := func(f string) bool {
		return f == metav1.FinalizerOrphanDependents || f == metav1.FinalizerDeleteDependents
	}
	wanted := ""
	switch orphan := options.OrphanDependents; { //nolint:staticcheck // Clients may still send it.
	case kind.Is(kinds.Uncollected):
	case orphan != nil && *orphan:
		wanted = metav1.FinalizerOrphanDependents
	case orphan != nil:
	case options.PropagationPolicy != nil:
		wanted = map[metav1.DeletionPropagation]string{
			metav1.DeletePropagationOrphan:     metav1.FinalizerOrphanDependents,
			metav1.DeletePropagationForeground: metav1.FinalizerDeleteDependents,
		}[*options.PropagationPolicy]
	case slices.ContainsFunc(finalizers, isPolicy):
		return finalizers
	case kind.Is(kinds.OrphansByDefault):
		wanted = metav1.FinalizerOrphanDependents
	}
	if slices.Contains(finalizers, wanted) {
		return finalizers
	}
	others := slices.DeleteFunc(slices.Clone(finalizers), isPolicy)
	if wanted == "" {
		return others
	}
	return append(others, wanted)
}

// finalized reports whether an update takes away the last thing that kept a deleted object.
func finalized(obj, live kinds.Object) bool {
	if namespace, ok := obj.(*corev1.Namespace); ok && len(namespace.Spec.Finalizers) > 0 {
		return false
	}
	return live.GetDeletionTimestamp() != nil && len(obj.GetFinalizers()) == 0 && ptr.Deref(live.GetDeletionGracePeriodSeconds(), 0) == 0
}
