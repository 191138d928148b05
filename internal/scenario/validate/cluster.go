package validate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/podsim/podsim/internal/cluster/standin"
	"github.com/podsim/podsim/internal/scenario/suggest"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
)

// Cluster checks the "nodes" and the "without" of a scenario or a target.
func (c *Checker) Cluster(nodes int, without []string) {
	if nodes > MaxNodes {
		c.Fail("nodes", "%d nodes are over the limit of %d", nodes, MaxNodes)
	}
	for i, name := range without {
		c.OneOf(yamlfile.Path("without").At(i), "stand-in", name, standin.Names())
	}
}

// Node checks a node's name.
func (c *Checker) Node(at yamlfile.Path, name string) {
	if c.nodes == nil || slices.Contains(c.nodes, name) {
		return
	}
	const mostListed = 3
	known := strings.Join(c.nodes, ", ")
	if len(c.nodes) > mostListed {
		known = c.nodes[0] + " to " + c.nodes[len(c.nodes)-1]
	}
	c.Fail(at, `unknown node %s; "nodes" makes %s`, suggest.Quote(name), known)
}

var resourceName = regexp.MustCompile(`^([a-z][a-z0-9-]*)(?:\.[a-z0-9.-]+)?(?:/[a-z]+)?$`)

// Resource checks the "resource" of what is at a path. It may be empty.
func (c *Checker) Resource(at yamlfile.Path, resource string) {
	if parts := resourceName.FindStringSubmatch(resource); parts != nil {
		c.knownName(at.To("resource"), "resource", parts[1], c.Names.resources)
	} else if resource != "" {
		c.Fail(at.To("resource"), `%s is not a resource; write its plural in lower case, as in "pods" or "pods/status"`,
			suggest.Quote(resource))
	}
}

// knownName checks a kind or a resource, if it is known which there are.
func (c *Checker) knownName(at yamlfile.Path, what, name string, known []string) bool {
	return known == nil || c.OneOf(at, what, name, known)
}
