package apiserver

import (
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
	"github.com/podsim/podsim/internal/cluster/apiserver/ownership"
	"github.com/podsim/podsim/internal/cluster/apiserver/store"
	"github.com/podsim/podsim/internal/cluster/apiserver/wire"
)

func (s *Server) put(r *request) (reply, error) {
	obj, err := r.decode(r.kind)
	if err != nil {
		return reply{}, err
	}
	old, err := s.load(r)
	if err != nil {
		return reply{}, err
	}
	if old == nil && !r.kind.Is(kinds.CreatedByUpdate) {
		return reply{}, r.notFound()
	}
	if err := r.checkUID(obj, old); err != nil {
		return reply{}, err
	}
	switch {
	case old != nil:
		return s.update(r, old, obj)
	case r.subresource != "":
		return reply{}, r.notFound()
	}
	return s.create(r, obj)
}

// checkUID treats the UID in a PUT as a precondition.
func (r *request) checkUID(obj kinds.Object, old *store.Version) error {
	stored := ""
	if old != nil {
		stored = string(old.Object.GetUID())
	}
	if uid := string(obj.GetUID()); uid != "" && uid != stored {
		return r.conflict(fmt.Errorf("StorageError: invalid object, Code: 4, Key: /registry/%s/%s/%s, ResourceVersion: 0, "+
			"AdditionalErrorMsg: Precondition failed: UID in precondition: %s, UID in object meta: %s",
			r.kind.Resource, r.namespace, r.name, uid, stored))
	}
	return nil
}

// update replaces old with a decoded or patched object.
func (s *Server) update(r *request, old *store.Version, obj kinds.Object) (reply, error) {
	live := old.As(r.kind).Object
	obj, err := s.trackOwnership(r, old, live, obj)
	if err != nil {
		return reply{}, err
	}
	// What the server adds belongs to nobody. To a pod's status it seldom adds anything worth a copy.
	sent := obj
	if r.subresource != "status" || r.kind != kinds.Pod || kinds.ForgetsGeneration(obj, live) {
		sent = kinds.Copy(obj)
	}
	if r.subresource != "scale" { // That is admitted as a Scale.
		if obj, err = s.mutate(r, obj, live); err != nil {
			return reply{}, err
		}
	}
	if err := s.preventEscalation(r, obj, live); err != nil {
		return reply{}, err
	}
	if err := r.checkVersion(obj, live); err != nil {
		return reply{}, err
	}
	r.prepareUpdate(obj, live)
	if err := s.check(r, obj, live); err != nil {
		return reply{}, err
	}
	if finalized(obj, live) {
		if err := s.checkNotOvertaken(r, obj, old); err != nil {
			return reply{}, err
		}
		if !r.dryRun {
			s.changed(r.actor, s.store.Delete(old))
		}
		return ok(obj), nil
	}
	return s.replace(r, old, ownership.Write{Writer: r.writer(), Before: live, After: sent, Stored: obj, Time: kinds.Now()})
}

// replace stores the outcome of an update that has been admitted.
func (s *Server) replace(r *request, old *store.Version, write ownership.Write) (reply, error) {
	obj, err := s.storable(r, write.Stored)
	if err != nil {
		return reply{}, err
	}
	var writes *ownership.History
	same := s.changesNothing(r, old, obj)
	if !same && len(obj.GetManagedFields()) == 0 && len(write.Before.GetManagedFields()) == 0 {
		writes = old.Writes.Add(write, s.converter(r))
	}
	if err := s.checkNotOvertaken(r, obj, old); err != nil {
		return reply{}, err
	}
	if same {
		return s.show(r, old)
	}
	// The lock is held from here to the store's write.
	if err := s.chargeQuotas(r, write.Stored, write.Before); err != nil {
		return reply{}, err
	}
	return s.save(r, obj, writes)
}

// trackOwnership runs field management, on the few objects that have managed fields.
func (s *Server) trackOwnership(r *request, old *store.Version, live, obj kinds.Object) (kinds.Object, error) {
	if r.applies() || len(live.GetManagedFields()) == 0 && len(obj.GetManagedFields()) == 0 {
		return obj, nil
	}
	live, err := s.withOwners(r, live, old.Writes)
	if err != nil {
		return nil, err
	}
	return r.writer().Update(live, obj, s.converter(r))
}

// withOwners returns the object with the managed fields that its history stands for.
func (s *Server) withOwners(r *request, live kinds.Object, writes *ownership.History) (kinds.Object, error) {
	if writes == nil {
		return live, nil
	}
	fields, err := writes.Replay(s.converter(r))
	live = kinds.Copy(live)
	live.SetManagedFields(fields)
	return live, err
}

func (r *request) checkVersion(obj, live kinds.Object) error {
	switch version := obj.GetResourceVersion(); {
	case version == live.GetResourceVersion():
		return nil
	case version != "" && version != "0":
		return r.conflict(errModified)
	case r.kind.Is(kinds.NeedsVersion):
		return apierrors.NewInvalid(schema.GroupKind{Group: r.kind.Group, Kind: r.kind.Resource}, r.name,
			field.ErrorList{field.Invalid(field.NewPath("metadata", "resourceVersion"), uint64(0), "must be specified for an update")})
	}
	obj.SetResourceVersion(live.GetResourceVersion())
	return nil
}

func (r *request) prepareUpdate(obj, live kinds.Object) {
	obj.SetGeneration(live.GetGeneration())
	r.fitToRelease(obj)
	r.kind.PrepareUpdate(obj, live, r.subresource)
	r.countGenerations(obj, live)
	if obj.GetUID() == "" {
		obj.SetUID(live.GetUID())
	}
	obj.SetCreationTimestamp(live.GetCreationTimestamp())
	if deleted := live.GetDeletionTimestamp(); deleted != nil {
		obj.SetDeletionTimestamp(deleted)
	}
	if obj.GetDeletionGracePeriodSeconds() == nil {
		obj.SetDeletionGracePeriodSeconds(live.GetDeletionGracePeriodSeconds())
	}
	obj.SetSelfLink("")
}

func (s *Server) changesNothing(r *request, old *store.Version, obj kinds.Object) bool {
	fields := obj.GetManagedFields()
	if len(fields) == 0 {
		return old.Same(obj)
	}
	before, err := s.withOwners(r, old.Object, old.Writes)
	if err != nil || !ownership.KeepTimes(obj, before) {
		return false
	}
	if wire.Encode(before).Same(obj) {
		return true
	}
	obj.SetManagedFields(fields)
	return false
}
