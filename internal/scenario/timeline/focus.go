package timeline

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/sim/trace"
)

// A Tie is how closely an entry concerns the object at fault.
type Tie int

// The ties, from the loosest.
const (
	Foreign Tie = iota // of another subject alone
	Shared             // of no subject in particular, as the controller is
	Strikes            // a step or a fault on the object, on what it has owned or on one of its nodes
	Family             // a write to what it has owned, to its subject, or to a namesake of that
	Itself
)

// A Focus sorts the entries of a trace by what they have to do with one object.
// It calls foreign only what it knows to be another subject's, since not every controller marks what it makes.
type Focus struct {
	// Ties are by the index of the entry.
	Ties []Tie
	// Others counts the subjects that are foreign.
	Others int

	byUID  map[types.UID]Tie
	byName map[string]Tie
	nodes  map[string]Tie // by Node/name
}

// Focus looks at entries from an object. If that is nil or no subject's, nothing is foreign.
func (t Subjects) Focus(entries []trace.Entry, on *trace.Object) *Focus {
	f := &Focus{Ties: make([]Tie, len(entries)), byUID: map[types.UID]Tie{}, byName: map[string]Tie{}, nodes: map[string]Tie{}}
	if on != nil {
		f.sortObjects(entries, on, cmp.Or(t.Kind, on.GroupKind().Kind))
	}
	for i := range entries {
		f.Ties[i] = f.tieOf(&entries[i])
	}
	for i, entry := range entries {
		if entry.Step != nil {
			f.Ties[i] = f.tieOfStep(entry.Step, entries[i+1:], f.Ties[i+1:])
		}
	}
	return f
}

func (f *Focus) sortObjects(entries []trace.Entry, on *trace.Object, subjectKind string) {
	var world trace.World
	var subjects []*trace.Object
	for _, entry := range entries {
		if world.Apply(entry.Change); entry.Type == trace.Added && entry.Object.GroupKind().Kind == subjectKind {
			subjects = append(subjects, entry.Object)
		}
	}
	mark := func(o *trace.Object, tie Tie) {
		for _, member := range append(world.EverOwned(o.Meta().UID), o) {
			f.byUID[member.Meta().UID] = max(f.byUID[member.Meta().UID], tie)
			f.byName[member.Meta().Name] = max(f.byName[member.Meta().Name], tie)
		}
	}
	lineage := append(world.Owners(on.Meta().UID), on.Meta().UID)
	own := slices.DeleteFunc(slices.Clone(subjects), func(s *trace.Object) bool { return !slices.Contains(lineage, s.Meta().UID) })
	mark(on, Family)
	for _, s := range subjects {
		if slices.ContainsFunc(own, func(o *trace.Object) bool { return o.Key() == s.Key() }) {
			mark(s, Family)
		} else if _, known := f.byUID[s.Meta().UID]; !known && len(own) > 0 {
			mark(s, Foreign)
			f.Others++
		}
	}
	f.byUID[on.Meta().UID] = Itself
	for uid, tie := range f.byUID {
		if o, _ := world.Last(uid); tie >= Family && o != nil && o.Pod() != nil {
			f.nodes["Node/"+o.Pod().Spec.NodeName] = Strikes
		}
	}
}

func (f *Focus) tieOf(entry *trace.Entry) Tie {
	var uid types.UID
	var name string
	closest := Itself
	switch {
	case entry.Object != nil:
		uid, name = entry.Object.Meta().UID, entry.Object.String()
	case entry.Fault != nil:
		uid, name, closest = entry.Fault.UID, entry.Fault.Object, Strikes
	}
	if tie, known := f.byUID[uid]; known && uid != "" {
		return min(tie, closest)
	}
	switch waitsForNode := f.nodes["Node/"] != Foreign; {
	case f.nodes[name] == Strikes && entry.Fault != nil:
		return Strikes
	case f.nodes[name] == Foreign && strings.HasPrefix(name, "Node/") && f.Others > 0 && !waitsForNode:
		return Foreign
	}
	return Shared
}

// tieOfStep goes by what a step did before the next began. If that was nothing, it goes by the names in it.
func (f *Focus) tieOfStep(step *trace.Step, later []trace.Entry, ties []Tie) Tie {
	tie, acted := Foreign, false
	for i, entry := range later {
		if entry.Step != nil {
			break
		}
		wrote := entry.Object != nil && entry.Actor == trace.ActorScenario && !entry.Object.IsChatter()
		if wrote || entry.Fault != nil && strings.Split(entry.Fault.Kind, "/")[0] == step.Verb {
			tie, acted = max(tie, min(ties[i], Strikes)), true
		}
	}
	if acted || f.Others > 0 && step.Verb == "wait" || f.NamesOnlyOthers(step.Text) {
		return tie
	}
	return Shared
}

var nameInText = regexp.MustCompile(`(?:name: |[/="])([a-z0-9][a-z0-9.-]*)`)

// NamesOnlyOthers reports whether a step's text or a log line names a foreign object, and none of the family.
func (f *Focus) NamesOnlyOthers(text string) (foreign bool) {
	for _, match := range nameInText.FindAllStringSubmatch(text, -1) {
		tie, known := f.byName[match[1]]
		if tie != Foreign {
			return false
		}
		foreign = foreign || known
	}
	return foreign
}
