package proposal

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/internal/scenario/secrets"
	"github.com/podsim/podsim/sim/trace"
)

var (
	word = regexp.MustCompile(`^\pL[\pL\pM _-]*$`)
	// An amount follows the spec or counts something, so it stays only until a user or a fault does more than these runs did.
	amount = regexp.MustCompile(`^[\d./]+(m|[kKMGT]i?|%)?$`)
)

// A subject is what is remembered of one during its run.
type subject struct {
	phase  string
	status map[string]any
	// fields and conditions hold the texts of those that are set.
	fields, conditions map[string]string
	// keptFields and keptConditions are those that were set before the status last changed.
	keptFields, keptConditions map[string]string
	resting                    bool
}

// An observer fills a Seen from one run.
type observer struct {
	Seen
	target *model.Target
	// secret has the values that are searched for in a text, and short the others, which a text must not equal.
	secret secrets.Values
	short  []string
}

// Observe returns what the subjects of one passing run did.
func Observe(target *model.Target, t *trace.Trace) Seen {
	kind := target.Kind()
	if kind.String() == secrets.Kind { // its phase could be its data
		return Seen{}
	}
	o := observer{target: target, secret: secrets.Values{}, Seen: Seen{
		Runs: 1, Candidates: map[string]course{}, Fields: map[string]stay{}, Conditions: map[string]stay{},
	}}
	subjects := map[types.UID]*subject{}
	for _, entry := range t.Entries {
		switch {
		case entry.Type == trace.Settled:
			for _, s := range subjects {
				o.rest(s)
			}
		case entry.Object == nil || entry.Object.Pod() != nil && kind.Kind != "Pod":
		case entry.Object.GroupKind() == kind:
			meta := entry.Object.Meta()
			if subjects[meta.UID] == nil {
				subjects[meta.UID] = &subject{}
			}
			subjects[meta.UID].resting = entry.Type != trace.Deleted && meta.DeletionTimestamp == nil
			o.change(subjects[meta.UID], entry.Object)
		case secrets.IsSecret(entry.Object):
			o.secret.Observe(&entry)
			for _, value := range trace.As[corev1.Secret](entry.Object).Data {
				if text := strings.TrimSpace(string(value)); text != "" && !o.secret[text] {
					o.short = append(o.short, text)
				}
			}
		}
	}
	for _, s := range subjects {
		countKept(o.Fields, s.keptFields)
		countKept(o.Conditions, s.keptConditions)
		if s.phase == "" && len(s.status) > 0 {
			o.Phaseless++
		}
	}
	return o.showable()
}

func (o *observer) change(s *subject, object *trace.Object) {
	phase := model.PhaseOf(o.target, object)
	o.Phase.move(s.phase, phase)
	s.phase = phase
	status, _ := object.Fields()["status"].(map[string]any)
	if reflect.DeepEqual(status, s.status) {
		return
	}
	if o.target.Rules.Phase == nil {
		o.moveCandidates(s.status, status)
	}
	fields, conditions := make(map[string]string, len(s.fields)), make(map[string]string, len(s.conditions))
	o.readFields(fields, "status", status)
	for _, c := range slices.Backward(object.Conditions()) { // the judge goes by the first of a type
		for _, status := range []string{"True", "False"} {
			if strings.EqualFold(c.Status, status) {
				conditions[status+":"+c.Type] = c.Reason + "\x00" + c.Message
			}
		}
	}
	noteChanges(o.Fields, s.fields, fields)
	noteChanges(o.Conditions, s.conditions, conditions)
	s.status, s.keptFields, s.fields, s.keptConditions, s.conditions = status, s.fields, fields, s.conditions, conditions
}

// readFields finds the texts in a status and in the objects directly below it. Lists are left out, since their items move.
func (o *observer) readFields(texts map[string]string, at string, fields map[string]any) {
	for key, value := range fields {
		path := at + "." + key
		switch text, isText := value.(string); {
		case value == nil || strings.Contains(key, "."):
		case !isText || amount.MatchString(text):
			o.Fields[path] = stay{Unfit: true}
			if inner, _ := value.(map[string]any); at == "status" {
				o.readFields(texts, path, inner)
			}
		case text != "":
			texts[path] = text
		}
	}
}

func noteChanges(stays map[string]stay, before, after map[string]string) {
	for key := range after { // even one that is never kept may be a near spelling of another
		stays[key] = stays[key].plus(stay{})
	}
	for key, was := range before {
		if after[key] != was {
			stays[key] = stay{Unfit: true}
		}
	}
}

func countKept(stays map[string]stay, kept map[string]string) {
	for key := range kept {
		stays[key] = stays[key].plus(stay{Kept: 1})
	}
}

func (o *observer) moveCandidates(before, after map[string]any) {
	move := func(key string) {
		from, _ := before[key].(string)
		to, isText := after[key].(string)
		c := o.Candidates[key]
		if c.Unfit = c.Unfit || after[key] != nil && !isText || to != from && to != "" && !word.MatchString(to); !c.Unfit {
			c.move(from, to)
		}
		o.Candidates[key] = c
	}
	for key := range after {
		move(key)
	}
	for key := range before {
		if _, stays := after[key]; !stays {
			move(key)
		}
	}
}

func (o *observer) rest(s *subject) {
	if !s.resting {
		return
	}
	o.Rested++
	o.Phase.rest(s.phase)
	for key, c := range o.Candidates {
		text, _ := s.status[key].(string)
		c.rest(text)
		o.Candidates[key] = c
	}
}

func (c *course) move(from, to string) {
	if from == to {
		return
	}
	if c.Moves == nil {
		c.Moves = map[string]map[string]int{}
	}
	c.Moves[from] = merged(c.Moves[from], map[string]int{to: 1}, sum)
}

func (c *course) rest(phase string) {
	if phase != "" {
		c.Rests = merged(c.Rests, map[string]int{phase: 1}, sum)
	}
}

// showable returns what was seen, within bounds and less any text that holds a Secret's value.
func (o *observer) showable() (seen Seen) {
	o.Phase.Unfit = slices.ContainsFunc(o.Phase.phases(), o.hides)
	for key, c := range o.Candidates {
		if o.hides(key) {
			delete(o.Candidates, key)
		} else if !c.Unfit && slices.ContainsFunc(c.phases(), o.hides) {
			o.Candidates[key] = course{Unfit: true}
		}
	}
	for _, stays := range []map[string]stay{o.Fields, o.Conditions} {
		maps.DeleteFunc(stays, func(key string, _ stay) bool { return o.hides(key) || o.hides(key[strings.LastIndexAny(key, ".:")+1:]) })
	}
	seen.Add(o.Seen)
	return seen
}

func (o *observer) hides(text string) bool {
	for value := range o.secret {
		if strings.Contains(text, value) {
			return true
		}
	}
	return len(text) > maxText || slices.Contains(o.short, text)
}
