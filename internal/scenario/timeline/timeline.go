package timeline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/internal/outside"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/sim/trace"
)

// Subjects knows which objects are subjects, and their phases.
type Subjects struct {
	Kind string
	// Phase defaults to status.phase.
	Phase properties.PhaseFunc
}

// IsSubject reports whether o is of the target's kind.
func (t Subjects) IsSubject(o *trace.Object) bool { return o.GroupVersionKind().Kind == t.Kind }

// PhaseOf returns an object's phase.
func (t Subjects) PhaseOf(o *trace.Object) string {
	if t.Phase != nil && t.IsSubject(o) {
		return t.Phase(o)
	}
	return properties.StatusPhase(o)
}

// A Moment is an entry that is worth a line.
type Moment struct {
	Index     int
	At        time.Duration
	Who, What string
	// Major marks steps, faults and changes of a subject's phase.
	Major bool
	// Cause marks faults, and steps that do something.
	Cause bool
	Tie   Tie
}

const faultWho = "fault"

// Moments leaves out what is foreign to a focus on the same entries, and the writes that changed nothing that a reader follows.
func (t Subjects) Moments(entries []trace.Entry, focus *Focus) []Moment {
	var moments []Moment
	pods := map[types.UID]string{}
	for i, entry := range entries {
		m := Moment{Index: i, At: entry.At, Tie: focus.Ties[i]}
		switch o := entry.Object; {
		case m.Tie == Foreign:
		case o == nil:
			m.Who, m.What = Describe(&entry)
			m.Major = true
			m.Cause = entry.Fault != nil || entry.Step != nil && !slices.Contains([]string{"wait", "expect", "never"}, entry.Step.Verb)
		case o.Pod() != nil && entry.Type != trace.Deleted:
			if state := Pod(o.Pod()); state != pods[o.Meta().UID] {
				m.Who, m.What, pods[o.Meta().UID] = o.String(), state, state
			}
		default:
			m.Who, m.What = o.String(), t.news(&entry)
			m.Major = t.IsSubject(o) && (entry.Previous == nil || t.PhaseOf(o) != t.PhaseOf(entry.Previous))
		}
		if m.What != "" {
			moments = append(moments, m)
		}
	}
	return moments
}

// Describe describes an entry that is not a write.
func Describe(entry *trace.Entry) (who, what string) {
	switch entry.Type {
	case trace.StepBegan:
		return fmt.Sprintf("step %d", entry.Step.Number), entry.Step.Text
	case trace.FaultFired:
		f := entry.Fault
		return faultWho, strings.Join(strings.Fields(f.Kind+" "+f.Object+" "+f.Container+" "+f.Detail), " ")
	case trace.Misbehaved:
		return trace.ActorController, fmt.Sprintf("%s: %s", entry.Defect.Kind, entry.Defect.Summary)
	case trace.Refused:
		return "refused", entry.Refusal
	case trace.Impaired:
		return trace.ActorController, "is down, its cache is behind, or a call of its own hangs"
	case trace.Restored:
		return trace.ActorController, "runs with a fresh cache"
	case trace.Gap:
		return "run", "a watch broke; versions are missing from here on"
	case trace.Resynced:
		return "run", "the record is whole again"
	case trace.Settling:
		return "run", "the steps are over; faults lift"
	default:
		return "run", "settled"
	}
}

// news says what a write did to an object other than a pod, or "" if it is of no interest.
func (t Subjects) news(entry *trace.Entry) string {
	o, before := entry.Object, entry.Previous
	followed := t.IsSubject(o) || o.Pod() != nil || entry.Actor == trace.ActorController
	switch {
	case o.IsChatter():
		return ""
	case outside.Is(o):
		return "changed by " + entry.Actor
	case entry.Type == trace.Deleted:
		return "gone"
	case before == nil && followed:
		return strings.TrimSuffix("created by "+entry.Actor+", "+t.PhaseOf(o), ", ")
	case before == nil:
		return ""
	}
	var news []string
	if phase := t.PhaseOf(o); phase != t.PhaseOf(before) {
		news = append(news, cmp.Or(phase, "no phase"))
	}
	if o.Meta().DeletionTimestamp != nil && before.Meta().DeletionTimestamp == nil {
		news = append(news, "being deleted")
	}
	if t.IsSubject(o) || o.GroupVersionKind().Kind == "Node" {
		news = append(news, newConditions(before, o)...)
	}
	return strings.Join(news, ", ")
}

func newConditions(before, after *trace.Object) []string {
	var news []string
	old := before.Conditions()
	for _, c := range after.Conditions() {
		same := func(o trace.Condition) bool { return o.Type == c.Type && o.Status == c.Status && o.Reason == c.Reason }
		if !slices.ContainsFunc(old, same) {
			news = append(news, c.Type+"="+c.Status+parenthesised(c.Reason))
		}
	}
	return news
}

func parenthesised(text string) string {
	if text == "" {
		return ""
	}
	return " (" + text + ")"
}

// Clock formats a time since the run began, to the millisecond.
func Clock(d time.Duration) string { return yamlfile.Duration(d.Round(time.Millisecond)) }

// Line makes text fit on one line of a terminal: no control characters, and at most width characters.
func Line(text string, width int) string {
	runes := []rune(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text))
	if len(runes) > width {
		return string(runes[:width-3]) + "..."
	}
	return string(runes)
}
