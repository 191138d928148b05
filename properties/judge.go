package properties

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/internal/outside"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/sim/trace"
)

// A Violation is one broken guarantee.
type Violation struct {
	// Invariant is the guarantee's name, and Guarantee restates it.
	Invariant, Guarantee string
	// Detail says what was wrong.
	Detail string
	// Subject is the object of which it was promised; nil for a defect of the controller itself.
	Subject *trace.Object
	// Entry is where it broke, and Index that entry's place in the trace, from 0.
	// For what should have held eventually, it is where the run settled.
	Entry trace.Entry
	Index int
	// Mistake says that the rule could not be evaluated. Its author is at fault then, and not the controller.
	Mistake bool
}

func (v *Violation) Error() string {
	text := fmt.Sprintf("%s: %s", v.Invariant, v.Detail)
	if v.Entry.Object != nil {
		text += fmt.Sprintf(" (%s wrote %s at %s)", v.Entry.Actor, v.Entry.Object, v.Entry.At.Round(time.Millisecond))
	}
	return text
}

// A Judge checks a trace as it grows. It reports each guarantee at most once a subject.
type Judge struct {
	rules      Rules
	kind       schema.GroupKind
	header     trace.Header
	invariants []Invariant

	hasDeadlines bool

	world    trace.World
	subjects []*subject // in order of creation
	byUID    map[types.UID]*subject
	last     trace.Entry
	index    int

	inGap         bool // versions are missing, so what looks wrong may not have been
	impaired      bool
	lastDisturbed time.Duration
	outages       verbs.Outages
	// scenarioFinalizers are those that the scenario itself put on objects.
	scenarioFinalizers map[types.UID][]string
	writes             writeStreaks
	clock              deadlineClock
}

type subject struct {
	object    *trace.Object
	exists    bool
	phase     string
	monitors  []Check // by invariant
	deadlines []Check // by invariant
	broken    []bool  // by invariant
	// phaseFailed says that the failure of the phase's expression has been reported.
	phaseFailed bool
}

// NewJudge returns a judge of the objects of one kind, in the run that header describes.
func NewJudge(rules Rules, kind schema.GroupKind, header trace.Header) *Judge {
	if rules.Phase == nil {
		rules.Phase = StatusPhase
	}
	j := &Judge{
		rules: rules, kind: kind, header: header, index: -1,
		byUID:              map[types.UID]*subject{},
		scenarioFinalizers: map[types.UID][]string{},
	}
	// The target's own guarantees say more than the general ones, so they are reported first.
	j.invariants = slices.Concat(phaseInvariants(&j.rules), stickyInvariants(rules.Sticky), rules.Invariants, j.restInvariants())
	j.invariants = slices.DeleteFunc(j.invariants, func(i Invariant) bool { return slices.Contains(rules.Waive, i.Name) })
	j.hasDeadlines = slices.ContainsFunc(j.invariants, Invariant.hasDeadline)
	return j
}

// Violations judges a whole trace.
func Violations(rules Rules, kind schema.GroupKind, t *trace.Trace) []*Violation {
	judge := NewJudge(rules, kind, t.Header)
	var found []*Violation
	for _, entry := range t.Entries {
		found = append(found, judge.Observe(entry)...)
	}
	return found
}

// World returns the objects as of the last entry observed.
func (j *Judge) World() *trace.World { return &j.world }

// Phase returns an object's phase: the rules' for a subject, else status.phase.
func (j *Judge) Phase(o *trace.Object) string {
	if s := j.byUID[o.Meta().UID]; s != nil && s.object == o {
		return s.phase
	}
	if o.GroupKind() == j.kind {
		return j.rules.Phase(o)
	}
	return StatusPhase(o)
}

// Observe judges the next entry.
func (j *Judge) Observe(entry trace.Entry) []*Violation {
	j.index++
	j.last = entry
	j.world.Apply(entry.Change)
	j.trackFaults(&entry)
	j.advanceClock(&entry)
	j.trackScenarioFinalizers(&entry)
	j.writes.track(&entry)
	if entry.Defect != nil {
		return j.judgeDefect(&entry)
	}
	touched := j.touched(&entry)
	var found []*Violation
	if len(touched) == 0 {
		for _, s := range j.subjects {
			found = append(found, j.judgeSubject(s, &entry, aboutNoSubject)...)
		}
		return found
	}
	for _, s := range touched {
		found = append(found, j.judgeSubject(s, &entry, aboutThisSubject)...)
	}
	if j.hasDeadlines {
		for _, s := range j.subjects {
			if !slices.Contains(touched, s) {
				found = append(found, j.judgeSubject(s, &entry, aboutOtherSubjects)...)
			}
		}
	}
	return found
}

// A relation is how an entry stands to a subject.
type relation int

const (
	aboutThisSubject relation = iota
	aboutNoSubject
	aboutOtherSubjects
)

