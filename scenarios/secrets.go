package scenarios

import (
	"cmp"
	"encoding/base64"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/sim/trace"
)

const (
	redacted   = "(secret)"
	secretKind = "Secret"
	// shortestSecret keeps values such as "1" and "true" from being struck out of every message.
	shortestSecret = 6
)

// secrets are the values of a run's Secrets. Steps and comparisons are stripped of them by their
// place. In text that others wrote, such as logs and the API server's errors, they are searched for.
type secrets map[string]bool

func (s secrets) add(value string) {
	forms := []string{value, base64.StdEncoding.EncodeToString([]byte(value))}
	if decoded, err := base64.StdEncoding.DecodeString(value); err == nil {
		forms = append(forms, string(decoded))
	}
	for _, form := range forms {
		if form = strings.TrimSpace(form); len(form) >= shortestSecret && s != nil {
			s[form] = true
		}
	}
}

func isSecret(o *trace.Object) bool { return o != nil && o.GroupKind().String() == secretKind }

// observe learns the values of a Secret, or takes those that it knows out of a panic's or an exit's words.
func (s secrets) observe(entry *trace.Entry) {
	if isSecret(entry.Object) {
		for _, value := range trace.As[corev1.Secret](entry.Object).Data {
			s.add(string(value))
		}
	}
	if d := entry.Defect; d != nil {
		scrub := s.scrubber()
		entry.Defect = &trace.Defect{Kind: d.Kind, Summary: scrub(d.Summary), Evidence: scrub(d.Evidence)}
	}
}

// scrubber returns what takes the values out of a text.
func (s secrets) scrubber() func(string) string {
	var pairs []string
	for _, value := range slices.SortedFunc(maps.Keys(s), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }) {
		pairs = append(pairs, value, redacted)
	}
	return strings.NewReplacer(pairs...).Replace
}

func (s secrets) scrub(result *Result) {
	if len(s) == 0 {
		return
	}
	scrub := s.scrubber()
	for i := range result.Logs {
		result.Logs[i].Text = scrub(result.Logs[i].Text)
	}
	if f := result.Failure; f != nil {
		if f.Summary = scrub(f.Summary); f.Violation != nil {
			f.Violation.Detail = scrub(f.Violation.Detail)
		}
	}
}

// secretParts are the fields of a Secret that hold its values.
var secretParts = []string{"data", "stringData"}

// hideIn returns an object, or a part of one, without a Secret's values. It finds Secrets that other objects embed, too.
func (s secrets) hideIn(fields Fields, ofSecret bool) Fields {
	if fields == nil {
		return nil
	}
	whole, err := fields.decoded()
	if err != nil {
		return fields // the step cannot be played either
	}
	s.hideBelow(whole, ofSecret)
	return whole
}

func (s secrets) hideBelow(value any, ofSecret bool) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			s.hideBelow(item, ofSecret)
		}
	case map[string]any:
		ofSecret = ofSecret || value["kind"] == secretKind
		for key, part := range value {
			if key == "stringData" || ofSecret && (key == "data" || key == corev1.LastAppliedConfigAnnotation) {
				value[key] = s.hide(part)
			} else {
				s.hideBelow(part, ofSecret)
			}
		}
	}
}

// hide keeps the keys of a value, and its nulls.
func (s secrets) hide(value any) any {
	switch value := value.(type) {
	case nil:
		return nil
	case map[string]any:
		for key, part := range value {
			value[key] = s.hide(part)
		}
		return value
	case string:
		s.add(value)
	default:
		s.add(asJSON(value))
	}
	return redacted
}

var celText = regexp.MustCompile(`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'`)

// hideInCEL hides the texts of an expression over a Secret, if it reads the values.
func (s secrets) hideInCEL(source string) string {
	if !strings.Contains(strings.ReplaceAll(source, "metadata", ""), "data") {
		return source
	}
	return celText.ReplaceAllStringFunc(source, func(text string) string {
		s.add(text[1 : len(text)-1])
		return redacted
	})
}

// hideInStep returns a step to show. picksSecret says whether a selector, nil for the subject, picks a Secret.
func (s secrets) hideInStep(step Step, createsSecret bool, picksSecret func(*Selector) bool) Step {
	hideInPredicate := func(p *Predicate) {
		if picksSecret(p.Object) {
			p.Match, p.CEL = s.hideIn(p.Match, true), s.hideInCEL(p.CEL)
		}
	}
	switch {
	case step.Create != nil:
		step.Create = new(s.hideIn(*step.Create, createsSecret))
	case step.Apply != nil:
		step.Apply = &Apply{Objects: slices.Clone(step.Apply.Objects), File: step.Apply.File}
		for i, object := range step.Apply.Objects {
			step.Apply.Objects[i] = s.hideIn(object, false)
		}
	case step.Patch != nil:
		p, ofSecret := *step.Patch, picksSecret(step.Patch.Object)
		p.Merge, p.Strategic = s.hideIn(p.Merge, ofSecret), s.hideIn(p.Strategic, ofSecret)
		step.Patch = &p
	case step.Expect != nil:
		step.Expect = new(*step.Expect)
		hideInPredicate(&step.Expect.Predicate)
	case step.Never != nil:
		step.Never = new(*step.Never)
		hideInPredicate(step.Never)
	}
	return step
}

func namesSecret(selector *Selector) bool {
	return selector != nil && strings.TrimSuffix(selector.Kind, ".") == secretKind
}

// text returns a step as traces and reports show it, and learns the values that it hides.
func (s *Session) text(step Step) string {
	createsSecret := s.scenario.Target.Kind().String() == secretKind
	return s.secrets.hideInStep(step, createsSecret, func(selector *Selector) bool {
		if selector = s.selectorOrSubject(selector); selector == nil { // the subject is yet to come
			return s.scenario.subjectKind() == secretKind
		}
		bound, _ := s.view.world.Last(s.bound[selector.Bound])
		return namesSecret(selector) || isSecret(bound)
	}).line()
}

// hideInComparisons takes a Secret's values out of what was expected of it and seen.
func hideInComparisons(all []Comparison) {
	for i, c := range all {
		key, _, _ := strings.Cut(c.What, ".")
		switch {
		case c.What == "cel":
			all[i].Expected = secrets(nil).hideInCEL(c.Expected)
		case slices.Contains(secretParts, key) || strings.HasSuffix(c.What, corev1.LastAppliedConfigAnnotation):
			for _, side := range []*string{&all[i].Expected, &all[i].Seen} {
				if *side != absent {
					*side = redacted
				}
			}
		}
	}
}
