package soak

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/internal/scenario/podscripts"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim/trace"
)

// A Report is what a soak did and found.
type Report struct {
	Seed uint64
	// Result has the verdict. Unless that is Passed, its trace is the last round. A soak that
	// judged nothing has the verdict Errored.
	Result *scenarios.Result
	// Reproduces says that the result's scenario, a part of the last round, has broken the same
	// guarantee on the memory backend. After a violation it is otherwise the whole round.
	Reproduces bool
	// Findings are the symptoms that were expected, and then those that were found. The result is of the first that was found.
	Findings []Finding
	// NotExpected says of each expected scenario that excuses nothing why that is.
	NotExpected []string
	// CutShort counts the rounds that a violation ended early, in a soak that can go on after one.
	CutShort int
	// EndedBy is the error that ended the soak after a finding, if one did.
	EndedBy string
	// Created counts the target's objects.
	Created int
	// Faults counts the faults that took effect, by name. Actions counts the target's own.
	Faults, Actions map[string]int
	// Phases counts how often an object entered each phase.
	Phases map[string]int
	// Unsupported says why the backend could not realise a fault, by name.
	Unsupported map[string]string
	// Gaps counts the times that podsim's own watch missed versions, which are not judged.
	Gaps   int
	Rounds []Round
	// Left is what the namespace held after the last round, besides the set-up and what actions made.
	// Had a deleted object owned it, that would have been a violation.
	Left []string

	target *scenarios.Target
	// watchArmed keeps a fault that strikes several watches from counting more than once.
	watchArmed bool
}

// A Round is a storm and its calm.
type Round struct {
	// Converged is the time from the storm's end to the last change.
	Converged time.Duration
	// Cleared is the time from deleting every object to the last change.
	Cleared time.Duration
	// Heap is the bytes that the process then held, a controller inside it included.
	Heap uint64
}

func (r Round) String() string {
	return fmt.Sprintf("converged in %s, cleared in %s, heap %s", tenths(r.Converged), tenths(r.Cleared), mebibytes(r.Heap))
}

func newReport(target *scenarios.Target, seed uint64) *Report {
	return &Report{
		Seed: seed, target: target,
		Faults: map[string]int{}, Actions: map[string]int{}, Phases: map[string]int{}, Unsupported: map[string]string{},
	}
}

// Fired returns how many faults took effect.
func (r *Report) Fired() (total int) {
	for _, n := range r.Faults {
		total += n
	}
	return total
}

func (r *Report) count(entry trace.Entry, isSubject bool) {
	if isSubject {
		phase := model.PhaseOf(r.target, entry.Object)
		if phase != "" && (entry.Previous == nil || model.PhaseOf(r.target, entry.Previous) != phase) {
			r.Phases[phase]++
		}
	}
	switch f := entry.Fault; {
	case entry.Type == trace.Gap:
		r.Gaps++
	case entry.Step != nil:
		r.watchArmed = r.watchArmed || entry.Step.Verb == "watch"
	case entry.Object != nil:
		for _, form := range podscripts.SoakForms() {
			if form.Fired(entry.Change) {
				r.Faults[form.Name]++
			}
		}
	case f == nil || verbs.EffectOf(*f).Undoes || f.Kind == "delete" && strings.HasPrefix(f.Object, r.target.Kind().Kind+"/"):
	case strings.HasPrefix(f.Kind, "do/"):
		r.Actions[f.Kind]++
	case strings.HasPrefix(f.Kind, "watch/"):
		if r.watchArmed {
			r.Faults[f.Kind]++
		}
		r.watchArmed = false
	default:
		r.Faults[f.Kind]++
	}
}

// String sums the soak up in a few lines. The result's Report explains a failure.
func (r *Report) String() string {
	var text strings.Builder
	line := func(label, value string) {
		if value != "" {
			fmt.Fprintf(&text, "%-12s %s\n", label+":", value)
		}
	}
	line("Soak", fmt.Sprintf("%s on %s for %s, seed %d: %s",
		r.target.Name, r.Result.Trace.Header.Backend, r.Result.Simulated.Round(time.Second), r.Seed, r.Result.Verdict))
	for _, f := range r.Findings {
		if f.ExpectedBy != "" {
			line("Expected", f.String())
		} else {
			line("Found", f.String())
		}
	}
	for _, why := range r.NotExpected {
		line("Not expected", why)
	}
	if r.CutShort > 0 {
		line("Cut short", fmt.Sprintf("%d of %d rounds, whose calm was not judged in full", r.CutShort, r.CutShort+len(r.Rounds)))
	}
	line("Ended by", r.EndedBy)
	line("Objects", fmt.Sprint(r.Created))
	line("Faults", strings.TrimSuffix(fmt.Sprintf("%d: %s", r.Fired(), tally(r.Faults)), ": "))
	line("Actions", tally(r.Actions))
	line("Never run", strings.Join(slices.DeleteFunc(verbs.LimitedActions(r.target.Actions, r.target.Exploration), func(name string) bool {
		return r.Actions["do/"+name] > 0
	}), ", "))
	line("Phases", tally(r.Phases))
	unreached := slices.DeleteFunc(r.target.Rules.Phases(), func(phase string) bool { return r.Phases[phase] > 0 })
	line("Not reached", strings.Join(unreached, ", "))
	for _, name := range slices.Sorted(maps.Keys(r.Unsupported)) {
		line("Left out", name+": "+r.Unsupported[name])
	}
	if r.Gaps > 0 {
		line("Watch gaps", fmt.Sprint(r.Gaps))
	}
	if len(r.Rounds) == 0 {
		return text.String()
	}
	var times []time.Duration
	var heaps []uint64
	for _, round := range r.Rounds {
		times, heaps = append(times, round.Converged), append(heaps, round.Heap)
	}
	slices.Sort(times)
	line("Rounds", fmt.Sprint(len(r.Rounds)))
	line("Converged", fmt.Sprintf("median %s, slowest %s", tenths(times[len(times)/2]), tenths(slices.Max(times))))
	line("Heap", fmt.Sprintf("%s after the first round, %s after the last, %s at most",
		mebibytes(heaps[0]), mebibytes(heaps[len(heaps)-1]), mebibytes(slices.Max(heaps))))
	if !r.target.Exploration.Avoids(verbs.DeleteSubject) {
		line("Left behind", cmp.Or(strings.Join(r.Left, ", "), "nothing"))
	}
	return text.String()
}

func tally(counts map[string]int) string {
	names := slices.Sorted(maps.Keys(counts))
	parts := make([]string, len(names))
	for i, name := range names {
		parts[i] = fmt.Sprintf("%s %d", name, counts[name])
	}
	return strings.Join(parts, ", ")
}

func tenths(d time.Duration) time.Duration { return d.Round(time.Second / 10) }

func mebibytes(bytes uint64) string { return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20)) }