func (j *Judge) judgeSubject(s *subject, entry *trace.Entry, about relation) []*Violation {
	// With no phase to go by, whatever the rules said of the subject would be the wrong thing to blame.
	if cause := phaseMistake(s.phase); cause != "" {
		if s.phaseFailed {
			return nil
		}
		s.phaseFailed = true
		return []*Violation{{Invariant: "phase", Detail: cause, Subject: s.object, Entry: *entry, Index: j.index, Mistake: true}}
	}
	var found []*Violation
	for i, invariant := range j.invariants {
		check := s.monitors[i]
		switch {
		case about == aboutOtherSubjects:
			check = nil // only a deadline sees these, since its check may read any object
		case invariant.Always != nil && s.exists && about == aboutThisSubject:
			check = invariant.Always
		case invariant.Eventually != nil && s.exists && entry.Type == trace.Settled:
			check = invariant.Eventually
		}
		v := j.check(s, i, check, entry)
		if v == nil {
			v = j.check(s, i, s.deadlines[i], entry)
		}
		if v != nil && (!j.inGap || entry.Type == trace.Settled) {
			s.broken[i] = true
			found = append(found, v)
		}
	}
	return found
}

// Unsettled returns a guarantee that would be broken if the run settled now, or nil.
func (j *Judge) Unsettled() *Violation {
	entry := trace.Entry{At: j.last.At, Change: trace.Change{Type: trace.Settled}}
	for _, s := range j.subjects {
		for i, invariant := range j.invariants {
			var check Check
			switch {
			case invariant.Name == NothingLeftBehind:
				check = s.monitors[i] // keeps no memory, so asking early is harmless
			case s.exists:
				check = invariant.Eventually
			}
			if v := j.check(s, i, check, &entry); v != nil {
				return v
			}
		}
	}
	return nil
}

// Prune forgets deleted subjects that have left nothing behind, and other
// deleted objects. A soak calls it now and then to keep its memory bounded.
func (j *Judge) Prune() {
	j.world.Prune()
	j.subjects = slices.DeleteFunc(j.subjects, func(s *subject) bool {
		uid := s.object.Meta().UID
		if known, _ := j.world.Last(uid); known != nil {
			return false
		}
		delete(j.byUID, uid)
		return true
	})
}

func (j *Judge) check(s *subject, i int, check Check, entry *trace.Entry) *Violation {
	if check == nil || s.broken[i] {
		return nil
	}
	err := check(&State{Object: s.object, Exists: s.exists, Phase: s.phase, Entry: entry, World: &j.world, judge: j})
	if err == nil {
		return nil
	}
	return &Violation{
		Invariant: j.invariants[i].Name, Guarantee: j.invariants[i].Guarantee, Detail: err.Error(),
		Subject: s.object, Entry: *entry, Index: j.index, Mistake: errors.As(err, new(mistake)),
	}
}

// touched brings the changed subject up to date, and returns the subjects that
// are the changed object or have ever owned it. An outside state touches them all.
func (j *Judge) touched(entry *trace.Entry) []*subject {
	if entry.Object == nil {
		return nil
	}
	if outside.Is(entry.Object) {
		return j.subjects
	}
	uid := entry.Object.Meta().UID
	var touched []*subject
	if entry.Object.GroupKind() == j.kind {
		s := j.byUID[uid]
		if s == nil {
			s = j.addSubject(uid)
		}
		s.object, s.exists, s.phase = entry.Object, entry.Type != trace.Deleted, j.rules.Phase(entry.Object)
		touched = append(touched, s)
	}
	for _, owner := range j.world.Owners(uid) {
		if s := j.byUID[owner]; s != nil {
			touched = append(touched, s)
		}
	}
	return touched
}

func (j *Judge) addSubject(uid types.UID) *subject {
	n := len(j.invariants)
	s := &subject{monitors: make([]Check, n), deadlines: make([]Check, n), broken: make([]bool, n)}
	for i, invariant := range j.invariants {
		if invariant.Monitor != nil {
			s.monitors[i] = invariant.Monitor()
		}
		if invariant.hasDeadline() {
			s.deadlines[i] = invariant.newDeadline()
		}
	}
	j.byUID[uid] = s
	j.subjects = append(j.subjects, s)
	return s
}

func (j *Judge) trackFaults(entry *trace.Entry) {
	if entry.Type == trace.Impaired || entry.Type == trace.Restored {
		j.impaired, j.lastDisturbed = entry.Type == trace.Impaired, entry.At
	}
	if entry.Type == trace.Gap || entry.Type == trace.Resynced {
		j.inGap = entry.Type == trace.Gap
	}
	if entry.Fault == nil {
		return
	}
	j.outages.Observe(*entry.Fault)
	if verbs.EffectOf(*entry.Fault).FailsRequest {
		j.lastDisturbed = entry.At
	}
}

func (j *Judge) nodeDown(name string) bool { return j.outages.Has(name, verbs.Frozen) }
