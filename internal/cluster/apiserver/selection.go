package apiserver

import (
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	listvalidation "k8s.io/apimachinery/pkg/apis/meta/internalversion/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	operators "k8s.io/apimachinery/pkg/selection"

	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
	"github.com/podsim/podsim/internal/cluster/apiserver/store"
)

// selection is what a list, a watch or a delete-collection asks for.
type selection struct {
	internalversion.ListOptions
	kind      *kinds.Kind
	namespace string
	fields    fields.Requirements
}

func (r *request) selection() (*selection, error) {
	s := &selection{kind: r.kind, namespace: r.namespace}
	if err := s.parse(r); err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	for _, requirement := range s.fields {
		if _, selectable := s.field(r.kind.New(), requirement.Field); !selectable {
			return nil, apierrors.NewBadRequest("field label not supported: " + requirement.Field)
		}
	}
	internalversion.SetListOptionsDefaults(&s.ListOptions, true)
	return s, invalidOptions("ListOptions", listvalidation.ValidateListOptions(&s.ListOptions, true))
}

func (s *selection) parse(r *request) (err error) {
	s.Watch, s.AllowWatchBookmarks = r.verb == "watch", r.flag("allowWatchBookmarks")
	s.ResourceVersion, s.Continue = r.query.Get("resourceVersion"), r.query.Get("continue")
	s.ResourceVersionMatch = metav1.ResourceVersionMatch(r.query.Get("resourceVersionMatch"))
	if r.query.Has("sendInitialEvents") {
		s.SendInitialEvents = new(r.flag("sendInitialEvents"))
	}
	if r.query.Has("limit") {
		if s.Limit, err = strconv.ParseInt(r.query.Get("limit"), 10, 64); err != nil {
			return err
		}
	}
	if s.LabelSelector, err = labels.Parse(r.query.Get("labelSelector")); err != nil {
		return err
	}
	if s.FieldSelector, err = fields.ParseSelector(r.query.Get("fieldSelector")); err != nil {
		return err
	}
	s.fields = s.FieldSelector.Requirements()
	return nil
}

func (s *selection) field(obj kinds.Object, name string) (value string, selectable bool) {
	switch name {
	case "metadata.name":
		return obj.GetName(), true
	case "metadata.namespace":
		return obj.GetNamespace(), s.kind.Is(kinds.Namespaced) || !s.kind.Is(kinds.Custom)
	}
	return s.kind.Field(obj, name)
}

func (s *selection) everything() bool { return s.LabelSelector.Empty() && len(s.fields) == 0 }

// mayMatch is matches for an object that no conversion webhook has seen yet. Such a webhook may change labels and fields.
func (s *selection) mayMatch(v *store.Version) bool {
	if s.kind.Conversion != nil {
		return v.In(s.namespace)
	}
	return s.matches(v)
}

// selected returns the objects that match, as recall returns them.
func (s *Server) selected(r *request, wanted *selection) ([]*store.Version, error) {
	candidates := s.store.Select(wanted.kind, wanted.namespace, wanted.mayMatch)
	if wanted.kind.Conversion == nil {
		return candidates, nil
	}
	var selected []*store.Version
	for _, v := range candidates {
		v, err := s.recall(r, v)
		if err != nil {
			return nil, cacheFailure(wanted, err)
		}
		if wanted.matches(v) {
			selected = append(selected, v)
		}
	}
	return selected, nil
}

func (s *selection) matches(v *store.Version) bool {
	if !v.In(s.namespace) || !s.LabelSelector.Empty() && !s.LabelSelector.Matches(labels.Set(v.Object.GetLabels())) {
		return false
	}
	for _, requirement := range s.fields {
		value, _ := s.field(v.As(s.kind).Object, requirement.Field)
		if (value == requirement.Value) == (requirement.Operator == operators.NotEquals) {
			return false
		}
	}
	return true
}
