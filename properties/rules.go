package properties

import (
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/sim/trace"
)

// Rules say what must hold of every subject. All fields are optional.
type Rules struct {
	// Phase gives a subject's phase, "" while it has none. The default is [StatusPhase].
	Phase PhaseFunc
	// Transitions lists the phases that may follow each phase. If it has the key
	// "", that lists the phases in which a subject may begin. Nil allows any.
	Transitions map[string][]string
	// Terminal phases are never left.
	Terminal []string
	// Settled phases are those in which a subject may rest once faults have stopped.
	Settled []string
	// Sticky lists fields and conditions that never change once they are set.
	Sticky     []Sticky
	Invariants []Invariant
	// Waive turns off built-in checks by name; see [BuiltIn].
	Waive []string
}

// A PhaseFunc reads an object's phase.
type PhaseFunc func(*trace.Object) string

// StatusPhase reads status.phase.
func StatusPhase(o *trace.Object) string {
	if pod := o.Pod(); pod != nil {
		return string(pod.Status.Phase)
	}
	status, _ := o.Fields()["status"].(map[string]any)
	phase, _ := status["phase"].(string)
	return phase
}

// Phases returns every phase that the rules name, sorted.
func (r *Rules) Phases() []string {
	phases := slices.Concat(r.Terminal, r.Settled, slices.Collect(maps.Keys(r.Transitions)))
	for _, next := range r.Transitions {
		phases = append(phases, next...)
	}
	slices.Sort(phases)
	return slices.DeleteFunc(slices.Compact(phases), func(phase string) bool { return phase == "" })
}

// Sticky is one thing that never changes once it is set. Give Field or Condition.
type Sticky struct {
	// Name names the guarantee. The default is made from the field or condition.
	Name string `json:"name,omitempty"`
	// Field is a path, such as "status.url" or "status.members[0].id". It is set once it is not empty.
	Field string `json:"field,omitempty"`
	// Condition is a condition's type. Once it has Status, its status, reason and message stay.
	Condition string `json:"condition,omitempty"`
	// Status defaults to True.
	Status metav1.ConditionStatus `json:"status,omitempty"`
}

// An Invariant is one named guarantee. Give one of Always, Eventually and Monitor.
type Invariant struct {
	Name string
	// Guarantee restates it in a sentence, for reports.
	Guarantee string
	// Always is checked after each change to an existing subject or to what it owns, and to an outside state.
	Always Check
	// Eventually is checked on each existing subject once the run has settled.
	Eventually Check
	// Within gives Eventually a deadline. It is then also checked after every entry, and may fail of a
	// subject for no longer than this at a stretch, as [State.Overdue] counts time.
	Within time.Duration
	// Monitor is for guarantees that need memory, or that outlive the subject. It is called once
	// for each subject. The check that it returns sees every later entry but changes
	// to other subjects and what they own, also after the subject is gone.
	Monitor func() Check
}

// A Check returns nil if the guarantee holds, else an error that says what is wrong.
type Check func(*State) error

// The names of the built-in checks.
const (
	LegalTransitions  = "legal-transitions"
	TerminalIsFinal   = "terminal-is-final"
	Converges         = "converges"
	GoesQuiet         = "goes-quiet"
	DeletionFinishes  = "deletion-finishes"
	NothingLeftBehind = "nothing-left-behind"
	NoPanic           = "no-panic"
	NoHotLoop         = "no-hot-loop"
	NoHang            = "no-hang"
	NoLeak            = "no-goroutine-leak"
	KeepsRunning      = "keeps-running"
)

// The names of the checks that compare several runs. Exploration makes them all, and a scenario those that it names.
const (
	SameOutcome      = "same-outcome"
	NoMissedWakeup   = "no-missed-wakeup"
	NoticesDeadPods  = "notices-dead-pods"
	NoFalseSuccess   = "no-false-success"
	OutlivesItsPods  = "outlives-its-pods"
	ClearsFailures   = "clears-failures"
	IgnoresNamesakes = "ignores-namesakes"
)

// Comparisons returns the names of the checks that compare several runs.
func Comparisons() []string {
	return []string{SameOutcome, NoticesDeadPods, NoFalseSuccess, ClearsFailures, IgnoresNamesakes, NoMissedWakeup, OutlivesItsPods}
}

// BuiltIn returns the names of the checks that need no configuration.
func BuiltIn() []string {
	return []string{
		Converges, GoesQuiet, DeletionFinishes, NothingLeftBehind,
		NoPanic, NoHotLoop, NoHang, NoLeak, KeepsRunning,
	}
}
