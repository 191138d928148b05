package apiserver

import (
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
	"github.com/podsim/podsim/internal/cluster/apiserver/store"
	"github.com/podsim/podsim/internal/cluster/apiserver/wire"
)

// applies reports whether the request is a server-side apply.
func (r *request) applies() bool {
	return r.verb == "patch" && types.PatchType(r.contentType) == types.ApplyYAMLPatchType
}

func (s *Server) apply(r *request) (reply, error) {
	configuration, err := r.configuration()
	if err != nil {
		return reply{}, err
	}
	old, err := s.load(r)
	if err != nil {
		return reply{}, err
	}
	if old == nil && r.subresource != "" {
		return reply{}, r.notFound()
	}
	obj, err := s.applied(r, old, configuration)
	switch {
	case err != nil:
		return reply{}, err
	case old != nil:
		return s.update(r, old, obj)
	case obj.GetUID() != "":
		return reply{}, r.conflict(fmt.Errorf(
			"uid mismatch: the provided object specified uid %s, and no existing object was found", obj.GetUID()))
	}
	return s.create(r, obj)
}

func (r *request) configuration() (map[string]any, error) {
	configuration := map[string]any{}
	if err := yaml.Unmarshal(r.body, &configuration); err != nil {
		return nil, apierrors.NewBadRequest(fmt.Sprintf("error decoding YAML: %v", err))
	}
	return configuration, nil
}

// applied merges a configuration into old, or into an empty object if old is nil.
func (s *Server) applied(r *request, old *store.Version, configuration map[string]any) (obj kinds.Object, err error) {
	live := r.kind.New()
	if old != nil {
		if live, err = s.withOwners(r, old.As(r.kind).Object, old.Writes); err != nil {
			return nil, err
		}
	}
	if r.subresource == "scale" && !r.force && !r.writer().ReplicasAreOwned(live) {
		return nil, refuse("applying a Scale, without force, to replicas that nobody owns")
	}
	if obj, err = r.writer().Apply(live, configuration, r.force, s.converter(r)); err != nil {
		return nil, err
	}
	if err := r.checkDeclared(obj); err != nil {
		return nil, err
	}
	if r.kind.Is(kinds.Custom) {
		fields, _ := kinds.ToMap(obj)
		obj, _, err = r.kind.FromMap(fields)
	} else {
		err = wire.Normalize(obj)
	}
	return r.acceptPatched(r.kind, obj, nil, err)
}
