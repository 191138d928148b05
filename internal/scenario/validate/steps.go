package validate

import (
	"strings"

	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
)

// Steps checks a list of steps, in which names that other lists bind mean nothing.
func (c *Checker) Steps(at yamlfile.Path, steps []verbs.Step) {
	c.bound = map[string]string{}
	for i, step := range steps {
		var names []string
		calls := verbs.Calls(step)
		for _, call := range calls {
			names = append(names, call.Verb().Name)
		}
		switch len(calls) {
		case 0:
			c.Fail(at.At(i), "the step has no verb")
		case 1:
			c.Values(at.At(i).To(names[0]), calls[0].Args())
			calls[0].Check(c, at.At(i).To(names[0]))
		default:
			c.Fail(at.At(i), "a step has one verb, not %s", strings.Join(names, " and "))
		}
	}
}

// TooLong reports whether steps, with those of the actions that they run, are over the limit.
func (c *Checker) TooLong(steps []verbs.Step) bool {
	var actions map[string]verbs.Action
	if c.target != nil {
		actions = c.target.Actions
	}
	count := 0
	for range verbs.WithActions(steps, actions) {
		if count++; count > MaxSteps {
			return true
		}
	}
	return false
}
