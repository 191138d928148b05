package verbs

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/podsim/podsim/internal/scenario/suggest"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
)

// A Param is an option of a target or a parameter of an action.
type Param struct {
	Name string
	Type ParamType
	// Values, if set, are all that it may be. Exploration tries each.
	Values  []string
	Default string
	// Examples are what exploration tries besides the default, where Values is not set.
	Examples []string
}

// A ParamType says how a parameter's text must parse.
type ParamType int

// The types of parameter.
const (
	Text ParamType = iota
	Duration
	Integer
	Boolean
)

// CheckArgs checks the options of a target, or the arguments of an action.
func CheckArgs(c Problems, at yamlfile.Path, what string, args map[string]string, params []Param) {
	names := ParamNames(params)
	for _, name := range slices.Sorted(maps.Keys(args)) {
		if c.OneOf(at.To(name), what, name, names) {
			CheckArg(c, at.To(name), params[slices.Index(names, name)], args[name])
		}
	}
}

// ParamNames returns the names of some parameters.
func ParamNames(params []Param) []string {
	var names []string
	for _, param := range params {
		names = append(names, param.Name)
	}
	return names
}

// CheckArg checks one value of a parameter.
func CheckArg(c Problems, at yamlfile.Path, param Param, text string) {
	if len(param.Values) > 0 {
		c.OneOf(at, fmt.Sprintf("%q value", param.Name), text, param.Values)
		return
	}
	var err error
	var wanted string
	switch param.Type {
	case Duration:
		_, err = time.ParseDuration(text)
		wanted = "a duration with a unit, such as 30s"
	case Integer:
		_, err = strconv.ParseInt(text, 10, 64)
		wanted = "a whole number"
	case Boolean:
		_, err = strconv.ParseBool(text)
		wanted = "true or false"
	case Text:
	}
	if err != nil && text != param.Default {
		c.Fail(at, "%q takes %s, not %s", param.Name, wanted, suggest.Quote(text))
	}
}

// WithDefaults returns the given values over the parameters' defaults.
func WithDefaults(params []Param, given map[string]string) map[string]string {
	values := map[string]string{}
	for _, param := range params {
		value, ok := given[param.Name]
		if !ok {
			value = param.Default
		}
		if value != "" {
			values[param.Name] = value
		}
	}
	return values
}

// DrawArgs gives each parameter another value than its default one time in rarity.
func DrawArgs(d Dice, what string, params []Param, rarity int) map[string]string {
	args := map[string]string{}
	for _, param := range params {
		choices, label := choicesOf(param), what+" "+param.Name
		value := choices[0]
		if len(choices) > 1 && OneIn(d, rarity, label) {
			value = Choose(d, label+" value", choices[1:]...)
		}
		if value != param.Default {
			args[param.Name] = value
		}
	}
	if len(args) == 0 {
		return nil
	}
	return args
}

// choicesOf returns a parameter's default, then its other values.
func choicesOf(param Param) []string {
	choices := []string{param.Default}
	for _, value := range slices.Concat(param.Values, param.Examples) {
		if !slices.Contains(choices, value) {
			choices = append(choices, value)
		}
	}
	return choices
}
