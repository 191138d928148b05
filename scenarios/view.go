package scenarios

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/internal/podfacts"
	"github.com/podsim/podsim/scenarios/internal/spell"
	"github.com/podsim/podsim/sim/trace"
)

// A view is the cluster at one point of the trace, indexed for selectors.
type view struct {
	world   *trace.World
	entries []trace.Entry          // up to that point
	ever    map[string][]types.UID // by kind, in order of creation
}

// note indexes an entry that the world has already been moved past.
func (v *view) note(entry *trace.Entry, entries []trace.Entry) {
	v.entries = entries
	if entry.Type != trace.Added {
		return
	}
	if v.ever == nil {
		v.ever = map[string][]types.UID{}
	}
	kind := entry.Object.GroupKind().Kind
	v.ever[kind] = append(v.ever[kind], entry.Object.Meta().UID)
}

func (v *view) prune() {
	for kind, uids := range v.ever {
		v.ever[kind] = slices.DeleteFunc(uids, func(uid types.UID) bool {
			known, _ := v.world.Last(uid)
			return known == nil
		})
	}
}

// A query is a selector made ready for one run.
type query struct {
	Selector
	group string
	uid   types.UID
}

func (q query) String() string { return q.Selector.String() }

// query resolves a selector's defaults. A nil one is the subject.
func (s *Session) query(selector *Selector) (query, error) {
	if selector = cmp.Or(selector, s.subject); selector == nil {
		return query{}, errors.New("there is no subject yet: create or apply one first, or give an object")
	}
	q := query{Selector: *selector}
	if q.Bound != "" {
		if q.uid = s.bound[q.Bound]; q.uid == "" {
			return q, fmt.Errorf("no expectation has bound %q yet", q.Bound)
		}
		return q, nil
	}
	if q.Kind == "" && s.subject != nil {
		q.Kind = s.subject.Kind
	}
	q.Kind, q.group, _ = strings.Cut(cmp.Or(q.Kind, s.scenario.Target.Kind().Kind), ".")
	if _, known := slices.BinarySearch(s.prepared.kinds, q.Kind); !known && s.view.ever[q.Kind] == nil && !s.defines(q.Kind) {
		return q, errors.New(spell.Unknown("kind", q.Kind, s.prepared.kinds))
	}
	if q.Namespace == metav1.NamespaceDefault {
		q.Namespace = ""
	}
	return q, nil
}

// defines reports whether the run has created a CRD for a kind.
func (s *Session) defines(kind string) bool {
	return slices.ContainsFunc(s.view.ever["CustomResourceDefinition"], func(uid types.UID) bool {
		crd, _ := s.view.world.Last(uid)
		return Fields(crd.Fields()).textAt("spec", "names", "kind") == kind
	})
}

func (s *Session) podQuery(selector *Selector) (query, error) {
	pod := *cmp.Or(selector, &Selector{})
	if pod.Bound == "" {
		pod.Kind = "Pod"
	}
	return s.query(&pod)
}

// find returns the objects that a query selects, oldest first.
func (v *view) find(q query, home string) (existing, gone []*trace.Object) {
	uids := v.ever[q.Kind]
	if q.uid != "" {
		uids = []types.UID{q.uid}
	}
	matches := 0
	for _, uid := range uids {
		object, exists := v.world.Last(uid)
		if object == nil || q.uid == "" && !q.selects(object, home) {
			continue
		}
		switch matches++; {
		case q.uid == "" && q.Nth > 0 && matches != q.Nth:
		case exists:
			existing = append(existing, object)
		default:
			gone = append(gone, object)
		}
	}
	return existing, gone
}

func (q query) selects(o *trace.Object, home string) bool {
	meta := o.Meta()
	named, _ := path.Match(cmp.Or(q.Name, "*"), meta.Name) // validation has checked the glob
	return named && (meta.Namespace == "" || meta.Namespace == cmp.Or(q.Namespace, home)) &&
		(q.group == "" || q.group == o.GroupKind().Group) &&
		labels.ValidatedSetSelector(q.Labels).Matches(labels.Set(meta.Labels))
}

// liveliest keeps the objects that are least far towards their end.
func liveliest(objects []*trace.Object) []*trace.Object {
	if len(objects) == 0 {
		return nil
	}
	least := decay(slices.MinFunc(objects, func(a, b *trace.Object) int { return decay(a) - decay(b) }))
	return slices.DeleteFunc(slices.Clone(objects), func(o *trace.Object) bool { return decay(o) != least })
}

func decay(o *trace.Object) int {
	switch pod := o.Pod(); {
	case pod != nil && podfacts.Ended(pod):
		return 2
	case o.Meta().DeletionTimestamp != nil:
		return 1
	}
	return 0
}

// only returns the one existing object that a query means, or nil if there is none.
func (s *Session) only(q query) (*trace.Object, error) {
	existing, _ := s.view.find(q, s.Namespace())
	switch candidates := liveliest(existing); len(candidates) {
	case 0:
		return nil, nil
	case 1:
		return candidates[0], nil
	default:
		names := make([]string, len(candidates))
		for i, o := range candidates {
			names[i] = o.String()
		}
		return nil, fmt.Errorf("%s could be any of %s: say which", q, strings.Join(names, ", "))
	}
}
