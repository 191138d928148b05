package explore

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim/trace"
)

// A Finding is a scenario that breaks an invariant.
type Finding struct {
	Invariant string
	// Result is the failing run. Its scenario is the shortest that was found, and has its seed.
	Result *scenarios.Result
	// Flaky is set if the failure did not recur. It says why, and where two runs part.
	Flaky string
}

// finding shrinks the smallest run further, and proves that its file fails in the same way.
// If a run on the way could not be judged, there is no finding.
func (s *search) finding() (*Finding, error) {
	found := &Finding{Invariant: broken(s.smallest)}
	if recoverable(s.smallest) && s.going() {
		if again := s.noting(s.explorer.rerun(s.ctx, s.smallest.Scenario)); broken(again) == found.Invariant {
			s.reduce()
		} else if s.going() {
			found.Flaky = s.whyNotFromItsFile(again)
		}
	}
	scenario := s.smallest.Scenario
	scenario.Name = nameFor(found.Invariant)
	scenario.Description = cmp.Or(s.smallest.Failure.Violation.Guarantee, "Exploration broke "+found.Invariant+".")
	found.Result = s.smallest
	if recoverable(s.smallest) && found.Flaky == "" && s.going() {
		if final := s.noting(s.explorer.rerun(s.ctx, scenario)); broken(final) == found.Invariant {
			found.Result = final
		} else if s.going() {
			found.Flaky = s.explorer.whyFlaky(s.smallest, final)
		}
	}
	if s.err != nil {
		return nil, s.err
	}
	return found, nil
}

// whyNotFromItsFile blames the controller only if the very same run goes differently too.
func (s *search) whyNotFromItsFile(fromFile *scenarios.Result) string {
	if s.plan == nil || !s.explorer.virtual() {
		return s.explorer.whyFlaky(s.smallest, fromFile)
	}
	if again := s.explorer.play(s.ctx, *s.plan); broken(again) != broken(s.smallest) {
		return s.explorer.whyFlaky(s.smallest, again)
	}
	return "The failure recurs when its seed is explored again, but not from this file, " +
		"which leaves out faults that seemed to have no effect.\n" + divergence(s.smallest.Trace, fromFile.Trace)
}

func (e *Explorer) whyFlaky(first, second *scenarios.Result) string {
	if !e.virtual() {
		return "The failure did not recur. On a real clock no two runs are alike."
	}
	return "The failure did not recur. " + whyRunsPart(first) + divergence(first.Trace, second.Trace)
}

// whyRunsPart blames the controller only if podsim has ordered all of it.
func whyRunsPart(run *scenarios.Result) string {
	const habits = "write in map order, use math/rand/v2, or keep state in a package-level variable.\n"
	if len(run.Unordered) == 0 {
		return "The controller is not deterministic: it may " + habits
	}
	return "Runs of one seed may differ, since podsim cannot order " + strings.Join(run.Unordered, "; nor ") +
		". If that is not the cause, the controller may " + habits
}

// divergence shows the first change in which two traces differ, or returns "".
func divergence(a, b *trace.Trace) string {
	first, second := changesOf(a), changesOf(b)
	for i := range max(len(first), len(second)) {
		var one, other trace.Entry
		if i < len(first) {
			one = first[i]
		}
		if i < len(second) {
			other = second[i]
		}
		oneLine, _ := json.Marshal(one) // recorded entries always encode
		otherLine, _ := json.Marshal(other)
		if bytes.Equal(oneLine, otherLine) {
			continue
		}
		text := fmt.Sprintf("Two runs of seed %d part at write %d:\n  first:  %s\n  second: %s\n", a.Header.Seed, i+1, describe(one), describe(other))
		if one.Object != nil && other.Object != nil && one.Object.GroupKind() == other.Object.GroupKind() {
			text += gocmp.Diff(asStored(one.Object), asStored(other.Object))
		}
		return text
	}
	return ""
}

// asStored returns an object's fields without the data of Secrets.
func asStored(o *trace.Object) (fields map[string]any) {
	encoded, _ := json.Marshal(o) // recorded objects always encode
	_ = json.Unmarshal(encoded, &fields)
	return fields
}

func changesOf(t *trace.Trace) (changes []trace.Entry) {
	for _, entry := range t.Entries {
		if entry.Object != nil {
			changes = append(changes, entry)
		}
	}
	return changes
}

func describe(entry trace.Entry) string {
	if entry.Object == nil {
		return "the run had ended"
	}
	return fmt.Sprintf("at %s, %s %s %s", entry.At, entry.Actor, strings.ToLower(string(entry.Type)), entry.Object)
}
