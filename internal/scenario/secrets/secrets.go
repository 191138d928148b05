package secrets

import (
	"cmp"
	"encoding/base64"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/expression"
	"github.com/podsim/podsim/internal/scenario/manifest"
	"github.com/podsim/podsim/internal/scenario/match"
	"github.com/podsim/podsim/sim/trace"
)

// Kind is the kind of a Secret.
const Kind = "Secret"

const (
	redacted = "(secret)"
	// shortestSecret keeps values such as "1" and "true" from being struck out of every message.
	shortestSecret = 6
)

// Values are the values of a run's Secrets. Steps and comparisons are stripped of them by their
// place. In text that others wrote, such as logs and the API server's errors, they are searched for.
// A nil Values hides by place, and learns nothing.
type Values map[string]bool

func (s Values) add(value string) {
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

// IsSecret reports whether an object, which may be nil, is a Secret.
func IsSecret(o *trace.Object) bool { return o != nil && o.GroupKind().String() == Kind }

// Observe learns the values of a Secret, or takes those that it knows out of a panic's or an exit's words.
func (s Values) Observe(entry *trace.Entry) {
	if IsSecret(entry.Object) {
		for _, value := range trace.As[corev1.Secret](entry.Object).Data {
			s.add(string(value))
		}
	}
	if d := entry.Defect; d != nil {
		scrub := s.Scrubber()
		entry.Defect = &trace.Defect{Kind: d.Kind, Summary: scrub(d.Summary), Evidence: scrub(d.Evidence)}
	}
}

// Scrubber returns what takes the values out of a text.
func (s Values) Scrubber() func(string) string {
	var pairs []string
	for _, value := range slices.SortedFunc(maps.Keys(s), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }) {
		pairs = append(pairs, value, redacted)
	}
	return strings.NewReplacer(pairs...).Replace
}

// secretParts are the fields of a Secret that hold its values.
var secretParts = []string{"data", "stringData"}

// HideIn returns an object, or a part of one, without a Secret's values. It finds Secrets that other objects embed, too.
func (s Values) HideIn(fields manifest.Fields, ofSecret bool) manifest.Fields {
	if fields == nil {
		return nil
	}
	whole, err := manifest.Decoded(fields)
	if err != nil {
		return fields // the step cannot be played either
	}
	s.hideBelow(whole, ofSecret)
	return whole
}

func (s Values) hideBelow(value any, ofSecret bool) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			s.hideBelow(item, ofSecret)
		}
	case map[string]any:
		ofSecret = ofSecret || value["kind"] == Kind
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
func (s Values) hide(value any) any {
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
		s.add(manifest.JSON(value))
	}
	return redacted
}

var celText = regexp.MustCompile(`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'`)

// HideInCEL hides the texts of an expression over a Secret, if it reads the values.
func (s Values) HideInCEL(source string) string {
	if !namesData(source) {
		return source
	}
	return celText.ReplaceAllStringFunc(source, func(text string) string {
		s.add(text[1 : len(text)-1])
		return redacted
	})
}

func namesData(source string) bool {
	return strings.Contains(strings.ReplaceAll(source, "metadata", ""), "data")
}

// HideOwnedInCEL hides the texts of an expression, but for the kind, if it may read the values of a Secret among owned objects.
func HideOwnedInCEL(source string) string {
	if !namesData(source) {
		return source
	}
	reading := expression.ReadingOf(source)
	ofAnyKind := func(r expression.Read) bool {
		return r.Root == expression.Owned && r.Kind == "" && len(r.Path) > 0 && r.Path[0].Name == "data"
	}
	if !reading.Owned || !strings.Contains(source, Kind) && !slices.ContainsFunc(reading.Reads, ofAnyKind) {
		return source
	}
	return celText.ReplaceAllStringFunc(source, func(text string) string {
		if text[1:len(text)-1] == Kind {
			return text
		}
		return redacted
	})
}

// HideInComparisons takes a Secret's values out of what was expected of it and seen.
func HideInComparisons(all []match.Comparison) {
	for i, c := range all {
		key, _, _ := strings.Cut(c.What, ".")
		switch {
		case c.What == "cel":
			all[i].Expected = Values(nil).HideInCEL(c.Expected)
		case slices.Contains(secretParts, key) || strings.HasSuffix(c.What, corev1.LastAppliedConfigAnnotation):
			for _, side := range []*string{&all[i].Expected, &all[i].Seen} {
				if *side != match.Absent {
					*side = redacted
				}
			}
		}
	}
}
