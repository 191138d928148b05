package fieldpath

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Path leads from an object to a value, or to several if it passes through every item of a list.
type Path []Step

// A Step is one part of a path.
type Step struct {
	// Name is a key. In a list it is an index or, with Bracketed, an item's name or type.
	Name      string
	Bracketed bool
	// Each stands for every item of a list.
	Each bool
}

// Of returns the path through the given keys.
func Of(keys ...string) Path {
	var p Path
	for _, key := range keys {
		p = append(p, Step{Name: key})
	}
	return p
}

// Key returns the path to a key of the value at p.
func (p Path) Key(name string) Path { return append(slices.Clip(p), Step{Name: name}) }

// Each returns the path to every item of the list at p.
func (p Path) Each() Path { return append(slices.Clip(p), Step{Each: true}) }

// Index returns the place in a list that the step gives, if it is a number.
func (s Step) Index() (int, bool) {
	index, err := strconv.Atoi(s.Name)
	return index, err == nil && index >= 0
}

var (
	plainKey = regexp.MustCompile(`^[\w/-]+$`)
	nextStep = regexp.MustCompile(`^(?:\.([\pL\pN_/:@$-]+)|\["([^"]+)"\]|\['([^']+)'\]|\[([\pL\pN_][\pL\pN_./:-]*)\])`)
)

// Parse reads a path such as status.conditions[0].reason, status.conditions[Ready].reason
// or metadata.labels["example.com/tier"]. It may begin with "." or "object.".
func Parse(text string) (Path, error) {
	rest := "." + strings.TrimPrefix(strings.TrimPrefix(text, "object."), ".")
	if rest == "." {
		return nil, errors.New("the path is empty")
	}
	var p Path
	for rest != "" {
		parts := nextStep.FindStringSubmatch(rest)
		if parts == nil {
			return nil, fmt.Errorf(`%.80q is not a path; write it as status.url, status.items[0].name or metadata.labels["a.b/c"]`, text)
		}
		p = append(p, Step{Name: strings.Join(parts[1:], ""), Bracketed: parts[1] == ""})
		rest = rest[len(parts[0]):]
	}
	return p, nil
}

func (p Path) String() string {
	var text strings.Builder
	for _, step := range p {
		switch {
		case step.Each:
			text.WriteString("[*]")
		case !plainKey.MatchString(step.Name):
			fmt.Fprintf(&text, "[%.80q]", step.Name)
		case step.Bracketed:
			text.WriteString("[" + step.Name + "]")
		default:
			text.WriteString("." + step.Name)
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

// Values returns what the path leads to in decoded JSON.
func (p Path) Values(root any) []any {
	if root == nil {
		return nil
	}
	if len(p) == 0 {
		return []any{root}
	}
	var found []any
	switch root := root.(type) {
	case map[string]any:
		if !p[0].Each {
			found = p[1:].Values(root[p[0].Name])
		}
	case []any:
		for i, item := range root {
			if p[0].picks(i, item) {
				found = append(found, p[1:].Values(item)...)
			}
		}
	}
	return found
}

func (s Step) picks(place int, item any) bool {
	if index, isIndex := s.Index(); isIndex || s.Each {
		return s.Each || index == place
	}
	fields, _ := item.(map[string]any)
	return s.Bracketed && (fields["name"] == s.Name || fields["type"] == s.Name)
}
