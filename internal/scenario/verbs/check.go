package verbs

import (
	"fmt"
	"path"
	"strings"

	"github.com/podsim/podsim/internal/scenario/suggest"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
)

// Problems takes the mistakes that a check finds.
type Problems interface {
	// Fail records a mistake.
	Fail(at yamlfile.Path, format string, args ...any)
	// Need records that a field is missing, unless it is given.
	Need(given bool, at yamlfile.Path, cause string)
	// OneOf reports whether word is among the known ones, and records a mistake if not.
	OneOf(at yamlfile.Path, what, word string, known []string) bool
	// Conflict records a mistake if two fields that exclude each other are both given.
	Conflict(both bool, at yamlfile.Path, a, b string)
}

// A Checker knows what a step can name at its place in a scenario.
type Checker interface {
	Problems
	// Object checks the "object" of the step at a path. Nil is the subject.
	Object(at yamlfile.Path, s *Selector) (kind string)
	// Pod checks a selector that must pick a pod, or be nil.
	Pod(at yamlfile.Path, s *Selector)
	// Node checks a node's name.
	Node(at yamlfile.Path, name string)
	// Resource checks the "resource" of what is at a path. It may be empty.
	Resource(at yamlfile.Path, resource string)
	// Predicate checks a predicate against the schema of its object, and returns that object's kind.
	Predicate(at yamlfile.Path, p *Predicate) (kind string)
	// Field checks the keys and indexes of a path against the schema of a kind, which a selector may give a group.
	Field(at yamlfile.Path, kind string, s *Selector, parts []string)
	// Bind lets later steps use a name for an object of a kind.
	Bind(at yamlfile.Path, name, kind string)
	// Target returns the target of the step at a path. If there is none, it records that one is needed and returns nil.
	Target(at yamlfile.Path) *Target
}

// A Target is what steps know of the target.
type Target struct {
	Sample  Fields
	Actions map[string]Action
}

const maxExitCode = 255

// CheckExitCode refuses a code that no process can have.
func CheckExitCode(c Problems, at yamlfile.Path, code int32) {
	if code > maxExitCode {
		c.Fail(at, "an exit code is at most %d, not %d", maxExitCode, code)
	}
}

// CheckGlob refuses a pattern that [path.Match] cannot read.
func CheckGlob(c Problems, at yamlfile.Path, pattern string) {
	if _, err := path.Match(pattern, ""); err != nil {
		c.Fail(at, "%s is not a valid glob", suggest.Quote(pattern))
	}
}

func needAction[A interface {
	~string
	yamlfile.ClosedSet
}](c Problems, at yamlfile.Path, action A) {
	if action == "" {
		c.Need(false, at.To("action"), fmt.Sprintf(`%q needs an "action": %s`, at.Key(), strings.Join(action.Values(), ", ")))
	}
}
