package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/podfacts"
	"github.com/podsim/podsim/internal/scenario/result"
	"github.com/podsim/podsim/internal/scenario/timeline"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim/trace"
)

// Sizes in a chart, in pixels.
const (
	markWidth    = 11
	letterWidth  = 7
	labelPadding = 12
)

const (
	maxLabel   = 34
	maxEntries = 5000
)

// The groups of lanes, from the top.
const (
	clockLanes = iota
	stepLanes
	faultLanes
	subjectLanes
	podLanes
	otherLanes
	foreignLanes // of the subjects that are not at fault, and their pods
)

// A chart lays a trace out in lanes. It runs by order of events rather than by
// time, as a run mixes milliseconds with hours, and stretches so that labels fit.
type chart struct {
	// Title is set if there are two.
	Title string
	Lanes []*lane
	Marks []*mark // in order
	Width int
	// Broken is the mark at which the run failed, if it did.
	Broken *mark
	// Omitted counts the entries that were left out at the start of a long trace.
	Omitted int
	// WithoutOthers says that the subjects that are not at fault were left out of one.
	WithoutOthers bool

	subjects timeline.Subjects
	idPrefix string
	byKey    map[string]*lane
}

type lane struct {
	Name      string
	Container bool
	AtFault   bool
	Spans     []*span
	Marks     []*mark

	group, order int
	open         *span
}

// A span is a stretch of a lane in one state.
type span struct {
	X, Width    int
	Label, Tone string
	Mark        *mark
}

// A mark is an entry of the trace.
type mark struct {
	X int
	// ID is the entry's index, with a prefix in a twin's chart.
	ID          string
	Title, Tone string
	Changes     []timeline.Difference
}

// A state is what a lane shows from an entry on. An empty label ends the lane's span.
type state struct {
	lane        *lane
	label, tone string
}

func chartsOf(r *scenarios.Result) []*chart {
	c := &chart{}
	if t := r.Scenario.Target; t != nil {
		c.subjects = timeline.Subjects{Kind: t.Kind().Kind, Phase: t.Rules.Phase}
	}
	entries, f := r.Trace.Entries, r.Failure
	if r.Verdict != scenarios.Failed && r.Expected == nil {
		c.draw(entries, c.subjects.Focus(entries, nil), -1)
		return []*chart{c}
	}
	broken := min(f.Index, len(entries)-1)
	entries = entries[:min(len(entries), broken+maxEntries/10)]
	c.draw(entries, result.FocusOf(r, entries), broken)
	if f.Twin == nil || f.Twin.Trace == nil {
		return []*chart{c}
	}
	c.Title = "this run"
	twin := &chart{Title: f.Twin.Label, subjects: c.subjects, idPrefix: "twin-"}
	twin.draw(f.Twin.Trace.Entries, c.subjects.Focus(f.Twin.Trace.Entries, f.Twin.Subject), -1)
	return []*chart{c, twin}
}

func (c *chart) draw(entries []trace.Entry, focus *timeline.Focus, broken int) {
	c.byKey = map[string]*lane{}
	// What came before the first step is the cluster's own set-up.
	first := max(0, slices.IndexFunc(entries, func(e trace.Entry) bool { return e.Type == trace.StepBegan }))
	// In a long trace, other subjects give way before the object's own past does.
	crowded := len(entries)-first > maxEntries
	var shown []int
	for i := first; i < len(entries); i++ {
		chatter := entries[i].Object != nil && entries[i].Object.IsChatter()
		if i == broken || !chatter && (!crowded || focus.Ties[i] != timeline.Foreign) {
			shown = append(shown, i)
		}
	}
	if len(shown) > maxEntries {
		shown = shown[len(shown)-maxEntries:]
		c.Omitted = shown[0]
	}
	c.WithoutOthers = crowded && focus.Others > 0
	for _, i := range shown {
		if m := c.add(i, &entries[i], focus.Ties[i]); i == broken {
			c.Broken = m
		}
	}
	c.finish()
}

func (c *chart) add(index int, entry *trace.Entry, tie timeline.Tie) *mark {
	m := &mark{ID: fmt.Sprint(c.idPrefix, index), Tone: "other"}
	var states []state
	if entry.Object == nil {
		who, what := timeline.Describe(entry)
		m.Title, states = fmt.Sprintf("%s: %s: %s", timeline.Clock(entry.At), who, what), c.happeningStates(entry)
	} else {
		m.Title = fmt.Sprintf("%s: %s %s %s", timeline.Clock(entry.At), entry.Actor, strings.ToLower(string(entry.Type)), entry.Object)
		m.Changes, states = timeline.Changes(entry.Change), c.objectStates(entry)
		for _, s := range states {
			s.lane.place(tie)
		}
	}
	if entry.Actor == trace.ActorController {
		m.Tone = "controller"
	}
	home := states[0].lane
	states = append(states, state{c.lane("clock", "time", clockLanes), timeline.Clock(entry.At.Truncate(100 * time.Millisecond)), "clock"})
	states = slices.DeleteFunc(states, func(s state) bool {
		return s.lane.open != nil && s.lane.open.Label == s.label && s.lane.group != faultLanes
	})
	for _, s := range states {
		c.Width = max(c.Width, s.lane.needs())
	}
	m.X = c.Width
	for _, s := range states {
		s.lane.enter(s, m)
	}
	c.Width += markWidth
	c.Marks, home.Marks = append(c.Marks, m), append(home.Marks, m)
	return m
}

