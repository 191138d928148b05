package cause

import (
	"regexp"
	"slices"
	"strings"

	"github.com/podsim/podsim/properties"
)

// A Symptom is a violation without what differs from one run to the next.
type Symptom struct {
	Invariant string `json:"invariant"`
	// Words are the first of those in which it is described, less names, numbers and quotations.
	Words string `json:"symptom,omitempty"`
}

const mostWords = 12

var (
	quotation  = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	objectName = regexp.MustCompile(`\b([A-Z]\w*)/[a-z0-9][\w.-]*`)
	plainWord  = regexp.MustCompile(`^(\pL{2,}|(status|spec|data)(\.\pL+)+)$`)
)

// SymptomOf goes by a violation's first clause. Later ones hold what followed from it.
func SymptomOf(v *properties.Violation) Symptom {
	text, _, _ := strings.Cut(objectName.ReplaceAllString(quotation.ReplaceAllString(v.Detail, ""), "$1"), "; ")
	text, _, _ = strings.Cut(text, "\n")
	var words []string
	for word := range strings.FieldsSeq(text) {
		word = strings.Trim(word, ".,:()[]")
		isSubject := v.Subject != nil && word == v.Subject.Meta().Name
		if plainWord.MatchString(word) && !isSubject && len(words) < mostWords && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return Symptom{Invariant: v.Invariant, Words: strings.Join(words, " ")}
}
