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
	"k8s.io/apimachinery/pkg/runtime/schema"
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

	// histories are of the entries before indexed. They are made when the first is asked for.
	histories map[types.UID]*history
	indexed   int
}

// A history is an object's phases, with repeats folded, and the versions that are yet to be added to them.
type history struct {
	phases []string
	unread []*trace.Object
}

// history returns an object's phases so far. It reads each entry once, however often it is called.
func (v *view) history(o *trace.Object, phaseOf func(*trace.Object) string) []string {
	if v.histories == nil {
		v.histories = map[types.UID]*history{}
	}
	of := func(o *trace.Object) *history {
		uid := o.Meta().UID
		if v.histories[uid] == nil {
			v.histories[uid] = &history{}
		}
		return v.histories[uid]
	}
	for ; v.indexed < len(v.entries); v.indexed++ {
		if version := v.entries[v.indexed].Object; version != nil {
			h := of(version)
			h.unread = append(h.unread, version)
		}
	}
	h := of(o)
	for _, version := range h.unread {
		if phase := phaseOf(version); phase != "" && (len(h.phases) == 0 || h.phases[len(h.phases)-1] != phase) {
			h.phases = append(h.phases, phase)
		}
	}
	h.unread = nil
	return h.phases
}

// namesOf returns the names of all objects of a kind that have existed, sorted.
func (v *view) namesOf(kind string) []string {
	var names []string
	for _, uid := range v.ever[kind] {
		o, _ := v.world.Last(uid)
		names = append(names, o.Meta().Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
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

func (q query) groupKind() schema.GroupKind { return schema.GroupKind{Group: q.group, Kind: q.Kind} }

// selectorOrSubject returns nil only while there is no subject.
func (s *Session) selectorOrSubject(selector *Selector) *Selector { return cmp.Or(selector, s.subject) }

// query resolves a selector's defaults. A nil one is the subject.
func (s *Session) query(selector *Selector) (query, error) {
	if selector = s.selectorOrSubject(selector); selector == nil {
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
