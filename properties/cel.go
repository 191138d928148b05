package properties

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/podsim/podsim/internal/expression"
	"github.com/podsim/podsim/internal/outside"
	"github.com/podsim/podsim/sim/trace"
)

// celCostLimit bounds one evaluation. It is the API server's limit for one rule.
const celCostLimit = 1_000_000

// ErrMissingField is wrapped by the error of an expression that read an absent field.
var ErrMissingField = errors.New("missing field")

// A mistake is the error of a rule that cannot be evaluated.
type mistake struct{ error }

func (m mistake) Unwrap() error { return m.error }

// An Expr is a compiled CEL condition over object, phase, pods, allPods, owned, allOwned and outside.
type Expr struct {
	source     string
	program    cel.Program
	readsOwned bool
}

// Compile compiles a condition.
func Compile(source string) (*Expr, error) { return compile(source, cel.BoolType) }

func compile(source string, want *cel.Type) (*Expr, error) {
	ast, err := expression.Check(source)
	if err != nil {
		return nil, err
	}
	if got := ast.OutputType(); !got.IsExactType(want) && !got.IsExactType(cel.DynType) {
		return nil, fmt.Errorf("CEL %q gives a %s, not a %s", source, got, want)
	}
	env, _ := expression.Env() // it has just checked the expression
	program, err := env.Program(ast, cel.CostLimit(celCostLimit))
	if err != nil {
		return nil, fmt.Errorf("CEL %q: %w", source, err)
	}
	return &Expr{source: source, program: program, readsOwned: expression.ReadingOf(source).Owned}, nil
}

// Holds evaluates the condition on an object in a world.
func (e *Expr) Holds(object *trace.Object, phase string, world *trace.World) (bool, error) {
	value, err := e.eval(object, phase, world)
	if err != nil {
		return false, err
	}
	holds, ok := value.Value().(bool)
	if !ok {
		return false, fmt.Errorf("CEL %q gives a %s, not a bool", e.source, value.Type().TypeName())
	}
	return holds, nil
}

func (e *Expr) eval(object *trace.Object, phase string, world *trace.World) (ref.Val, error) {
	uid := object.Meta().UID
	// CEL calls these functions only if the expression names their variables.
	variables := map[string]any{
		"object":  func() any { return celValue(object) },
		"phase":   phase,
		"pods":    func() any { return podFields(world.Owned(uid)) },
		"allPods": func() any { return podFields(world.EverOwned(uid)) },
		"outside": func() any { return outside.Values(world) },
	}
	if e.readsOwned {
		values := func(owned []*trace.Object) []any {
			if !strings.Contains(e.source, "EndpointSlice") {
				owned = withoutSlices(object, owned)
			}
			return celValues(owned)
		}
		variables["owned"] = func() any { return values(world.Owned(uid)) }
		variables["allOwned"] = func() any { return values(world.EverOwned(uid)) }
	}
	value, _, err := e.program.Eval(variables)
	if err == nil {
		return value, nil
	}
	// cel-go has no types for these errors.
	if text := err.Error(); strings.HasPrefix(text, "no such key") || strings.HasPrefix(text, "index out of bounds") {
		return nil, fmt.Errorf("CEL %q: %w: %s", e.source, ErrMissingField, text)
	}
	return nil, fmt.Errorf("CEL %q: %w", e.source, err)
}

func podFields(objects []*trace.Object) []map[string]any {
	pods := []map[string]any{}
	for _, o := range objects {
		if o.Pod() != nil {
			pods = append(pods, o.Fields())
		}
	}
	return pods
}

func celValues(objects []*trace.Object) []any {
	values := make([]any, len(objects))
	for i, o := range objects {
		values[i] = celValue(o)
	}
	return values
}

// CEL compiles a condition into a check. If it cannot be evaluated, as when it
// reads a missing field, the violation is marked as the author's mistake.
func CEL(source string) (Check, error) {
	expr, err := Compile(source)
	if err != nil {
		return nil, err
	}
	return expr.check, nil
}

func (e *Expr) check(s *State) error {
	if s == nil { // see Check.Source
		return errors.New(e.source)
	}
	switch holds, err := e.Holds(s.Object, s.Phase, s.World); {
	case errors.Is(err, ErrMissingField):
		return mistake{fmt.Errorf("%w; guard it with has()", err)}
	case err != nil:
		return mistake{err}
	case !holds && e.readsOwned:
		return fmt.Errorf("%s is false, in phase %q and owning %s", e.source, s.Phase, countByKind(s.Owned()))
	case !holds:
		return fmt.Errorf("%s is false, in phase %q with %d pod(s)", e.source, s.Phase, len(s.Pods()))
	}
	return nil
}

// countByKind reads like "2 Job, 1 Service".
func countByKind(objects []*trace.Object) string {
	counts := map[string]int{}
	for _, o := range objects {
		counts[o.GroupKind().Kind]++
	}
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprint(counts[kind], " ", kind))
	}
	return cmp.Or(strings.Join(parts, ", "), "nothing")
}

// MustCEL is [CEL] for an expression that is known to compile.
func MustCEL(source string) Check {
	check, err := CEL(source)
	if err != nil {
		panic(err)
	}
	return check
}

// PhaseCEL compiles an expression over object that gives its phase. An object
// with a missing field has no phase yet. Any other error is returned as the
// phase, in angle brackets, and a [Judge] reports it as the author's mistake.
func PhaseCEL(source string) (PhaseFunc, error) {
	expr, err := compile(source, cel.StringType)
	if err != nil {
		return nil, err
	}
	if expr.readsOwned {
		return nil, fmt.Errorf("CEL %q: a phase follows from the object alone, and not from what it owns", source)
	}
	return expr.phase, nil
}

func (e *Expr) phase(o *trace.Object) string {
	if o == nil { // see PhaseFunc.Source
		return e.source
	}
	value, err := e.eval(o, "", &trace.World{})
	switch {
	case errors.Is(err, ErrMissingField), value == types.NullValue:
		return ""
	case err != nil:
		return "<" + err.Error() + ">"
	case value.Type() == types.MapType || value.Type() == types.ListType:
		return fmt.Sprintf("<CEL %q gives a %s, not a string>", e.source, value.Type().TypeName())
	}
	return fmt.Sprint(value.Value())
}

// phaseMistake returns the error that [PhaseCEL] has given as a phase, or "".
func phaseMistake(phase string) string {
	if !strings.HasPrefix(phase, "<CEL ") {
		return ""
	}
	return strings.TrimSuffix(phase[1:], ">")
}

// Source returns the expression of a check that [CEL] made, and "" for any other.
// With it, the fields that the check reads can be held against a schema.
func (c Check) Source() string {
	if !sameCode(c, new(Expr).check) {
		return ""
	}
	return c(nil).Error()
}

// Source returns the expression of a function that [PhaseCEL] made, and "" for any other.
func (f PhaseFunc) Source() string {
	if !sameCode(f, new(Expr).phase) {
		return ""
	}
	return f(nil)
}

// sameCode tells a method of Expr, whatever its receiver, from a user's function, which must not be called with nil.
func sameCode[F Check | PhaseFunc](a, b F) bool {
	return reflect.ValueOf(a).Pointer() == reflect.ValueOf(b).Pointer()
}
