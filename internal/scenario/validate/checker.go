package validate

import (
	"cmp"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/manifest"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
	"github.com/podsim/podsim/properties"
)

// Limits on one scenario.
const (
	MaxSteps = 10_000
	MaxNodes = 1_000
	// maxReads bounds one predicate, which is evaluated on every version of its object.
	maxReads = 10_000
)

// A Target is what the checks need to know of a target.
type Target struct {
	verbs.Target
	Rules   properties.Rules
	Options []verbs.Param
}

// kind is empty for a nil target.
func (t *Target) kind() schema.GroupKind {
	if t == nil {
		return schema.GroupKind{}
	}
	return manifest.KindOf(t.Sample)
}

// A Checker finds the mistakes in one scenario or one target. It is a [verbs.Checker].
type Checker struct {
	Problems
	// TargetUnknown says that the target could not be loaded, so nothing is checked against it.
	TargetUnknown bool
	Names         Names
	// Respelt is set for a file; see [yamlfile.Decoder.Respelt].
	Respelt func(yamlfile.Path) bool

	target  *Target
	nodes   []string          // nil if any name may do
	subject string            // its kind
	bound   map[string]string // name to kind
}

// New returns a checker against a target, which may be nil. Until [Checker.Survey], the subject is the target's.
func New(target *Target) *Checker {
	c := &Checker{target: target}
	c.subject = c.targetKind()
	return c
}

// unknownKind stands for a kind that cannot be told, and about which nothing more is reported.
const unknownKind = "?"

func (c *Checker) targetKind() string { return cmp.Or(c.target.kind().Kind, unknownKind) }

// Target returns the target of the step at a path. If there is none, it records that one is needed and returns nil.
func (c *Checker) Target(at yamlfile.Path) *verbs.Target {
	if c.target != nil {
		return &c.target.Target
	}
	if !c.TargetUnknown {
		c.Fail(at, `%q needs a "target", and the scenario has none`, at.Key())
	}
	return nil
}

// Survey learns a scenario's subject, its nodes, and the kinds that it applies.
func (c *Checker) Survey(steps []verbs.Step, nodes int) {
	c.subject = verbs.SubjectKind(steps, c.targetKind())
	for n := range min(nodes, MaxNodes) {
		c.nodes = append(c.nodes, runspec.NodeName(n+1))
	}
	for object := range verbs.Applied(steps) {
		c.Names.learn(object)
		if manifest.Text(object, "kind") == "Node" {
			c.nodes = append(c.nodes, manifest.Text(object, "metadata", "name"))
		}
	}
	if c.TargetUnknown {
		c.nodes = nil
	}
}
