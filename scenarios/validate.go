package scenarios

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/podsim/podsim/internal/cluster/standin"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/scenarios/internal/spell"
	"github.com/podsim/podsim/scenarios/internal/yamlfile"
)

// Limits on one scenario.
const (
	MaxSteps = 10_000
	MaxNodes = 1_000
	// maxReads bounds one predicate, which is evaluated on every version of its object.
	maxReads = 10_000
)

// Validate makes the checks that loading a file does. The error has a line for each mistake.
func (s *Scenario) Validate() error {
	c := checker{target: s.Target}
	if prepared, err := s.Target.prepare(); err == nil { // the target's own mistakes are reported when it is run
		c.names.shapes = prepared.shapes
	}
	c.scenario(s)
	return c.err("scenario", s.Name)
}

// A problem is one mistake in a scenario or a target.
type problem struct {
	at    yamlfile.Path
	cause string
	// lacking says that something is missing, as it is when it could not be decoded.
	lacking bool
}

// A checker finds the mistakes in a scenario or a target.
type checker struct {
	target *Target
	// targetUnknown says that the target could not be loaded, so nothing is checked against it.
	targetUnknown bool
	problems      []problem
	names         apiNames
	// respelt is set for a file; see [yamlfile.Decoder.Respelt].
	respelt func(yamlfile.Path) bool

	nodes   []string          // nil if any name may do
	subject string            // its kind
	bound   map[string]string // name to kind
}

func (c *checker) fail(at yamlfile.Path, format string, args ...any) {
	if !c.hasEnough() {
		c.problems = append(c.problems, problem{at: at, cause: fmt.Sprintf(format, args...)})
	}
}

// hasEnough reports whether there are far more problems than will be listed. Some are dropped as following from others.
func (c *checker) hasEnough() bool { return len(c.problems) > 10*yamlfile.MaxErrors }

// need records a problem at a missing field unless it is given.
func (c *checker) need(given bool, at yamlfile.Path, cause string) {
	if !given {
		c.problems = append(c.problems, problem{at: at, cause: cause, lacking: true})
	}
}

// oneOf reports whether word is among the known ones, and records a problem if not.
func (c *checker) oneOf(at yamlfile.Path, what, word string, known []string) bool {
	ok := slices.Contains(known, word)
	if !ok && !c.hasEnough() {
		c.fail(at, "%s", spell.Unknown(what, word, known))
	}
	return ok
}

// conflict records a problem if two fields that exclude each other are both given.
func (c *checker) conflict(both bool, at yamlfile.Path, a, b string) {
	if both {
		c.fail(at.To(b), "%q and %q contradict each other; give one of them", a, b)
	}
}

func (c *checker) err(what, name string) error {
	var errs []error
	for _, p := range c.problems {
		errs = append(errs, fmt.Errorf("%s %q: %s: %s", what, name, p.at, p.cause))
	}
	return errors.Join(errs...)
}

func (c *checker) scenario(s *Scenario) {
	if len(s.Steps) > MaxSteps {
		c.fail("steps", "%d steps are over the limit of %d", len(s.Steps), MaxSteps)
		return
	}
	if c.length(s.Steps) > MaxSteps {
		c.fail("steps", "with the actions that they run, the steps are over the limit of %d", MaxSteps)
	}
	c.need(len(s.Steps) > 0, "steps", `the scenario has no "steps"`)
	c.values("", reflect.ValueOf(s))
	c.nodeCount(s.Nodes)
	c.standIns(s.Without)
	switch {
	case c.target != nil:
		c.args("options", "option", s.Options, c.target.Options)
	case len(s.Options) > 0 && !c.targetUnknown:
		c.fail("options", `"options" are handed to the target, and the scenario has no "target"`)
	}
	c.scripts("pods", s.Pods)
	c.survey(s)
	c.steps("steps", s.Steps)
}

func (c *checker) nodeCount(nodes int) {
	if nodes > MaxNodes {
		c.fail("nodes", "%d nodes are over the limit of %d", nodes, MaxNodes)
	}
}

// survey finds the scenario's nodes and the kind of its subject.
func (c *checker) survey(s *Scenario) {
	count := s.Nodes
	if count == 0 && c.target != nil {
		count = c.target.Nodes
	}
	for n := range min(max(count, 1), MaxNodes) {
		c.nodes = append(c.nodes, runspec.NodeName(n+1))
	}
	if slices.ContainsFunc(s.Steps, func(step Step) bool { return step.Create != nil }) {
		c.subject = c.targetKind()
	}
	for _, step := range s.Steps {
		if step.Apply == nil {
			continue
		}
		for _, object := range step.Apply.Objects {
			if c.names.learn(object); c.subject == "" {
				c.subject = object.textAt("kind")
			}
			if object.textAt("kind") == "Node" {
				c.nodes = append(c.nodes, object.textAt("metadata", "name"))
			}
		}
	}
	if c.targetUnknown {
		c.nodes = nil
	}
}

// unknownKind stands for the kind of a target that has none.
const unknownKind = "?"

func (c *checker) targetKind() string {
	if c.target == nil || c.target.Sample.textAt("kind") == "" {
		return unknownKind
	}
	return c.target.Sample.textAt("kind")
}

// values makes the checks that follow from types: closed sets hold, and no number is negative.
func (c *checker) values(at yamlfile.Path, v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		c.values(at, v.Elem())
	case reflect.Struct:
		for _, field := range yamlfile.FieldsOf(v.Type()) {
			if value := v.FieldByIndex(field.Index); !value.IsZero() {
				c.values(at.To(field.Name), value)
			}
		}
	case reflect.Slice:
		for i := range v.Len() {
			c.values(at.At(i), v.Index(i))
		}
	case reflect.Map:
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, key := range keys {
			c.values(at.To(key.String()), v.MapIndex(key))
		}
	case reflect.String:
		if set, ok := reflect.TypeAssert[yamlfile.ClosedSet](v); ok {
			c.oneOf(at, fmt.Sprintf("%q value", at.Key()), v.String(), set.Values())
		}
	case reflect.Int, reflect.Int32, reflect.Int64:
		if v.Int() < 0 {
			c.fail(at, "%q cannot be negative, as %v is", at.Key(), v.Interface())
		}
	default:
	}
}

// args checks the options of a target, or the arguments of an action.
func (c *checker) args(at yamlfile.Path, what string, args map[string]string, params []Param) {
	names := paramNames(params)
	for _, name := range slices.Sorted(maps.Keys(args)) {
		if c.oneOf(at.To(name), what, name, names) {
			c.arg(at.To(name), params[slices.Index(names, name)], args[name])
		}
	}
}

func paramNames(params []Param) []string {
	var names []string
	for _, param := range params {
		names = append(names, param.Name)
	}
	return names
}

func (c *checker) arg(at yamlfile.Path, param Param, text string) {
	if len(param.Values) > 0 {
		c.oneOf(at, fmt.Sprintf("%q value", param.Name), text, param.Values)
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
		c.fail(at, "%q takes %s, not %s", param.Name, wanted, spell.Quote(text))
	}
}

func (c *checker) glob(at yamlfile.Path, pattern string) {
	if _, err := path.Match(pattern, ""); err != nil {
		c.fail(at, "%s is not a valid glob", spell.Quote(pattern))
	}
}

func (c *checker) standIns(without []string) {
	for i, name := range without {
		c.oneOf(yamlfile.Path("without").At(i), "stand-in", name, standin.Names())
	}
}
