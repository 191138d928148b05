package scenarios

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/podsim/podsim/scenarios/internal/spell"
	"github.com/podsim/podsim/scenarios/internal/yamlfile"
	"github.com/podsim/podsim/sim"
)

func (c *checker) steps(at yamlfile.Path, steps []Step) {
	c.bound = map[string]string{}
	for i := range steps {
		switch verbs := steps[i].verbs(); len(verbs) {
		case 0:
			c.fail(at.At(i), "the step has no verb")
		case 1:
			c.objectStep(at.At(i).To(verbs[0]), &steps[i])
			c.podStep(at.At(i).To(verbs[0]), &steps[i])
			c.controllerStep(at.At(i).To(verbs[0]), &steps[i])
		default:
			c.fail(at.At(i), "a step has one verb, not %s", strings.Join(verbs, " and "))
		}
	}
}

func (c *checker) objectStep(at yamlfile.Path, s *Step) {
	switch {
	case s.Create != nil:
		if c.needsTarget(at) && c.target.Sample == nil {
			c.fail(at, `"create" starts from the target's "sample", and it has none; use "apply"`)
		}
	case s.Apply != nil:
		c.need(len(s.Apply.Objects) > 0, at.To("file"), `"apply" needs a whole object, or a "file" that has one`)
		for _, object := range s.Apply.Objects {
			if lacking := object.lacks(); lacking != "" {
				c.fail(at, "the object has no %s", lacking)
			}
		}
	case s.Patch != nil:
		c.object(at, s.Patch.Object)
		c.need(s.Patch.Merge != nil || s.Patch.Strategic != nil, at.To("merge"), `"patch" needs a "merge" or a "strategic"`)
		c.conflict(s.Patch.Merge != nil && s.Patch.Strategic != nil, at, "merge", "strategic")
	case s.Delete != nil:
		c.object(at, s.Delete.Object)
		c.conflict(s.Delete.Force && s.Delete.Grace != nil && *s.Delete.Grace > 0, at, "force", "grace")
	case s.Do != nil:
		c.do(at, s.Do)
	case s.Expect != nil:
		c.expect(at, s.Expect)
	case s.Never != nil:
		c.predicate(at, s.Never)
	}
}

// needsTarget reports whether there is a target to check a step against.
func (c *checker) needsTarget(at yamlfile.Path) bool {
	if c.target == nil && !c.targetUnknown {
		c.fail(at, `%q needs a "target", and the scenario has none`, at.Key())
	}
	return c.target != nil
}

func (c *checker) do(at yamlfile.Path, do *Do) {
	if do.Object != nil {
		c.object(at, do.Object)
	}
	c.need(do.Action != "", at.To("action"), `"do" needs an "action"`)
	if do.Action != "" && c.needsTarget(at) &&
		c.oneOf(at.To("action"), "action", do.Action, slices.Sorted(maps.Keys(c.target.Actions))) {
		c.args(at, "parameter", do.Args, c.target.Actions[do.Action].Params)
	}
}

func (c *checker) podStep(at yamlfile.Path, s *Step) {
	switch {
	case s.Exit != nil:
		c.pod(at.To("pod"), s.Exit.Pod)
		c.exitCode(at.To("code"), s.Exit.Code)
	case s.Kill != nil:
		c.pod(at.To("pod"), s.Kill.Pod)
	case s.OOMKill != nil:
		c.pod(at.To("pod"), s.OOMKill.Pod)
	case s.LoseContainer != nil:
		c.pod(at.To("pod"), s.LoseContainer.Pod)
	case s.Probe != nil:
		c.pod(at.To("pod"), s.Probe.Pod)
		c.need(s.Probe.Readiness != nil || s.Probe.Liveness != nil || s.Probe.Startup != nil,
			at.To("readiness"), `"probe" needs "readiness", "liveness" or "startup"`)
	case s.Evict != nil:
		c.pod(at.To("pod"), s.Evict.Pod)
		c.need(s.Evict.Outcome == "" || s.Evict.By == ByKubelet, at.To("outcome"), `"outcome" needs "by: kubelet"`)
	case s.Node != nil:
		c.node(at, s.Node)
	}
}

func (c *checker) node(at yamlfile.Path, node *Node) {
	c.needAction(at, string(node.Action), node.Action)
	c.conflict(node.Name != "" && node.Of != nil, at, "name", "of")
	c.pod(at.To("of"), node.Of)
	if node.Name != "" && c.nodes != nil && !slices.Contains(c.nodes, node.Name) {
		c.fail(at.To("name"), `unknown node %s; "nodes" makes %s`, spell.Quote(node.Name), listNodes(c.nodes))
	}
}

func listNodes(names []string) string {
	if len(names) > 3 {
		return names[0] + " to " + names[len(names)-1]
	}
	return strings.Join(names, ", ")
}

func (c *checker) needAction(at yamlfile.Path, action string, set yamlfile.ClosedSet) {
	if action == "" {
		c.need(false, at.To("action"), fmt.Sprintf(`%q needs an "action": %s`, at.Key(), strings.Join(set.Values(), ", ")))
	}
}

func (c *checker) controllerStep(at yamlfile.Path, s *Step) {
	var after *sim.Request
	switch {
	case s.API != nil:
		after = s.API.After
		c.resource(at, s.API.Resource)
		reads := s.API.Verb == sim.Get || s.API.Verb == sim.List || s.API.Verb == sim.Watch
		c.conflict(reads && s.API.Fault == sim.Conflict, at, "verb: "+string(s.API.Verb), "fault: conflict")
	case s.Watch != nil:
		after = s.Watch.After
		c.resource(at, s.Watch.Resource)
		lags, holds, releases := s.Watch.Lag != 0, s.Watch.Hold, s.Watch.Release != ""
		c.need(lags || holds || releases, at.To("lag"), `"watch" needs "lag", "hold" or "release"`)
		c.conflict(lags && holds, at, "lag", "hold")
		c.conflict(lags && releases, at, "lag", "release")
		c.conflict(holds && releases, at, "hold", "release")
	case s.Controller != nil:
		after = s.Controller.After
		c.needAction(at, string(s.Controller.Action), s.Controller.Action)
	default:
		return
	}
	c.needsTarget(at)
	if after != nil {
		c.resource(at.To("after"), after.Resource)
	}
}

var resourceName = regexp.MustCompile(`^([a-z][a-z0-9-]*)(?:\.[a-z0-9.-]+)?(?:/[a-z]+)?$`)

func (c *checker) resource(at yamlfile.Path, resource string) {
	if parts := resourceName.FindStringSubmatch(resource); parts != nil {
		c.apiName(at.To("resource"), "resource", parts[1], c.names.resources)
	} else if resource != "" {
		c.fail(at.To("resource"), `%s is not a resource; write its plural in lower case, as in "pods" or "pods/status"`, spell.Quote(resource))
	}
}
