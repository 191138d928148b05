package expression

import (
	"maps"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// ofKindFunction keeps the objects of one kind in a list.
const ofKindFunction = "ofKind"

// IsKind reports whether a name, such as "Job" or "Job.batch", means a kind.
func IsKind(kind schema.GroupKind, name string) bool {
	bare, group, grouped := strings.Cut(name, ".")
	return kind.Kind == bare && (!grouped || kind.Group == group)
}

func ofKind(list, name ref.Val) ref.Val {
	var kept []ref.Val
	for items := list.(traits.Lister).Iterator(); items.HasNext() == types.True; {
		item := items.Next()
		object, isObject := item.(traits.Mapper)
		if !isObject {
			return types.NewErr("%s takes a list of objects, not one with a %s", ofKindFunction, item.Type().TypeName())
		}
		text := func(key string) string {
			value, _ := object.Find(types.String(key))
			text, _ := value.(types.String)
			return string(text)
		}
		if IsKind(schema.FromAPIVersionAndKind(text("apiVersion"), text("kind")).GroupKind(), string(name.(types.String))) {
			kept = append(kept, item)
		}
	}
	return types.NewRefValList(types.DefaultTypeAdapter, kept)
}

// asKind returns the origin of owned objects that are known to be of a kind. Any other origin stays as it is.
func (o *origin) asKind(kind string) *origin {
	if o == nil || o.Root != Owned || len(o.Path) > 0 || kind == "" {
		return o
	}
	return &origin{Read{Root: Owned, Kind: kind}, o.lists}
}

// whereItCounts returns the scope of a call's ith argument, given what the others must be for that one to matter.
func (s scope) whereItCounts(call ast.CallExpr, i int) scope {
	switch function, args := call.FunctionName(), call.Args(); {
	case function == operators.LogicalAnd, function == operators.LogicalOr:
		return s.given(args[1-i], function == operators.LogicalAnd)
	case function == operators.Conditional && i > 0:
		return s.given(args[0], i == 1)
	}
	return s
}

// given returns the scope in which a condition has an outcome. After o.kind == 'Job', o is a Job.
func (s scope) given(condition ast.Expr, outcome bool) scope {
	if condition.Kind() != ast.CallKind {
		return s
	}
	switch function, args := condition.AsCall().FunctionName(), condition.AsCall().Args(); {
	case function == operators.LogicalNot:
		return s.given(args[0], !outcome)
	case function == operators.LogicalAnd && outcome, function == operators.LogicalOr && !outcome:
		return s.given(args[0], outcome).given(args[1], outcome)
	case function == operators.Equals && outcome, function == operators.NotEquals && !outcome:
		return s.withKind(args[0], args[1]).withKind(args[1], args[0])
	}
	return s
}

func (s scope) withKind(field, value ast.Expr) scope {
	kind, _ := literal(value).(string)
	if field.Kind() != ast.SelectKind || field.AsSelect().FieldName() != "kind" || field.AsSelect().Operand().Kind() != ast.IdentKind {
		return s
	}
	variable, narrowed := field.AsSelect().Operand().AsIdent(), maps.Clone(s)
	narrowed[variable] = s[variable].asKind(kind)
	return narrowed
}