func (c *chart) happeningStates(entry *trace.Entry) []state {
	steps := c.lane("steps", "steps", stepLanes)
	switch entry.Type {
	case trace.StepBegan:
		return []state{{steps, fmt.Sprintf("%d %s", entry.Step.Number, entry.Step.Verb), "step"}}
	case trace.FaultFired:
		return []state{{c.lane("faults", "faults", faultLanes), entry.Fault.Kind, "fault"}}
	case trace.Misbehaved:
		return []state{{c.lane("faults", "faults", faultLanes), string(entry.Defect.Kind), "fault"}}
	case trace.Refused:
		return []state{{c.lane("refused", "refused", faultLanes), entry.Refusal, "fault"}}
	case trace.Impaired:
		return []state{{c.lane("controller", "controller", subjectLanes), "down or stale", "bad"}}
	case trace.Gap:
		return []state{{c.lane("record", "record", otherLanes), "versions missing", "bad"}}
	case trace.Resynced:
		return []state{{lane: c.lane("record", "record", otherLanes)}}
	case trace.Restored:
		return []state{{lane: c.lane("controller", "controller", subjectLanes)}}
	default:
		return []state{{steps, strings.ToLower(string(entry.Type)), "idle"}}
	}
}

func (c *chart) objectStates(entry *trace.Entry) []state {
	o := entry.Object
	var states []state
	switch uid := string(o.Meta().UID); {
	case o.Pod() != nil:
		states = c.podStates(o)
	case c.subjects.IsSubject(o):
		phase := c.subjects.PhaseOf(o)
		states = []state{{c.lane(uid, o.String(), subjectLanes), cmp.Or(phase, "–"), toneOf(phase)}}
	default:
		states = []state{{lane: c.lane("others", "other objects", otherLanes)}}
	}
	if entry.Type == trace.Deleted {
		for i := range states {
			states[i].label = ""
		}
	}
	return states
}

func (c *chart) podStates(o *trace.Object) []state {
	pod := o.Pod()
	home := c.lane(string(pod.UID), o.String(), podLanes)
	states := []state{{home, timeline.PodState(pod), toneOf(string(cmp.Or(pod.Status.Phase, corev1.PodPending)))}}
	for _, status := range podfacts.Containers(pod) {
		l := c.lane(string(pod.UID)+"/"+status.Name, status.Name, podLanes)
		l.Container, l.order = true, home.order
		label := timeline.Container(&status)
		tone := toneOf(label)
		if ended := status.State.Terminated; ended != nil && ended.ExitCode != 0 {
			tone = "bad"
		}
		states = append(states, state{l, label, tone})
	}
	return states
}

// toneOf guesses a colour from the words that phases and reasons usually have.
func toneOf(label string) string {
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(label), word) })
	}
	switch {
	case has("fail", "err", "backoff", "invalid", "degraded"):
		return "bad"
	case label == "" || has("succe", "complete", "stopped", "exited"):
		return "idle"
	case has("running", "ready", "available", "healthy") && !has("not", "unready", "unavailable", "unhealthy"):
		return "good"
	}
	return "busy"
}

func (c *chart) lane(key, name string, group int) *lane {
	if c.byKey[key] == nil {
		c.byKey[key] = &lane{Name: name, group: group, order: len(c.Lanes)}
		c.Lanes = append(c.Lanes, c.byKey[key])
	}
	return c.byKey[key]
}

// place marks the lanes of the object at fault, and moves those of other subjects to the bottom.
func (l *lane) place(tie timeline.Tie) {
	if l.group != subjectLanes && l.group != podLanes {
		return
	}
	if l.AtFault = tie == timeline.Itself && !l.Container; tie == timeline.Foreign {
		l.group = foreignLanes
	}
}

// Foreign reports whether the lane is of a subject that is not at fault.
func (l *lane) Foreign() bool { return l.group == foreignLanes }

// needs returns where the label of the lane's open span ends.
func (l *lane) needs() int {
	if l.open == nil {
		return 0
	}
	return l.open.X + min(len(l.open.Label), maxLabel)*letterWidth + labelPadding
}

func (l *lane) enter(s state, m *mark) {
	if l.close(m.X); s.label != "" {
		l.open = &span{X: m.X, Label: s.label, Tone: s.tone, Mark: m}
		l.Spans = append(l.Spans, l.open)
	}
}

func (l *lane) close(x int) {
	if l.open == nil {
		return
	}
	if l.group == faultLanes { // a fault is an instant
		x = l.needs()
	}
	l.open.Width, l.open = x-l.open.X, nil
}

func (c *chart) finish() {
	for _, l := range c.Lanes {
		c.Width = max(c.Width, l.needs())
	}
	for _, l := range c.Lanes {
		l.close(c.Width)
	}
	slices.SortStableFunc(c.Lanes, func(a, b *lane) int { return cmp.Or(a.group-b.group, a.order-b.order) })
}
