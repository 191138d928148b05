package runner

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/internal/expression"
	"github.com/podsim/podsim/internal/outside"
	"github.com/podsim/podsim/internal/scenario/manifest"
	"github.com/podsim/podsim/internal/scenario/match"
	"github.com/podsim/podsim/internal/scenario/result"
	"github.com/podsim/podsim/internal/scenario/secrets"
	"github.com/podsim/podsim/internal/scenario/selection"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/sim/trace"
)

// A predicate is one of the scenario's, made ready for one run.
type predicate struct {
	*verbs.Predicate
	reader  *reader
	expr    *properties.Expr
	part    map[string]any     // Match, as decoded JSON
	reading expression.Reading // of CEL
}

func newPredicate(r *reader, given *verbs.Predicate) (p *predicate, err error) {
	p = &predicate{Predicate: given, reader: r, reading: expression.ReadingOf(given.CEL)}
	if p.CEL != "" {
		if p.expr, err = properties.Compile(p.CEL); err != nil {
			return nil, err
		}
	}
	if len(p.Match) > 0 {
		p.part, err = manifest.Decoded(p.Match)
	}
	return p, err
}

// compare sets each part of the predicate beside one version of an object.
func (p *predicate) compare(v *selection.Index, o *trace.Object) (all []match.Comparison, err error) {
	if secrets.IsSecret(o) {
		defer func() { secrets.HideInComparisons(all) }()
	}
	if p.Phase != "" {
		phase := p.reader.Phase(o)
		all = append(all, match.Comparison{What: "phase", Expected: p.Phase, Seen: cmp.Or(phase, "none"), Holds: p.Phase == phase})
	}
	if p.Phases != nil {
		all = append(all, match.Phases(p.Phases, v.History(o, p.reader.Phase)))
	}
	for _, kind := range slices.Sorted(maps.Keys(p.Conditions)) {
		all = append(all, match.Condition(o, kind, string(p.Conditions[kind])))
	}
	if p.part != nil {
		all = append(all, match.Part("", p.part, o.Fields())...)
	}
	if p.expr == nil {
		return all, nil
	}
	holds, err := p.expr.Holds(o, p.reader.Phase(o), v.World)
	seen := fmt.Sprint(holds)
	if errors.Is(err, properties.ErrMissingField) {
		_, cause, _ := strings.Cut(err.Error(), properties.ErrMissingField.Error()+": ")
		seen, err = "false: "+cause, nil
	}
	return append(all, match.Comparison{What: "cel", Expected: secrets.HideOwnedInCEL(p.CEL), Seen: seen, Holds: holds}), err
}

// A standing is how a predicate stands at one point of the trace.
type standing struct {
	holds bool
	// object satisfies the predicate, or else comes closest. It is nil if none matches the selector.
	object      *trace.Object
	comparisons []match.Comparison
}

// look judges a predicate on whatever its query selects. Any one object may satisfy it.
func (p *predicate) look(v *selection.Index, q selection.Query, entry *trace.Entry, existingOnly bool) (standing, error) {
	existing, gone := v.Find(q)
	if p.Absent {
		if len(existing) == 0 {
			return standing{holds: true, comparisons: objectIs(match.Absent, match.Absent, true)}, nil
		}
		return standing{object: existing[0], comparisons: objectIs(match.Absent, existing[0].String()+" exists", false)}, nil
	}
	candidates := slices.Clone(existing)
	slices.SortStableFunc(candidates, selection.LiveFirst)
	switch {
	case existingOnly:
	case len(existing) == 0: // a deleted object keeps its last version until another takes its place
		slices.Reverse(gone)
		candidates = gone
	case entry != nil && slices.Contains(gone, entry.Object):
		candidates = append(candidates, entry.Object)
	}
	best := standing{comparisons: objectIs(q.String(), "none", false)}
	for _, object := range candidates {
		comparisons, err := p.compare(v, object)
		if err != nil {
			return standing{}, err
		}
		if match.Misses(comparisons) == 0 {
			return standing{holds: true, object: object, comparisons: comparisons}, nil
		}
		if best.object == nil || match.Misses(comparisons) < match.Misses(best.comparisons) {
			best = standing{object: object, comparisons: comparisons}
		}
	}
	return best, nil
}

func objectIs(expected, seen string, holds bool) []match.Comparison {
	return []match.Comparison{{What: "object", Expected: expected, Seen: seen, Holds: holds}}
}

// dependsOn reports whether an entry can change how the predicate stands. Nil is the present.
func (p *predicate) dependsOn(q selection.Query, entry *trace.Entry) bool {
	if entry == nil || entry.Object == nil {
		return entry == nil
	}
	o := entry.Object
	return o.GroupKind().Kind == q.Kind || o.Meta().UID == q.UID || outside.Is(o) || p.changesDependents(entry)
}

// changesDependents reports whether an entry can change what the predicate reads of the objects that another owns.
func (p *predicate) changesDependents(entry *trace.Entry) bool {
	if p.reading.Owned {
		return len(p.reader.scope.World.Owners(entry.Object.Meta().UID)) > 0
	}
	// Pods also come and go with a ReplicaSet that is adopted or orphaned.
	return p.reading.Pods && (entry.Object.Pod() != nil ||
		entry.Previous != nil && !slices.EqualFunc(entry.Previous.Meta().OwnerReferences, entry.Object.Meta().OwnerReferences, sameOwner))
}

func sameOwner(a, b metav1.OwnerReference) bool { return a.UID == b.UID }

func (f standing) describe(failure *result.Failure) *result.Failure {
	failure.Object, failure.Comparisons = f.object, f.comparisons
	return failure
}
