package validate

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/podsim/podsim/internal/scenario/suggest"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
)

// A Problem is one mistake in a scenario or a target.
type Problem struct {
	At    yamlfile.Path
	Cause string
	// Lacking says that something is missing, as it is when it could not be decoded.
	Lacking bool
}

// Problems collects mistakes. It is a [verbs.Problems].
type Problems struct{ Found []Problem }

// mostProblems is far more than will be listed, since some are dropped as following from others.
const mostProblems = 10 * yamlfile.MaxErrors

func (p *Problems) hasEnough() bool { return len(p.Found) > mostProblems }

// Fail records a mistake.
func (p *Problems) Fail(at yamlfile.Path, format string, args ...any) {
	if !p.hasEnough() {
		p.Found = append(p.Found, Problem{At: at, Cause: fmt.Sprintf(format, args...)})
	}
}

// Need records a problem at a missing field unless it is given.
func (p *Problems) Need(given bool, at yamlfile.Path, cause string) {
	if !given {
		p.Found = append(p.Found, Problem{At: at, Cause: cause, Lacking: true})
	}
}

// OneOf reports whether word is among the known ones, and records a problem if not.
func (p *Problems) OneOf(at yamlfile.Path, what, word string, known []string) bool {
	ok := slices.Contains(known, word)
	if !ok && !p.hasEnough() {
		p.Fail(at, "%s", suggest.Unknown(what, word, known))
	}
	return ok
}

// Conflict records a problem if two fields that exclude each other are both given.
func (p *Problems) Conflict(both bool, at yamlfile.Path, a, b string) {
	if both {
		p.Fail(at.To(b), "%q and %q contradict each other; give one of them", a, b)
	}
}

func (p *Problems) uniqueName(at yamlfile.Path, what, name string, taken map[string]bool) {
	p.Need(name != "", at.To("name"), "the "+what+` needs a "name"`)
	if name != "" && taken[name] {
		p.Fail(at.To("name"), "another %s is named %s too", what, suggest.Quote(name))
	}
	taken[name] = true
}

// Err has a line for each mistake in the scenario or target of some name. It is nil if there are none.
func (p *Problems) Err(what, name string) error {
	var errs []error
	for _, found := range p.Found {
		errs = append(errs, fmt.Errorf("%s %q: %s: %s", what, name, found.At, found.Cause))
	}
	return errors.Join(errs...)
}

// Values makes the checks that follow from types: closed sets hold, and no number is negative. It leaves steps out.
func (p *Problems) Values(at yamlfile.Path, value any) { p.values(at, reflect.ValueOf(value)) }

func (p *Problems) values(at yamlfile.Path, v reflect.Value) {
	if v.IsValid() && v.Type() == reflect.TypeFor[verbs.Step]() {
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		p.values(at, v.Elem())
	case reflect.Struct:
		for _, field := range yamlfile.FieldsOf(v.Type()) {
			if value := v.FieldByIndex(field.Index); !value.IsZero() {
				p.values(at.To(field.Name), value)
			}
		}
	case reflect.Slice:
		for i := range v.Len() {
			p.values(at.At(i), v.Index(i))
		}
	case reflect.Map:
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, key := range keys {
			p.values(at.To(key.String()), v.MapIndex(key))
		}
	case reflect.String:
		if set, ok := reflect.TypeAssert[yamlfile.ClosedSet](v); ok {
			p.OneOf(at, fmt.Sprintf("%q value", at.Key()), v.String(), set.Values())
		}
	case reflect.Int, reflect.Int32, reflect.Int64:
		if v.Int() < 0 {
			p.Fail(at, "%q cannot be negative, as %v is", at.Key(), v.Interface())
		}
	default:
	}
}
