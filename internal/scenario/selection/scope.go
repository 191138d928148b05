package selection

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/internal/scenario/manifest"
	"github.com/podsim/podsim/internal/scenario/suggest"
	"github.com/podsim/podsim/sim/trace"
)

// A Scope gives selectors their meaning in one run.
type Scope struct {
	Index
	// Namespace is the run's own.
	Namespace string
	// Kinds are those that the cluster begins with, sorted.
	Kinds []string
	// TargetKind is the sample's, if there is one.
	TargetKind string
	// Subject is what a nil selector picks. It is nil until the first object is created.
	Subject *Selector

	bound map[string]types.UID
}

// SelectorOf picks an object by its name.
func (s *Scope) SelectorOf(kind string, key types.NamespacedName) *Selector {
	if key.Namespace == s.Namespace {
		key.Namespace = ""
	}
	return &Selector{Kind: kind, Name: key.Name, Namespace: key.Namespace}
}

// OrSubject returns nil only while there is no subject.
func (s *Scope) OrSubject(selector *Selector) *Selector { return cmp.Or(selector, s.Subject) }

// Bind makes a name stand for one object.
func (s *Scope) Bind(name string, uid types.UID) {
	if s.bound == nil {
		s.bound = map[string]types.UID{}
	}
	s.bound[name] = uid
}

// BoundTo returns the last version of the object that a name stands for, or nil.
func (s *Scope) BoundTo(name string) *trace.Object {
	object, _ := s.World.Last(s.bound[name])
	return object
}

// Query fills in a selector's defaults. A nil one is the subject.
func (s *Scope) Query(selector *Selector) (Query, error) {
	if selector = s.OrSubject(selector); selector == nil {
		return Query{}, errors.New("there is no subject yet: create or apply one first, or give an object")
	}
	q := Query{Selector: *selector, home: s.Namespace}
	if q.Bound != "" {
		if q.UID = s.bound[q.Bound]; q.UID == "" {
			return q, fmt.Errorf("no expectation has bound %q yet", q.Bound)
		}
		return q, nil
	}
	if q.Kind == "" && s.Subject != nil {
		q.Kind = s.Subject.Kind
	}
	q.Kind, q.group, _ = strings.Cut(cmp.Or(q.Kind, s.TargetKind), ".")
	if _, known := slices.BinarySearch(s.Kinds, q.Kind); !known && !s.HasHad(q.Kind) && !s.defines(q.Kind) {
		return q, errors.New(suggest.Unknown("kind", q.Kind, s.Kinds))
	}
	if q.Namespace == metav1.NamespaceDefault {
		q.Namespace = ""
	}
	return q, nil
}

// defines reports whether the run has created a CRD for a kind.
func (s *Scope) defines(kind string) bool {
	return slices.ContainsFunc(s.ever["CustomResourceDefinition"], func(uid types.UID) bool {
		crd, _ := s.World.Last(uid)
		return manifest.Text(crd.Fields(), "spec", "names", "kind") == kind
	})
}

// PodQuery is Query for a selector that picks a pod. A nil one is any pod.
func (s *Scope) PodQuery(selector *Selector) (Query, error) {
	pod := *cmp.Or(selector, &Selector{})
	if pod.Bound == "" {
		pod.Kind = "Pod"
	}
	return s.Query(&pod)
}

// KindOf returns the kind that a query picks, also by a bound name.
func (s *Scope) KindOf(q Query) schema.GroupKind {
	if bound, _ := s.World.Last(q.UID); bound != nil {
		return bound.GroupKind()
	}
	return schema.GroupKind{Group: q.group, Kind: q.Kind}
}

// Only returns the one existing object that a query means, live ones before others, or nil if there is none.
func (s *Scope) Only(q Query) (*trace.Object, error) {
	existing, _ := s.Find(q)
	if len(existing) == 0 {
		return nil, nil
	}
	first := slices.MinFunc(existing, LiveFirst)
	var names []string
	for _, o := range existing {
		if LiveFirst(o, first) == 0 {
			names = append(names, o.String())
		}
	}
	if len(names) > 1 {
		return nil, fmt.Errorf("%s could be any of %s: say which", q, strings.Join(names, ", "))
	}
	return first, nil
}

// Ordinal returns the Nth by which a selector of its kind and namespace alone picks an object.
func (s *Scope) Ordinal(o *trace.Object) int {
	q := Query{Selector: Selector{Kind: o.GroupKind().Kind, Namespace: o.Meta().Namespace}, home: s.Namespace}
	return 1 + slices.IndexFunc(s.matches(q), func(other *trace.Object) bool { return other.Meta().UID == o.Meta().UID })
}
