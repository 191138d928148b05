package model

import (
	"github.com/podsim/podsim/internal/scenario/podscripts"
	"github.com/podsim/podsim/internal/scenario/validate"
	"github.com/podsim/podsim/internal/scenario/verbs"
)

// Validate makes the checks that loading a file does. The error has a line for each mistake.
func (s *Scenario) Validate() error {
	c := NewChecker(s.Target)
	if prepared, err := Prepare(s.Target); err == nil { // the target's own mistakes are reported when it is run
		c.Names.Shapes = prepared.Shapes
	}
	CheckScenario(c, s)
	return c.Err("scenario", s.Name)
}

// CheckScenario has the checker of a scenario's target find the scenario's mistakes.
func CheckScenario(c *validate.Checker, s *Scenario) {
	if len(s.Steps) > validate.MaxSteps {
		c.Fail("steps", "%d steps are over the limit of %d", len(s.Steps), validate.MaxSteps)
		return
	}
	if c.TooLong(s.Steps) {
		c.Fail("steps", "with the actions that they run, the steps are over the limit of %d", validate.MaxSteps)
	}
	c.Need(len(s.Steps) > 0, "steps", `the scenario has no "steps"`)
	c.Values("", s)
	c.Cluster(s.Nodes, s.Without)
	switch {
	case s.Target != nil:
		verbs.CheckArgs(c, "options", "option", s.Options, s.Target.Options)
	case len(s.Options) > 0 && !c.TargetUnknown:
		c.Fail("options", `"options" are handed to the target, and the scenario has no "target"`)
	}
	c.Comparisons(s.Checks, s.ExpectFailure)
	podscripts.Check(c, "pods", s.Pods)
	c.Survey(s.Steps, NodeCount(s))
	c.Steps("steps", s.Steps)
}
