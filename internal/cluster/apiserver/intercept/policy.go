package intercept

import (
	"context"
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission/plugin/policy/generic"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/warning"

	"github.com/podsim/podsim/internal/cluster/apiserver/expressions"
	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
)

func (r *Request) enforcePolicies() error {
	// A policy could otherwise lock out its own repair, or every login.
	if r.Store.Empty(kinds.PolicyBinding) || r.Kind == kinds.Policy || r.Kind == kinds.PolicyBinding ||
		r.Kind.Group == authenticationv1.GroupName || r.Kind.Group == authorizationv1.GroupName {
		return nil
	}
	policies := r.boundPolicies()
	if len(policies) == 0 {
		return nil
	}
	for _, policy := range policies {
		if p, ok := policy.ParamInformer.(parameters); ok && p.kind.Refused != "" {
			return &VersionError{p.kind}
		}
	}
	versions, ctx := r.versions(), warning.WithWarningRecorder(context.Background(), recorder(r.Warn))
	dispatcher := validating.NewDispatcher(r.Authorizer, generic.NewPolicyMatcher(r.matcher()))
	return versions.explain(dispatcher.Dispatch(ctx, r.attributes(), versions, policies))
}

type recorder func(string)

func (warn recorder) AddWarning(_, text string) { warn(text) }

// boundPolicies are those that may be about the request's resource. They and their bindings are in the order of their names.
func (r *Request) boundPolicies() (all []validating.PolicyHook) {
	bindings := r.Store.List(kinds.PolicyBinding, "")
	for _, v := range r.Store.List(kinds.Policy, "") {
		hook := validating.PolicyHook{Policy: v.Object.(*admissionv1.ValidatingAdmissionPolicy)}
		if !slices.ContainsFunc(hook.Policy.Spec.MatchConstraints.ResourceRules, func(rule admissionv1.NamedRuleWithOperations) bool {
			return r.namesResource(rule.RuleWithOperations)
		}) {
			continue
		}
		for _, v := range bindings {
			if binding := v.Object.(*admissionv1.ValidatingAdmissionPolicyBinding); binding.Spec.PolicyName == hook.Policy.Name {
				hook.Bindings = append(hook.Bindings, binding)
			}
		}
		if len(hook.Bindings) > 0 {
			hook.Evaluator, hook.ConfigurationError = expressions.Policy(&hook.Policy.Spec).Validator, r.findParameters(&hook)
			all = append(all, hook)
		}
	}
	return all
}

func (r *Request) findParameters(hook *validating.PolicyHook) error {
	named := hook.Policy.Spec.ParamKind
	if named == nil {
		return nil
	}
	gvk := schema.FromAPIVersionAndKind(named.APIVersion, named.Kind)
	mapping, err := r.Catalog.Mapper().RESTMapping(gvk.GroupKind(), gvk.Version)
	if err != nil {
		return fmt.Errorf("failed to find resource referenced by paramKind: '%v'", gvk)
	}
	hook.ParamInformer, hook.ParamScope = parameters{host: r.Host, kind: r.Catalog.Find(mapping.Resource)}, mapping.Scope
	return nil
}
