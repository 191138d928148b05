package scenarios

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios/internal/spell"
	"github.com/podsim/podsim/scenarios/internal/yamlfile"
	"github.com/podsim/podsim/sim"
)

// Validate makes the checks that loading a Target file does, but reads no file.
// The error has a line for each mistake.
func (t *Target) Validate() error {
	c := checker{target: t}
	c.wholeTarget()
	return c.err("target", t.Name)
}

func (c *checker) wholeTarget() {
	t := c.target
	c.subject = c.targetKind()
	c.nodeCount(t.Nodes)
	c.standIns(t.Without)
	c.values("nodes", reflect.ValueOf(t.Nodes))
	c.values("settle", reflect.ValueOf(t.Settle))
	c.values("pods", reflect.ValueOf(t.Pods))
	c.scripts("pods", t.Pods)
	c.program(&t.Controller)
	c.params("options", t.Options)
	c.rules(&t.Rules)
	if lacking := t.Sample.lacks(); t.Sample != nil && lacking != "" {
		c.fail("sample", "the sample has no %s", lacking)
	}
	for _, name := range slices.Sorted(maps.Keys(t.Actions)) {
		c.action(yamlfile.Path("actions").To(name), t.Actions[name])
	}
	c.values("exploration", reflect.ValueOf(t.Exploration))
	c.steps("exploration.steps", t.Exploration.Steps)
	for i, code := range t.Exploration.ExitCodes {
		c.exitCode(yamlfile.Path("exploration.exitCodes").At(i), code)
	}
	for i, fault := range t.Exploration.Avoid {
		c.avoided(yamlfile.Path("exploration.avoid").At(i), fault)
	}
}

// generatedFaults has the verbs that exploration draws, with their varieties. Those of "do" are the target's actions.
var generatedFaults = map[string][]string{
	"api": sim.Error.Values(), "controller": {"crash", "restart", "stop"}, "create": nil, "delete": {"force", "owned", "subject"},
	"do": nil, "evict": ByAPI.Values(), "exit": nil, "kill": {"sandbox"}, "loseContainer": nil,
	"node": {"cordon", "delete", "down", "reboot", "stopRuntime"}, "oomKill": nil, "patch": nil,
	"pods": {"hook", "onTerm", "pull", "reject", "runs"}, "probe": nil, "steps": nil, "watch": {"hold", "lag"},
}

func (c *checker) avoided(at yamlfile.Path, fault string) {
	verb, variety, hasVariety := strings.Cut(fault, "/")
	if !c.oneOf(at, "fault", verb, slices.Sorted(maps.Keys(generatedFaults))) || !hasVariety {
		return
	}
	varieties := generatedFaults[verb]
	if verb == "do" {
		varieties = slices.Sorted(maps.Keys(c.target.Actions))
	}
	c.oneOf(at, spell.Quote(verb)+" fault", variety, varieties)
}

func (c *checker) action(at yamlfile.Path, action Action) {
	if (action.Run == nil) == (len(action.Steps) == 0) {
		c.fail(at, "the action needs steps or, in Go, a Run function, and not both")
	}
	c.params(at, action.Params)
	c.values(at, reflect.ValueOf(action.Steps))
	c.steps(at, action.Steps)
	if c.reaches(action, at.Key(), map[string]bool{}) {
		c.fail(at, "the action %s runs itself", spell.Quote(at.Key()))
	} else if c.length(action.Steps) > MaxSteps {
		c.fail(at, "with the actions that it runs, %s is over the limit of %d steps", spell.Quote(at.Key()), MaxSteps)
	}
}

// length counts steps, with those of the actions that they run. It stops just past the limit.
func (c *checker) length(steps []Step) int {
	count := 0
	for queue := [][]Step{steps}; len(queue) > 0 && count <= MaxSteps; queue = queue[1:] {
		count += len(queue[0])
		for _, step := range queue[0] {
			if step.Do != nil && c.target != nil {
				queue = append(queue, c.target.Actions[step.Do.Action].Steps)
			}
		}
	}
	return count
}

// reaches reports whether an action runs the named one, directly or not.
func (c *checker) reaches(action Action, name string, seen map[string]bool) bool {
	return slices.ContainsFunc(action.Steps, func(step Step) bool {
		if step.Do == nil || seen[step.Do.Action] {
			return false
		}
		seen[step.Do.Action] = true
		return step.Do.Action == name || c.reaches(c.target.Actions[step.Do.Action], name, seen)
	})
}

