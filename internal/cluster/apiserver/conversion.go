package apiserver

import (
	"fmt"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
	"github.com/podsim/podsim/internal/cluster/apiserver/ownership"
	"github.com/podsim/podsim/internal/cluster/apiserver/store"
)

// Each function here lets go of the lock if, and only if, it needs a conversion webhook.

// load returns the request's object, or nil. It is ready to be shown with As in the request's version.
func (s *Server) load(r *request) (*store.Version, error) {
	v := s.store.Get(r.kind, r.namespace, r.name)
	if v == nil || !r.kind.CallsWebhookFor(v.Object) {
		return v, nil
	}
	_, err := s.host(r).Show(v, r.kind)
	return v, err
}

// recall returns what may be shown with As outside the lock. It converts no version twice.
func (s *Server) recall(r *request, v *store.Version) (*store.Version, error) {
	if !r.kind.CallsWebhookFor(v.Object) {
		return v, nil
	}
	return s.host(r).Recall(v, r.kind)
}

// cacheFailure is the answer to a list or a watch when a conversion fails. A real server's watch cache then starts again,
// and until it has, only a list that may bypass it gets to see the failure itself.
func cacheFailure(wanted *selection, err error) error {
	if !wanted.Watch && (wanted.ResourceVersion == "" || wanted.Limit > 0 && wanted.everything()) {
		return err
	}
	return apierrors.NewTooManyRequests(
		fmt.Sprintf("storage is (re)initializing: failed to list %v: %v", wanted.kind.GroupVersionKind, err), 1)
}

// show answers with a stored object.
func (s *Server) show(r *request, v *store.Version) (reply, error) {
	v, err := s.recall(r, v)
	if err != nil {
		return reply{}, err
	}
	return reply{code: http.StatusOK, object: v.As(r.kind).Encoded}, nil
}

// storable converts an object of the request's kind to the version in which it is kept.
func (s *Server) storable(r *request, obj kinds.Object) (kinds.Object, error) {
	if r.kind.Storage == r.kind && !r.unpruned {
		return obj, nil
	}
	obj, err := s.host(r).Convert(obj, r.kind.Storage)
	if err == nil && r.kind.Is(kinds.Custom) {
		r.kind.Storage.Prune(obj)
		r.kind.Storage.Default(obj)
	}
	return obj, err
}

// converter serves field management, which compares objects in the version that each owner wrote. It takes the owners
// in map order, which a webhook can tell once there are two versions besides the writer's.
func (s *Server) converter(r *request) ownership.Converter {
	var versions sets.Set[string]
	return func(obj kinds.Object, to *kinds.Kind) (kinds.Object, error) {
		if to.CallsWebhookFor(obj) && s.onUnordered != nil {
			if versions = versions.Union(sets.New(obj.GetObjectKind().GroupVersionKind().Version, to.Version)); len(versions) > 2 {
				s.onUnordered("the conversions of a " + to.Kind + " whose fields are managed in three or more versions")
			}
		}
		return s.host(r).Convert(obj, to)
	}
}
