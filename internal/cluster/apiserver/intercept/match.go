package intercept

import (
	"context"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/webhook"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/generic"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/rules"

	"github.com/podsim/podsim/internal/cluster/apiserver/expressions"
	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
)

// mutatingHooks are in the order of their calls: by the name of the configuration, then as it lists them.
func (r *Request) mutatingHooks() (all []webhook.WebhookAccessor) {
	for _, v := range r.Store.List(kinds.MutatingWebhooks, "") {
		configuration := v.Object.(*admissionv1.MutatingWebhookConfiguration)
		for i := range configuration.Webhooks {
			if hook := &configuration.Webhooks[i]; r.mayMatch(hook.Rules) {
				all = append(all, webhook.NewMutatingWebhookAccessor(configuration.Name+"/"+hook.Name, configuration.Name, hook))
			}
		}
	}
	return all
}

func (r *Request) validatingHooks() (all []webhook.WebhookAccessor) {
	for _, v := range r.Store.List(kinds.ValidatingWebhooks, "") {
		configuration := v.Object.(*admissionv1.ValidatingWebhookConfiguration)
		for i := range configuration.Webhooks {
			if hook := &configuration.Webhooks[i]; r.mayMatch(hook.Rules) {
				all = append(all, webhook.NewValidatingWebhookAccessor(configuration.Name+"/"+hook.Name, configuration.Name, hook))
			}
		}
	}
	return all
}

// mayMatch is a cheap first test, which leaves out the webhooks that are about other resources.
func (r *Request) mayMatch(all []admissionv1.RuleWithOperations) bool {
	if r.Kind.Group == admissionv1.GroupName && rules.IsExemptAdmissionConfigurationResource(r.attributes()) {
		return false
	}
	return slices.ContainsFunc(all, r.namesResource)
}

func (r *Request) namesResource(rule admissionv1.RuleWithOperations) bool {
	return slices.ContainsFunc(rule.Resources, func(pattern string) bool {
		resource, _, _ := strings.Cut(pattern, "/")
		return resource == "*" || resource == r.Kind.Resource
	})
}

// criteria presents a webhook to the matcher of policies, whose rules are those of webhooks and more.
type criteria struct{ webhook.WebhookAccessor }

func (c criteria) GetMatchResources() admissionv1.MatchResources {
	match := admissionv1.MatchResources{MatchPolicy: c.GetMatchPolicy()}
	for _, rule := range c.GetRules() {
		match.ResourceRules = append(match.ResourceRules, admissionv1.NamedRuleWithOperations{RuleWithOperations: rule})
	}
	return match
}

// match returns the call that the request makes to a webhook, or nil.
func (r *Request) match(hook webhook.WebhookAccessor, v *versions) (*review, error) {
	attributes := r.attributes()
	matches, resource, kind, err := r.matcher().Matches(attributes, v, criteria{hook})
	if err != nil || !matches {
		return nil, err
	}
	versioned, err := admission.NewVersionedAttributes(attributes, kind, v)
	if err != nil {
		return nil, v.explain(apierrors.NewInternalError(err))
	}
	if conditions := hook.GetMatchConditions(); len(conditions) > 0 {
		result := expressions.Conditions(conditions, hook.GetFailurePolicy()).Match(context.Background(), versioned, nil, r.Authorizer)
		if result.Error != nil {
			return nil, apierrors.NewForbidden(r.Kind.GroupResource(), r.Name, result.Error)
		}
		if !result.Matches {
			return nil, nil
		}
	}
	invocation := &generic.WebhookInvocation{Webhook: hook, Resource: resource, Subresource: r.Subresource, Kind: kind}
	return &review{hook: hook, invocation: invocation, attributes: versioned, uid: r.NewUID()}, nil
}