func (c *checker) params(at yamlfile.Path, params []Param) {
	names := map[string]bool{}
	for i, param := range params {
		c.uniqueName(at.At(i), "option", param.Name, names)
		strict := param
		strict.Default = ""
		for _, text := range slices.Concat([]string{param.Default}, param.Examples) {
			if text != "" {
				c.arg(at.At(i), strict, text)
			}
		}
	}
}

func (c *checker) uniqueName(at yamlfile.Path, what, name string, taken map[string]bool) {
	c.need(name != "", at.To("name"), "the "+what+` needs a "name"`)
	if name != "" && taken[name] {
		c.fail(at.To("name"), "another %s is named %s too", what, spell.Quote(name))
	}
	taken[name] = true
}

var placeholder = regexp.MustCompile(`\$\{(port|option)\.([^}]+)\}`)

// placeholders returns the names in the ${port.NAME} or ${option.NAME} of some processes, sorted.
func placeholders(kind string, processes ...sim.Process) []string {
	var names []string
	for _, process := range processes {
		for _, text := range slices.AppendSeq(slices.Clone(process.Exec), maps.Values(process.Env)) {
			for _, found := range placeholder.FindAllStringSubmatch(text, -1) {
				if found[1] == kind {
					names = append(names, found[2])
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (c *checker) program(controller *sim.Controller) {
	inGo := controller.Manager != nil || controller.Run != nil
	if controller.Manager != nil && controller.Run != nil || inGo && len(controller.Processes) > 0 {
		c.fail("controller", "give one of Manager, Run and Processes")
	}
	ports := placeholders("port", controller.Processes...)
	names := map[string]bool{}
	for i, process := range controller.Processes {
		at := yamlfile.Path("processes").At(i)
		c.uniqueName(at, "process", process.Name, names)
		c.need(len(process.Exec) > 0, at.To("exec"), `the process needs an "exec"`)
		for _, option := range placeholders("option", process) {
			c.oneOf(at, "option", option, paramNames(c.target.Options))
		}
		if process.Ready != nil {
			c.oneOf(at.To("ready.tcp"), "port", process.Ready.TCP, ports)
		}
	}
	for _, service := range slices.Sorted(maps.Keys(controller.Webhooks)) {
		c.oneOf(yamlfile.Path("webhooks").To(service), "port", controller.Webhooks[service], ports)
	}
	if namespace, name, _ := strings.Cut(controller.ServiceAccount, "/"); controller.ServiceAccount != "" && (namespace == "" || name == "") {
		c.fail("serviceAccount", `"serviceAccount" takes namespace/name, not %s`, spell.Quote(controller.ServiceAccount))
	}
}

func (c *checker) rules(rules *properties.Rules) {
	judges := len(rules.Phases())+len(rules.Sticky)+len(rules.Invariants) > 0
	if judges && c.target.Sample == nil {
		c.fail("sample", `the target needs a "sample", to say which kind its rules judge`)
	}
	if rules.Transitions != nil {
		known := (&properties.Rules{Transitions: rules.Transitions}).Phases()
		for i, phase := range rules.Terminal {
			c.oneOf(yamlfile.Path("terminal").At(i), "phase", phase, known)
		}
		for i, phase := range rules.Settled {
			c.oneOf(yamlfile.Path("settled").At(i), "phase", phase, append(known, ""))
		}
	}
	for i, sticky := range rules.Sticky {
		at := yamlfile.Path("sticky").At(i)
		c.need(sticky.Field != "" || sticky.Condition != "", at.To("field"), `"sticky" needs a "field" or a "condition"`)
		c.conflict(sticky.Field != "" && sticky.Condition != "", at, "field", "condition")
		c.sticky(at, sticky)
	}
	if c.target.Sample != nil {
		c.reads(c.target.Kind(), ruleReads(rules))
		c.phaseResult(rules.Phase.Source())
	}
	names := map[string]bool{}
	for i, invariant := range rules.Invariants {
		at := yamlfile.Path("invariants").At(i)
		c.uniqueName(at, "invariant", invariant.Name, names)
		always, eventually := invariant.Always != nil, invariant.Eventually != nil
		c.need(always || eventually || invariant.Monitor != nil, at.To("always"), `the invariant needs "always" or "eventually"`)
		c.conflict(always && eventually, at, "always", "eventually")
	}
	waivable := slices.AppendSeq(append(properties.BuiltIn(), spellingCheck), maps.Keys(names))
	for i, name := range rules.Waive {
		c.oneOf(yamlfile.Path("waive").At(i), "check", name, slices.Sorted(slices.Values(waivable)))
	}
}
