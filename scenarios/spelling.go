package scenarios

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsim/podsim/internal/expression"
	"github.com/podsim/podsim/internal/fieldpath"
	"github.com/podsim/podsim/scenarios/internal/spell"
	"github.com/podsim/podsim/sim/trace"
)

// spellingCheck is the name by which a target waives the search for misspelt words.
const spellingCheck = "spelling"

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

// watchWords looks out for the words of some reads, from the start of the run on.
func (s *Session) watchWords(kind schema.GroupKind, reads []read) {
	if s.waivesSpelling() {
		return
	}
	for _, r := range reads {
		for _, w := range s.wordsOf(kind, r) {
			key := [...]string{w.kind, w.what, w.text}
			if s.wordKeys[key] {
				continue
			}
			s.wordKeys[key], w.step = true, s.current
			for i := range s.trace.Entries {
				w.observe(s.trace.Entries[i].Object)
			}
			if !w.appeared {
				s.words = append(s.words, w)
			}
		}
	}
}

func (s *Session) waivesSpelling() bool {
	return s.scenario.Target != nil && slices.Contains(s.scenario.Target.Rules.Waive, spellingCheck)
}

func (s *Session) wordsOf(kind schema.GroupKind, r read) (words []*word) {
	text, _ := r.Value.(string)
	switch r.Root {
	case expression.Phase:
		return s.phaseWords(kind, text)
	case expression.Pod:
		kind = podKind
	case expression.Object:
	}
	place, _ := s.prepared.shapes.Follow(kind, r.Path) // validation has refused a wrong path
	for i := place.Declared; i < len(r.Path); i++ {
		if step := r.Path[i]; !step.Each {
			what := strings.TrimPrefix(r.Path[:i].String()+" field", " ")
			words = append(words, &word{text: step.Name, what: what, kind: kind.Kind, among: keysAt(r.Path[:i]), isSlip: spell.IsSlip})
		}
	}
	if text == "" || place.Values() != nil || len(r.Path) == 0 || !slices.Contains(namingKeys, r.Path[len(r.Path)-1].Name) {
		return words
	}
	w := &word{text: text, what: r.Path.String(), kind: kind.Kind, among: textsAt(r.Path), isSlip: spell.IsSlip}
	if slices.Equal(r.Path, conditionType) {
		w.what = "condition"
	} else if r.Path[len(r.Path)-1].Name == "name" {
		w.isSlip = spell.IsNameSlip
	}
	return append(words, w)
}

func (s *Session) phaseWords(kind schema.GroupKind, phase string) (words []*word) {
	t := s.scenario.Target
	place, _ := s.prepared.shapes.Follow(kind, statusPhase) // validation has refused a kind that cannot have one
	if byDefault := t == nil || t.Kind().Kind != kind.Kind || t.Rules.Phase == nil; byDefault && place.Declared < len(statusPhase) {
		// Any status without a phase tells that the kind keeps it elsewhere.
		words = append(words, &word{
			text: "phase", what: "status field", kind: kind.Kind, among: keysAt(statusPhase[:1]), isSlip: func(_, _ string) bool { return true },
			hint: `a target says where its subject's phase is with "phase".`,
		})
	}
	// Where all phases are known, validation has checked this one, and the rules would object to any other.
	if known, _ := t.phasesOf(kind, s.prepared.shapes); known != nil || phase == "" {
		return words
	}
	among := func(o *trace.Object) []string { return []string{s.Phase(o)} }
	return append(words, &word{text: phase, what: "phase", kind: kind.Kind, among: among, isSlip: spell.IsSlip})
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

// checkSpelling fails the step with a misspelt word. One in the target's rules is an error of the target.
func (s *Session) checkSpelling() error {
	for _, w := range s.words {
		if w.appeared || w.near == "" {
			continue
		}
		hint := cmp.Or(w.hint, "did you mean "+spell.Quote(w.near)+"?")
		cause := fmt.Sprintf("no %s ever had the %s %s; %s", w.kind, w.what, spell.Quote(w.text), hint)
		if w.step != nil {
			return s.failStep(w.step, "%s", cause)
		}
		return fmt.Errorf(`in the rules of the target %q: %s If that is no mistake, add %s to its "waive"`,
			s.scenario.Target.Name, cause, spellingCheck)
	}
	return nil
}
