package properties

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/ext"

	"github.com/podsim/podsim/sim/trace"
)

// celCostLimit bounds one evaluation. It is the API server's limit for one rule.
const celCostLimit = 1_000_000

// ErrMissingField is wrapped by the error of an expression that read an absent field.
var ErrMissingField = errors.New("missing field")

var celEnv = sync.OnceValues(func() (*cel.Env, error) {
	object := cel.MapType(cel.StringType, cel.DynType)
	return cel.NewEnv(
		cel.Variable("object", object),
		cel.Variable("phase", cel.StringType),
		cel.Variable("pods", cel.ListType(object)),
		cel.Variable("allPods", cel.ListType(object)),
		cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true),
		ext.Strings(), ext.Lists(), ext.Sets(), ext.TwoVarComprehensions(),
	)
})

// An Expr is a compiled CEL condition over object, phase, pods and allPods.
type Expr struct {
	source  string
	program cel.Program
}

// Compile compiles a condition.
func Compile(source string) (*Expr, error) { return compile(source, cel.BoolType) }

func compile(source string, want *cel.Type) (*Expr, error) {
	env, err := celEnv()
	if err != nil {
		return nil, err
	}
	ast, issues := env.Compile(source)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return nil, fmt.Errorf("CEL %q: %s (column %d)", source, first.Message, first.Location.Column()+1)
	}
	if got := ast.OutputType(); !got.IsExactType(want) && !got.IsExactType(cel.DynType) {
		return nil, fmt.Errorf("CEL %q gives a %s, not a %s", source, got, want)
	}
	program, err := env.Program(ast, cel.CostLimit(celCostLimit))
	if err != nil {
		return nil, fmt.Errorf("CEL %q: %w", source, err)
	}
	return &Expr{source: source, program: program}, nil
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
	value, _, err := e.program.Eval(map[string]any{
		"object":  func() any { return object.Fields() },
		"phase":   phase,
		"pods":    func() any { return podFields(world.Owned(uid)) },
		"allPods": func() any { return podFields(world.EverOwned(uid)) },
	})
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

// CEL compiles a condition into a check. A missing field fails the check.
func CEL(source string) (Check, error) {
	expr, err := Compile(source)
	if err != nil {
		return nil, err
	}
	return func(s *State) error {
		holds, err := expr.Holds(s.Object, s.Phase, s.World)
		if errors.Is(err, ErrMissingField) {
			return fmt.Errorf("%w; guard it with has()", err)
		}
		if err == nil && !holds {
			return fmt.Errorf("%s is false, in phase %q with %d pod(s)", source, s.Phase, len(s.Pods()))
		}
		return err
	}, nil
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
// phase, where reports show it and no rule allows it.
func PhaseCEL(source string) (PhaseFunc, error) {
	expr, err := compile(source, cel.StringType)
	if err != nil {
		return nil, err
	}
	return func(o *trace.Object) string {
		value, err := expr.eval(o, "", &trace.World{})
		switch {
		case errors.Is(err, ErrMissingField):
			return ""
		case err != nil:
			return "<" + err.Error() + ">"
		}
		return fmt.Sprint(value.Value())
	}, nil
}
