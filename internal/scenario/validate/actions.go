package validate

import (
	"maps"
	"slices"

	"github.com/podsim/podsim/internal/scenario/reads"
	"github.com/podsim/podsim/internal/scenario/suggest"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
	"github.com/podsim/podsim/properties"
)

// Actions checks the target's actions.
func (c *Checker) Actions() {
	for _, name := range slices.Sorted(maps.Keys(c.target.Actions)) {
		at, action := yamlfile.Path("actions").To(name), c.target.Actions[name]
		if (action.Run == nil) == (len(action.Steps) == 0) {
			c.Fail(at, "the action needs steps or, in Go, a Run function, and not both")
		}
		c.Params(at, action.Params)
		c.Steps(at, action.Steps)
		if action.When != "" {
			c.when(at, action)
		}
		if verbs.RunsItself(name, c.target.Actions) {
			c.Fail(at, "the action %s runs itself", suggest.Quote(name))
		} else if c.TooLong(action.Steps) {
			c.Fail(at, "with the actions that it runs, %s is over the limit of %d steps", suggest.Quote(name), MaxSteps)
		}
	}
}

func (c *Checker) when(at yamlfile.Path, action verbs.Action) {
	c.Conflict(action.BeforeSubject, at, "BeforeSubject", "when")
	if _, err := properties.Compile(action.When); err != nil {
		c.Fail(at.To("when"), "%v", err)
	} else if c.target.Sample != nil {
		c.reads(c.target.kind(), reads.OfCEL(at.To("when"), action.When))
	}
}

// Params checks the options of a target, or the parameters of an action.
func (c *Checker) Params(at yamlfile.Path, params []verbs.Param) {
	names := map[string]bool{}
	for i, param := range params {
		c.uniqueName(at.At(i), "option", param.Name, names)
		strict := param
		strict.Default = ""
		for _, text := range slices.Concat([]string{param.Default}, param.Examples) {
			if text != "" {
				verbs.CheckArg(c, at.At(i), strict, text)
			}
		}
	}
}
