package result

import (
	"fmt"
	"slices"

	"github.com/podsim/podsim/internal/scenario/manifest"
	"github.com/podsim/podsim/internal/scenario/timeline"
	"github.com/podsim/podsim/sim/trace"
)

// How many moments a timeline shows.
const (
	shownMoments      = 14
	shownMajorMoments = 10 // before those
	shownCauses       = 10 // the last distinct steps and faults, however long ago
)

// shownByTie is how many of the last moments of each tie are shown, however long ago.
var shownByTie = map[timeline.Tie]int{timeline.Itself: 4, timeline.Family: 6, timeline.Strikes: 8}

// AtFault returns the object that a failure is about, or nil.
func AtFault(f *Failure) *trace.Object {
	if f.Object == nil && f.Violation != nil {
		return f.Violation.Subject
	}
	return f.Object
}

// FocusOf sorts entries of a failed run by what they have to do with its object. Where it failed is never foreign.
func FocusOf(r *Result, entries []trace.Entry) *timeline.Focus {
	f := r.Failure
	focus := r.subjects().Focus(entries, AtFault(f))
	for i, entry := range entries {
		brokeHere := i == f.Index && f.Violation != nil
		if brokeHere || entry.Step != nil && entry.Step.Number == f.Step {
			focus.Ties[i] = max(focus.Ties[i], timeline.Shared)
		}
	}
	return focus
}

func (r *Result) subjects() timeline.Subjects {
	if t := r.Scenario.Target; t != nil {
		return timeline.Subjects{Kind: manifest.Text(t.Sample, "kind"), Phase: t.Rules.Phase}
	}
	return timeline.Subjects{}
}

// untilFailure returns the entries up to the one at which the run failed.
func (r *Result) untilFailure() []trace.Entry {
	if last := r.Failure.Index; last > 0 && last < len(r.Trace.Entries) {
		return r.Trace.Entries[:last+1]
	}
	return r.Trace.Entries
}

func (r *Result) timelineTitle(focus *timeline.Focus) string {
	if focus.Others == 0 {
		return "Timeline:"
	}
	return fmt.Sprintf("Timeline of %s, without the other subjects:", AtFault(r.Failure))
}

// timelineRows shows the last moments, and before them the major ones. Hours of settling can fill both with noise,
// so it also shows the last steps and faults, and the last that happened to the object.
func (r *Result) timelineRows(focus *timeline.Focus) [][]string {
	var rows [][]string
	skipping := false
	causes, byTie := map[string]bool{}, map[timeline.Tie]int{}
	for _, m := range slices.Backward(r.subjects().Moments(r.untilFailure(), focus)) {
		byTie[m.Tie]++
		matters := byTie[m.Tie] <= shownByTie[m.Tie]
		if m.Cause && !causes[m.What] && len(causes) < shownCauses {
			causes[m.What], matters = true, true
		}
		switch shown := len(rows); {
		case matters || shown < shownMoments || m.Major && shown < shownMoments+shownMajorMoments:
			rows, skipping = append(rows, []string{timeline.Clock(m.At), m.Who, m.What}), false
		case !skipping:
			rows, skipping = append(rows, []string{"", "", "..."}), true
		}
	}
	slices.Reverse(rows)
	return rows
}
