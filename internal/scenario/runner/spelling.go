package runner

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsim/podsim/internal/expression"
	"github.com/podsim/podsim/internal/fieldpath"
	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/internal/scenario/reads"
	"github.com/podsim/podsim/internal/scenario/shape"
	"github.com/podsim/podsim/internal/scenario/suggest"
	"github.com/podsim/podsim/internal/scenario/validate"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/sim/trace"
)

// namingKeys are the fields whose values are names from a fixed set that a schema seldom lists.
var namingKeys = []string{"phase", "state", "type", "reason", "status", "name"}

// A word is a phase, a condition, a field or the like that a check names and no schema vouches for.
// If it never appears in a run while a near spelling does, the check could not have failed.
type word struct {
	text, what string
	kind       string
	// among returns the words that one version of an object has in its place.
	among  func(*trace.Object) []string
	isSlip func(a, b string) bool
	hint   string      // in place of the near spelling
	step   *playedStep // nil for the target's rules

	appeared bool
	near     string
}

func (w *word) observe(o *trace.Object) {
	if w.appeared || o == nil || o.GroupKind().Kind != w.kind {
		return
	}
	for _, other := range w.among(o) {
		if w.appeared = w.appeared || other == w.text; w.near == "" && w.isSlip(w.text, other) {
			w.near = other
		}
	}
}

// spelling finds the words of a run's checks that are likely to be misspelt.
type spelling struct {
	*reader
	shapes *shape.Catalog
	words  []*word // those that had not appeared when they were first named
	named  map[wordKey]bool
}

type wordKey struct{ kind, what, text string }

func (s *spelling) observe(entry *trace.Entry) {
	for _, w := range s.words {
		w.observe(entry.Object)
	}
}

// watch looks out for the words of some reads, from the start of the run on.
func (s *spelling) watch(kind schema.GroupKind, all []reads.Read) {
	if waivesSpelling(s.scenario.Target) {
		return
	}
	for _, r := range all {
		for _, w := range s.wordsOf(kind, r) {
			key := wordKey{w.kind, w.what, w.text}
			if s.named[key] {
				continue
			}
			s.named[key], w.step = true, s.current
			for i := range s.trace.Entries {
				w.observe(s.trace.Entries[i].Object)
			}
			if !w.appeared {
				s.words = append(s.words, w)
			}
		}
	}
}

func waivesSpelling(t *model.Target) bool {
	return t != nil && slices.Contains(t.Rules.Waive, validate.SpellingCheck)
}

func (s *spelling) wordsOf(kind schema.GroupKind, r reads.Read) (words []*word) {
	text, _ := r.Value.(string)
	switch r.Root {
	case expression.Phase:
		return s.phaseWords(kind, text)
	case expression.Owned:
		if kind = schema.ParseGroupKind(r.Kind); r.Kind == "" {
			return nil
		}
	case expression.Pod:
		kind = schema.GroupKind{Kind: "Pod"}
	case expression.Object:
	}
	place, _ := s.shapes.Follow(kind, r.Path) // validation has refused a wrong path
	for i := place.Declared; i < len(r.Path); i++ {
		if step := r.Path[i]; !step.Each {
			what := strings.TrimPrefix(r.Path[:i].String()+" field", " ")
			words = append(words, &word{text: step.Name, what: what, kind: kind.Kind, among: keysAt(r.Path[:i]), isSlip: suggest.IsSlip})
		}
	}
	if text == "" || place.Values() != nil || len(r.Path) == 0 || !slices.Contains(namingKeys, r.Path[len(r.Path)-1].Name) {
		return words
	}
	w := &word{text: text, what: r.Path.String(), kind: kind.Kind, among: textsAt(r.Path), isSlip: suggest.IsSlip}
	if slices.Equal(r.Path, reads.ConditionType) {
		w.what = "condition"
	} else if r.Path[len(r.Path)-1].Name == "name" {
		w.isSlip = suggest.IsNameSlip
	}
	return append(words, w)
}

func (s *spelling) phaseWords(kind schema.GroupKind, phase string) (words []*word) {
	var rules properties.Rules
	if t := s.scenario.Target; t != nil && t.Kind().Kind == kind.Kind {
		rules = t.Rules
	}
	place, _ := s.shapes.Follow(kind, reads.StatusPhase) // validation has refused a kind that cannot have one
	if rules.Phase == nil && place.Declared < len(reads.StatusPhase) {
		// Any status without a phase tells that the kind keeps it elsewhere.
		words = append(words, &word{
			text: "phase", what: "status field", kind: kind.Kind, among: keysAt(reads.StatusPhase[:1]),
			isSlip: func(_, _ string) bool { return true },
			hint:   `a target says where its subject's phase is with "phase".`,
		})
	}
	// Where all phases are known, validation has checked this one, and the rules would object to any other.
	if known, _ := reads.Phases(kind, rules, s.shapes); known != nil || phase == "" {
		return words
	}
	among := func(o *trace.Object) []string { return []string{s.Phase(o)} }
	return append(words, &word{text: phase, what: "phase", kind: kind.Kind, among: among, isSlip: suggest.IsSlip})
}

func keysAt(path fieldpath.Path) func(*trace.Object) []string {
	return func(o *trace.Object) (keys []string) {
		for _, value := range path.Values(o.Fields()) {
			fields, _ := value.(map[string]any)
			keys = append(keys, slices.Sorted(maps.Keys(fields))...)
		}
		return keys
	}
}

func textsAt(path fieldpath.Path) func(*trace.Object) []string {
	return func(o *trace.Object) (texts []string) {
		for _, value := range path.Values(o.Fields()) {
			if text, ok := value.(string); ok {
				texts = append(texts, text)
			}
		}
		return texts
	}
}

// check fails the step with a misspelt word. One in the target's rules is an error of the target.
func (s *spelling) check() error {
	for _, w := range s.words {
		if w.appeared || w.near == "" {
			continue
		}
		hint := cmp.Or(w.hint, "did you mean "+suggest.Quote(w.near)+"?")
		cause := fmt.Sprintf("no %s ever had the %s %s; %s", w.kind, w.what, suggest.Quote(w.text), hint)
		if w.step != nil {
			return s.failStep(w.step, "%s", cause)
		}
		return fmt.Errorf(`in the rules of the target %q: %s If that is no mistake, add %s to its "waive"`,
			s.scenario.Target.Name, cause, validate.SpellingCheck)
	}
	return nil
}
