// Package expressions compiles the CEL of admission webhooks and policies. Compiling is dear, and each run of a target
// has the same expressions, so the results are kept for the process.
package expressions

import (
	"encoding/json"
	"sync"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	"k8s.io/apiserver/pkg/cel/environment"
	"k8s.io/utils/lru"
)

const kept = 512

var (
	policies, conditions = lru.New(kept), lru.New(kept)
	// A server takes only the new expressions that the release before it could evaluate.
	base = sync.OnceValue(func() *environment.EnvSet { return environment.MustBaseEnvSet(version.MajorMinor(1, 33)) })
)

func once[Source, Compiled any](cache *lru.Cache, source Source, compile func() Compiled) Compiled {
	key, _ := json.Marshal(source) //nolint:errchkjson // API types always encode.
	if compiled, ok := cache.Get(string(key)); ok {
		return compiled.(Compiled)
	}
	compiled := compile()
	cache.Add(string(key), compiled)
	return compiled
}

// CompiledConditions are a webhook's matchConditions.
type CompiledConditions struct {
	matchconditions.Matcher
	// Errors have paths that start at the webhook.
	Errors field.ErrorList
}

// Conditions compiles a webhook's matchConditions.
func Conditions(all []admissionv1.MatchCondition, onFailure *admissionv1.FailurePolicyType) CompiledConditions {
	source := admissionv1.ValidatingWebhook{MatchConditions: all, FailurePolicy: onFailure}
	return once(conditions, source, func() CompiledConditions {
		c := &compilation{compiler: cel.NewCompiler(base()), declared: cel.OptionalVariableDeclarations{HasAuthorizer: true}}
		condition := cel.NewCondition(c.compile(field.NewPath("matchConditions"), "expression", matchConditions(all)))
		return CompiledConditions{matchconditions.NewMatcher(condition, onFailure, "webhook", "admit", ""), c.errs}
	})
}

// CompiledPolicy is a ValidatingAdmissionPolicy.
type CompiledPolicy struct {
	Validator validating.Validator
	Errors    field.ErrorList
}

// Policy compiles all the expressions of a policy.
func Policy(spec *admissionv1.ValidatingAdmissionPolicySpec) CompiledPolicy {
	return once(policies, spec, func() CompiledPolicy { return compilePolicy(spec) })
}

func compilePolicy(spec *admissionv1.ValidatingAdmissionPolicySpec) CompiledPolicy {
	path := field.NewPath("spec")
	composed, err := cel.NewCompositedCompiler(base())
	if err != nil {
		return CompiledPolicy{Errors: field.ErrorList{field.InternalError(path, err)}}
	}
	c := &compilation{compiler: composed, declared: cel.OptionalVariableDeclarations{HasParams: spec.ParamKind != nil, HasAuthorizer: true}}
	for i, v := range spec.Variables {
		variable := &validating.Variable{Name: v.Name, Expression: v.Expression}
		c.note(path.Child("variables").Index(i).Child("expression"),
			composed.CompileAndStoreVariable(variable, c.declared, environment.NewExpressions))
	}
	// The compiler's own evaluators are the only ones that know the variables, and they do not say which expression is at fault.
	evaluator := func(list, name string, all []cel.ExpressionAccessor) cel.ConditionEvaluator {
		condition := composed.CompileCondition(all, c.declared, environment.NewExpressions)
		if len(condition.CompilationErrors()) > 0 {
			c.compile(path.Child(list), name, all)
		}
		return condition
	}
	var matcher matchconditions.Matcher
	if len(spec.MatchConditions) > 0 {
		condition := evaluator("matchConditions", "expression", matchConditions(spec.MatchConditions))
		matcher = matchconditions.NewMatcher(condition, spec.FailurePolicy, "policy", "validate", "")
	}
	rules, messages := validations(spec.Validations)
	judge := evaluator("validations", "expression", rules)
	audit := evaluator("auditAnnotations", "valueExpression", auditAnnotations(spec.AuditAnnotations))
	c.declared.HasAuthorizer = false
	explain := evaluator("validations", "messageExpression", messages)
	return CompiledPolicy{validating.NewValidator(judge, matcher, audit, explain, spec.FailurePolicy, nil), c.errs}
}

// compilation collects the errors of one object's expressions.
type compilation struct {
	compiler cel.Compiler
	declared cel.OptionalVariableDeclarations
	errs     field.ErrorList
}

func (c *compilation) compile(list *field.Path, name string, all []cel.ExpressionAccessor) []cel.CompilationResult {
	results := make([]cel.CompilationResult, len(all))
	for i, expression := range all {
		if expression != nil {
			results[i] = c.compiler.CompileCELExpression(expression, c.declared, environment.NewExpressions)
			c.note(list.Index(i).Child(name), results[i])
		}
	}
	return results
}

func (c *compilation) note(path *field.Path, result cel.CompilationResult) {
	if result.Error != nil {
		c.errs = append(c.errs, field.Invalid(path, result.ExpressionAccessor.GetExpression(), result.Error.Detail))
	}
}

func matchConditions(all []admissionv1.MatchCondition) (accessors []cel.ExpressionAccessor) {
	for _, condition := range all {
		accessors = append(accessors, (*matchconditions.MatchCondition)(&condition))
	}
	return accessors
}

// validations leaves a nil among the messages for each rule that has no expression for one.
func validations(all []admissionv1.Validation) (rules, messages []cel.ExpressionAccessor) {
	messages = make([]cel.ExpressionAccessor, len(all))
	for i, v := range all {
		rules = append(rules, &validating.ValidationCondition{Expression: v.Expression, Message: v.Message, Reason: v.Reason})
		if v.MessageExpression != "" {
			messages[i] = &validating.MessageExpressionCondition{MessageExpression: v.MessageExpression}
		}
	}
	return rules, messages
}

func auditAnnotations(all []admissionv1.AuditAnnotation) (accessors []cel.ExpressionAccessor) {
	for _, a := range all {
		accessors = append(accessors, &validating.AuditAnnotationCondition{Key: a.Key, ValueExpression: a.ValueExpression})
	}
	return accessors
}
