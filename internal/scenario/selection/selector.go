package selection

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/podsim/podsim/internal/scenario/suggest"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
)

// A Selector picks an object. Nil picks the default: the subject, or the only pod.
type Selector struct {
	// Kind may be qualified by its group, as in "Job.batch". For a pod it may be left out.
	Kind string `json:"kind,omitempty"`
	// Name is a name or a glob.
	Name string `json:"name,omitempty"`
	// Namespace defaults to the scenario's own.
	Namespace string            `json:"namespace,omitempty"`
	Labels    map[string]string `json:"labels,omitempty"`
	// Nth picks among all matching objects that have existed, by order of creation, from 1.
	Nth int `json:"nth,omitempty"`
	// Bound is a name that an earlier expectation bound with As. It stands alone.
	Bound string `json:"-"`
}

// String returns the selector's shortest spelling, and "" for nil.
func (s *Selector) String() string {
	if s == nil {
		return ""
	}
	if word, ok := Word(*s); ok {
		return word
	}
	return yamlfile.Encoder{}.Flow(s)
}

// Word returns a selector as one word, if it has such a spelling.
func Word(s Selector) (string, bool) {
	switch {
	case s.Bound != "":
		return s.Bound, true
	case !LooksLikeKind(s.Kind) || s.Namespace != "" || s.Labels != nil || s.Nth != 0 || strings.Contains(s.Kind+s.Name, "/"):
		return "", false
	case s.Name == "":
		return s.Kind, true
	}
	return s.Kind + "/" + s.Name, true
}

// Parse reads a word that is not a bound name. Where a pod is meant, its name alone will do.
func Parse(word string, picksPod bool) (Selector, error) {
	kind, name, hasName := strings.Cut(word, "/")
	switch {
	case kind == "" || hasName && (name == "" || strings.Contains(name, "/")):
		return Selector{}, fmt.Errorf("%s is not Kind/name; for another namespace, write {kind: ..., name: ..., namespace: ...}",
			suggest.Quote(word))
	case hasName || LooksLikeKind(word):
		return Selector{Kind: kind, Name: name}, nil
	case picksPod:
		return Selector{Kind: "Pod", Name: word}, nil
	}
	return Selector{Bound: word}, nil // validation then says that nothing binds it
}

// LooksLikeKind reports whether a word begins with a capital.
func LooksLikeKind(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return unicode.IsUpper(first)
}
