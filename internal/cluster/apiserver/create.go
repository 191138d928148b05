package apiserver

import (
	"errors"
	"fmt"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
	"github.com/podsim/podsim/internal/cluster/apiserver/ownership"
	"github.com/podsim/podsim/internal/cluster/apiserver/store"
)

func (s *Server) post(r *request) (reply, error) {
	obj, err := r.decode(r.kind)
	if err != nil {
		return reply{}, err
	}
	// These are cleared before field management, so that nobody owns them.
	obj.SetDeletionTimestamp(nil)
	obj.SetDeletionGracePeriodSeconds(nil)
	return s.create(r, obj)
}

// create stores a decoded object that doesn't exist yet.
func (s *Server) create(r *request, obj kinds.Object) (reply, error) {
	var writes *ownership.History
	var err error
	switch {
	case r.applies():
	case len(obj.GetManagedFields()) > 0:
		if obj, err = r.writer().Update(r.kind.New(), obj); err != nil {
			return reply{}, err
		}
	default:
		// What admission adds belongs to nobody, so the history needs the object as it was sent.
		writes = writes.Add(ownership.Write{Writer: r.writer(), After: kinds.Copy(obj), Time: kinds.Now()})
	}
	if err := s.prepareNew(r, obj); err != nil {
		return reply{}, err
	}
	if revision, _ := parseRevision(obj.GetResourceVersion()); revision != 0 && r.verb == "create" && !r.dryRun {
		return reply{}, errors.New("resourceVersion should not be set on objects to be created")
	}
	if s.store.Get(r.kind, r.namespace, obj.GetName()) != nil {
		return reply{}, s.alreadyExists(r, obj)
	}
	r.kind.Default(obj) // A real server defaults again whatever it reads from storage.
	answer := s.save(r, obj, writes)
	answer.code = http.StatusCreated
	return answer, nil
}

func (s *Server) prepareNew(r *request, obj kinds.Object) error {
	if err := s.admit(r, obj, nil); err != nil {
		return err
	}
	if err := s.preventEscalation(r, obj, nil); err != nil {
		return err
	}
	s.stamp(obj)
	if obj.GetName() == "" && obj.GetGenerateName() != "" {
		s.generateName(r, obj)
	}
	r.kind.PrepareCreate(obj)
	return s.check(r, obj, nil)
}

// check makes the last checks on an object before it is stored. On creation, old is nil.
func (s *Server) check(r *request, obj, old kinds.Object) error {
	if r.kind == kinds.Service && r.subresource == "" {
		if err := s.allocate(obj, old); err != nil {
			return err
		}
	}
	if err := invalid(r.kind.GroupKind(), obj.GetName(), r.kind.Validate(obj, old, r.subresource)); err != nil {
		return err
	}
	if err := s.authorizeCreation(r, old); err != nil {
		return err
	}
	if err := s.checkLimits(r, obj, old); err != nil {
		return err
	}
	if before, ok := old.(*corev1.PersistentVolumeClaim); ok {
		if err := s.admitExpansion(obj.(*corev1.PersistentVolumeClaim), before); err != nil {
			return r.forbidden(obj, err)
		}
	}
	return s.chargeQuotas(r, obj, old)
}

func (s *Server) alreadyExists(r *request, obj kinds.Object) error {
	err := apierrors.NewAlreadyExists(r.kind.GroupResource(), obj.GetName())
	if s.store.Get(r.kind, r.namespace, obj.GetName()).Object.GetDeletionTimestamp() != nil {
		err.ErrStatus.Message = "object is being deleted: " + err.ErrStatus.Message
	}
	return err
}

// stamp sets the metadata that is the server's to choose.
func (s *Server) stamp(obj kinds.Object) {
	high, low := s.random.Uint64(), s.random.Uint64()
	// This is the layout of a version 4 UUID.
	obj.SetUID(types.UID(fmt.Sprintf("%08x-%04x-4%03x-%04x-%012x",
		high>>32, high>>16&0xffff, high&0xfff, low>>48&0x3fff|0x8000, low&(1<<48-1))))
	obj.SetCreationTimestamp(kinds.Now())
	obj.SetDeletionTimestamp(nil)
	obj.SetDeletionGracePeriodSeconds(nil)
	obj.SetSelfLink("")
}

func (s *Server) generateName(r *request, obj kinds.Object) {
	const maxPrefix = 58
	prefix := obj.GetGenerateName()
	for obj.GetName() == "" || s.store.Get(r.kind, r.namespace, obj.GetName()) != nil {
		obj.SetName(prefix[:min(len(prefix), maxPrefix)] + s.suffix())
	}
}

// suffix is five of the characters that Kubernetes ends generated names with.
func (s *Server) suffix() string {
	const alphabet = "bcdfghjklmnpqrstvwxz2456789"
	var suffix [5]byte
	for i := range suffix {
		suffix[i] = alphabet[s.random.IntN(len(alphabet))]
	}
	return string(suffix[:])
}

// save stores an object of the request's kind, unless the request is a dry run, and shows it.
func (s *Server) save(r *request, obj kinds.Object, writes *ownership.History) reply {
	if r.dryRun {
		return ok(r.kind.Convert(r.stored(obj)))
	}
	return r.show(s.commit(r, obj, writes))
}

func (s *Server) commit(r *request, obj kinds.Object, writes *ownership.History) *store.Version {
	event := s.store.Put(r.kind.Storage, r.stored(obj), writes)
	s.changed(r.actor, event)
	return event.Current
}

// stored converts an object of the request's kind to the version in which it is kept.
func (r *request) stored(obj kinds.Object) kinds.Object {
	if r.kind.Storage == r.kind {
		return obj
	}
	return r.kind.Storage.Convert(obj)
}

// changed publishes a change, and does what a real server's own controllers would do about it.
func (s *Server) changed(actor string, event store.Event) {
	s.publish(actor, event)
	switch kind := event.Current.Kind; {
	case kind == kinds.Service:
		s.addresses.track(event)
	case kind.Group == rbacv1.GroupName:
		s.policy.Track(event.Current.Object, event.Type == watch.Deleted)
	case kind == kinds.Definition:
		s.definitionChanged(event)
	case kind.Is(kinds.Custom) && s.store.Empty(kind):
		s.releaseDefinition(kind)
	}
}
