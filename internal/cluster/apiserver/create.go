package apiserver

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"

	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
	// These are cleared before field management and admission, so that nobody owns them and no webhook sees them.
	obj.SetUID("")
	obj.SetCreationTimestamp(metav1.Time{})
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
		if obj, err = r.writer().Update(r.kind.New(), obj, s.converter(r)); err != nil {
			return reply{}, err
		}
	default:
		// What admission adds belongs to nobody, so the history needs the object as it was sent.
		writes = writes.Add(ownership.Write{Writer: r.writer(), After: kinds.Copy(obj), Time: kinds.Now()}, nil)
	}
	if obj, err = s.prepareNew(r, obj); err != nil {
		return reply{}, err
	}
	r.kind.Default(obj) // A real server defaults again whatever it reads from storage.
	stored, err := s.storable(r, obj)
	if err != nil {
		return reply{}, err
	}
	if err := s.checkNotOvertaken(r, obj, nil); err != nil {
		return reply{}, err
	}
	// The lock is held from here to the store's write.
	if err := s.chargeQuotas(r, obj, nil); err != nil {
		return reply{}, err
	}
	if revision, _ := parseRevision(obj.GetResourceVersion()); revision != 0 && r.verb == "create" && !r.dryRun {
		return reply{}, errors.New("resourceVersion should not be set on objects to be created")
	}
	if s.store.Get(r.kind, r.namespace, obj.GetName()) != nil {
		return reply{}, s.alreadyExists(r, obj)
	}
	answer, err := s.save(r, stored, writes)
	answer.code = http.StatusCreated
	return answer, err
}

func (s *Server) prepareNew(r *request, obj kinds.Object) (kinds.Object, error) {
	r.givenName = obj.GetName()
	obj, err := s.mutate(r, obj, nil)
	if err != nil {
		return nil, err
	}
	if err := s.preventEscalation(r, obj, nil); err != nil {
		return nil, err
	}
	s.stamp(obj)
	if obj.GetName() == "" && obj.GetGenerateName() != "" {
		s.generateName(r, obj)
	}
	r.fitToRelease(obj)
	r.kind.PrepareCreate(obj)
	r.countGenerations(obj, nil)
	return obj, s.check(r, obj, nil)
}

// check validates an object that is about to be stored, and then puts it to validating admission. On creation, old is nil.
func (s *Server) check(r *request, obj, old kinds.Object) error {
	if r.kind == kinds.Service && r.subresource == "" {
		if err := s.allocate(obj, old); err != nil {
			return err
		}
	}
	if err := invalid(r.kind.GroupKind(), obj.GetName(), r.kind.Validate(obj, old, r.subresource, s.release)); err != nil {
		return err
	}
	if err := s.authorizeCreation(r, old); err != nil {
		return err
	}
	if err := s.checkLimits(r, obj, old); err != nil {
		return err
	}
	if err := s.approve(r, obj, old); err != nil {
		return err
	}
	if r.kind == kinds.Namespace && old == nil {
		r.kind.Default(obj) // A generated name becomes a label too.
	}
	if r.subresource == "scale" {
		return s.validateScale(r, obj, old)
	}
	return s.callValidating(r, obj, old)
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
	obj.SetUID(newUID(s.random))
	obj.SetCreationTimestamp(kinds.Now())
	obj.SetDeletionTimestamp(nil)
	obj.SetDeletionGracePeriodSeconds(nil)
	obj.SetSelfLink("")
}

func newUID(random *rand.Rand) types.UID {
	high, low := random.Uint64(), random.Uint64()
	// This is the layout of a version 4 UUID.
	return types.UID(fmt.Sprintf("%08x-%04x-4%03x-%04x-%012x", high>>32, high>>16&0xffff, high&0xfff, low>>48&0x3fff|0x8000, low&(1<<48-1)))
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

// save stores an object that is in its storage version, unless the request is a dry run, and shows it.
func (s *Server) save(r *request, obj kinds.Object, writes *ownership.History) (reply, error) {
	if r.dryRun {
		return s.show(r, store.Unstored(r.kind.Storage, obj))
	}
	return s.show(r, s.commit(r, obj, writes))
}

func (s *Server) commit(r *request, obj kinds.Object, writes *ownership.History) *store.Version {
	event := s.store.Put(r.kind.Storage, obj, writes)
	s.changed(r.actor, event)
	return event.Current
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
