package model

import (
	"github.com/podsim/podsim/internal/scenario/manifest"
	"github.com/podsim/podsim/internal/scenario/podscripts"
	"github.com/podsim/podsim/internal/scenario/validate"
	"github.com/podsim/podsim/internal/scenario/verbs"
)

// Validate makes the checks that loading a Target file does, but reads no file.
// The error has a line for each mistake.
func (t *Target) Validate() error {
	c := NewChecker(t)
	CheckTarget(c, t)
	return c.Err("target", t.Name)
}

// NewChecker returns a checker against a target, which may be nil.
func NewChecker(t *Target) *validate.Checker {
	if t == nil {
		return validate.New(nil)
	}
	return validate.New(&validate.Target{Target: verbs.Target{Sample: t.Sample, Actions: t.Actions}, Rules: t.Rules, Options: t.Options})
}

// CheckTarget has the target's own checker find its mistakes.
func CheckTarget(c *validate.Checker, t *Target) {
	c.Cluster(t.Nodes, t.Without)
	if t.Kubernetes != "" {
		c.Values("kubernetes", t.Kubernetes)
	}
	c.Values("nodes", t.Nodes)
	c.Values("settle", t.Settle)
	c.Values("pods", t.Pods)
	podscripts.Check(c, "pods", t.Pods)
	c.Controller(&t.Controller)
	c.Handlers(t.Handlers)
	c.Params("options", t.Options)
	c.Rules()
	if lacking := manifest.Lacks(t.Sample); t.Sample != nil && lacking != "" {
		c.Fail("sample", "the sample has no %s", lacking)
	}
	c.Actions()
	c.Exploration(t.Exploration)
}
