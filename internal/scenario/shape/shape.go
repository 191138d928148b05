package shape

import (
	"fmt"
	"maps"
	"slices"

	"github.com/podsim/podsim/internal/fieldpath"
	"github.com/podsim/podsim/internal/scenario/suggest"
)

// A Type is a type of JSON value, worded for a message.
type Type string

// The types.
const (
	Mapping Type = "a mapping"
	List    Type = "a list"
	Text    Type = "text"
	Number  Type = "a number"
	Boolean Type = "true or false"
)

// TypeOf returns the type of a value of decoded JSON, and "" for null.
func TypeOf(value any) Type {
	switch value.(type) {
	case map[string]any:
		return Mapping
	case []any:
		return List
	case string:
		return Text
	case int64, float64:
		return Number
	case bool:
		return Boolean
	}
	return ""
}

// A Shape is what a value can be. Nil is anything at all.
type Shape struct {
	Type Type

	values []string // if set, all that a text can be
	fields map[string]*Shape
	// keyed says that the keys of a mapping are data, as those of labels are. element is then what they hold.
	keyed   bool
	element *Shape // of a list or a keyed mapping
	// open says that a mapping keeps fields that its schema does not declare.
	open bool
}

// Values returns all that a text can be, or nil if it can be anything.
func (s *Shape) Values() []string {
	if s == nil {
		return nil
	}
	return s.values
}

// A Place is where a path leads.
type Place struct {
	*Shape
	// Declared is how many steps of the path the schema vouches for. Any name may come after those.
	Declared int
}

func (s *Shape) follow(kind string, path fieldpath.Path) (Place, error) {
	for i, step := range path {
		if s == nil {
			return Place{Declared: i}, nil
		}
		field, declared := s.fields[step.Name]
		_, isIndex := step.Index()
		switch {
		case s.Type == List && (step.Each || isIndex || step.Bracketed && s.element.hasNamedItems()):
			s = s.element
		case s.Type == List:
			return Place{}, fmt.Errorf("%s of a %s is a list; pick an item, as in %[1]s[0]", path[:i], kind)
		case s.Type != Mapping:
			return Place{}, fmt.Errorf("%s of a %s is %s, and has no parts", path[:i], kind, s.Type)
		case step.Each: // its keys, or the value of a key that is computed
			return Place{Declared: len(path)}, nil
		case declared:
			s = field
		case s.keyed:
			s = s.element
		case s.open:
			return Place{Declared: i}, nil
		default:
			return Place{}, fmt.Errorf("a %s has no field %s%s", kind, path[:i+1], s.suggest(step.Name))
		}
	}
	return Place{s, len(path)}, nil
}

func (s *Shape) hasNamedItems() bool {
	return s == nil || s.open || s.fields["name"] != nil || s.fields["type"] != nil
}

func (s *Shape) suggest(name string) string {
	if len(s.fields) == 0 {
		return ""
	}
	return suggest.Hint(name, slices.Sorted(maps.Keys(s.fields)))
}
