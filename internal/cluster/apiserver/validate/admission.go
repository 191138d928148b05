package validate

import (
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/admission/plugin/webhook"
	webhookutil "k8s.io/apiserver/pkg/util/webhook"

	"github.com/podsim/podsim/internal/cluster/apiserver/expressions"
)

var webhooksPath = field.NewPath("webhooks")

func (r *report) mutatingWebhooks(hooks []admissionv1.MutatingWebhook) {
	var names seen[string]
	for i := range hooks {
		r.webhook(webhooksPath.Index(i), webhook.NewMutatingWebhookAccessor("", "", &hooks[i]), &names)
		oneOf(r, webhooksPath.Index(i).Child("reinvocationPolicy"), *hooks[i].ReinvocationPolicy,
			admissionv1.IfNeededReinvocationPolicy, admissionv1.NeverReinvocationPolicy)
	}
}

func (r *report) validatingWebhooks(hooks []admissionv1.ValidatingWebhook) {
	var names seen[string]
	for i := range hooks {
		r.webhook(webhooksPath.Index(i), webhook.NewValidatingWebhookAccessor("", "", &hooks[i]), &names)
	}
}

func (r *report) webhook(path *field.Path, hook webhook.WebhookAccessor, names *seen[string]) {
	r.add(validation.IsFullyQualifiedName(path.Child("name"), hook.GetName())...)
	if names.again(hook.GetName()) {
		r.add(field.Duplicate(path.Child("name"), hook.GetName()))
	}
	for i, rule := range hook.GetRules() {
		r.rule(path.Child("rules").Index(i), rule)
	}
	oneOf(r, path.Child("failurePolicy"), *hook.GetFailurePolicy(), admissionv1.Fail, admissionv1.Ignore)
	oneOf(r, path.Child("matchPolicy"), *hook.GetMatchPolicy(), admissionv1.Equivalent, admissionv1.Exact)
	if effects := hook.GetSideEffects(); r.require(path.Child("sideEffects"), effects != nil) {
		oneOf(r, path.Child("sideEffects"), *effects, admissionv1.SideEffectClassNone, admissionv1.SideEffectClassNoneOnDryRun)
	}
	if seconds := *hook.GetTimeoutSeconds(); seconds < 1 || seconds > 30 {
		r.invalid(path.Child("timeoutSeconds"), seconds, "the timeout value must be between 1 and 30 seconds")
	}
	if versions := hook.GetAdmissionReviewVersions(); !slices.Contains(versions, "v1") && !slices.Contains(versions, "v1beta1") {
		r.invalid(path.Child("admissionReviewVersions"), versions, "must include at least one of v1, v1beta1")
	}
	r.selector(path.Child("namespaceSelector"), hook.GetNamespaceSelector())
	r.selector(path.Child("objectSelector"), hook.GetObjectSelector())
	r.clientConfig(path.Child("clientConfig"), hook.GetClientConfig())
	if conditions := hook.GetMatchConditions(); len(conditions) > 0 {
		r.conditionNames(path.Child("matchConditions"), conditions)
		for _, err := range expressions.Conditions(conditions, hook.GetFailurePolicy()).Errors {
			r.invalid(path.Child(err.Field), err.BadValue, err.Detail)
		}
	}
}

func (r *report) clientConfig(path *field.Path, config admissionv1.WebhookClientConfig) {
	switch s := config.Service; {
	case (config.URL == nil) == (s == nil):
		r.add(field.Required(path, "exactly one of url or service is required"))
	case s == nil:
		r.add(webhookutil.ValidateWebhookURL(path.Child("url"), *config.URL, true)...)
	default:
		r.add(webhookutil.ValidateWebhookService(path.Child("service"), s.Namespace, s.Name, s.Path, *s.Port)...)
	}
}

func (r *report) conditionNames(path *field.Path, conditions []admissionv1.MatchCondition) {
	var names seen[string]
	for i, condition := range conditions {
		r.name(path.Index(i).Child("name"), condition.Name, content.IsLabelKey)
		if names.again(condition.Name) {
			r.add(field.Duplicate(path.Index(i).Child("name"), condition.Name))
		}
	}
}

func (r *report) rule(path *field.Path, rule admissionv1.RuleWithOperations) {
	patterns(r, path.Child("operations"), rule.Operations)
	for i, operation := range rule.Operations {
		oneOf(r, path.Child("operations").Index(i), operation,
			admissionv1.OperationAll, admissionv1.Connect, admissionv1.Create, admissionv1.Delete, admissionv1.Update)
	}
	patterns(r, path.Child("apiGroups"), rule.APIGroups)
	patterns(r, path.Child("apiVersions"), rule.APIVersions)
	r.require(path.Child("resources"), len(rule.Resources) > 0)
	if len(rule.Resources) > 1 && slices.Contains(rule.Resources, "*/*") {
		r.invalid(path.Child("resources"), rule.Resources, "if '*/*' is present, must not specify other resources")
	}
	oneOf(r, path.Child("scope"), *rule.Scope, admissionv1.AllScopes, admissionv1.ClusterScope, admissionv1.NamespacedScope)
}

func patterns[T ~string](r *report, path *field.Path, all []T) {
	if r.require(path, len(all) > 0) && len(all) > 1 && slices.Contains(all, "*") {
		r.invalid(path, all, "if '*' is present, must not specify others")
	}
}

func (r *report) policy(spec *admissionv1.ValidatingAdmissionPolicySpec) {
	oneOf(r, specPath.Child("failurePolicy"), *spec.FailurePolicy, admissionv1.Fail, admissionv1.Ignore)
	if kind, path := spec.ParamKind, specPath.Child("paramKind"); kind != nil {
		r.require(path.Child("kind"), kind.Kind != "")
		if version, err := schema.ParseGroupVersion(kind.APIVersion); err != nil || version.Version == "" {
			r.invalid(path.Child("apiVersion"), kind.APIVersion, "must be a version, or a group and a version")
		}
	}
	if path := specPath.Child("matchConstraints"); r.require(path, spec.MatchConstraints != nil) {
		r.require(path.Child("resourceRules"), len(spec.MatchConstraints.ResourceRules) > 0)
		r.matchResources(path, spec.MatchConstraints)
	}
	if len(spec.Validations)+len(spec.AuditAnnotations) == 0 {
		const why = "validations or auditAnnotations must contain at least one item"
		r.add(field.Required(specPath.Child("validations"), why), field.Required(specPath.Child("auditAnnotations"), why))
	}
	for i, v := range spec.Validations {
		path := specPath.Child("validations").Index(i)
		if strings.Contains(strings.TrimSpace(v.Message), "\n") {
			r.invalid(path.Child("message"), v.Message, "message must not contain line breaks")
		}
		if v.Reason != nil {
			oneOf(r, path.Child("reason"), *v.Reason,
				metav1.StatusReasonForbidden, metav1.StatusReasonInvalid, metav1.StatusReasonRequestEntityTooLarge)
		}
	}
	r.conditionNames(specPath.Child("matchConditions"), spec.MatchConditions)
	r.add(expressions.Policy(spec).Errors...)
}

func (r *report) matchResources(path *field.Path, match *admissionv1.MatchResources) {
	oneOf(r, path.Child("matchPolicy"), *match.MatchPolicy, admissionv1.Equivalent, admissionv1.Exact)
	r.selector(path.Child("namespaceSelector"), match.NamespaceSelector)
	r.selector(path.Child("objectSelector"), match.ObjectSelector)
	for i, rule := range match.ResourceRules {
		r.rule(path.Child("resourceRules").Index(i), rule.RuleWithOperations)
	}
	for i, rule := range match.ExcludeResourceRules {
		r.rule(path.Child("excludeResourceRules").Index(i), rule.RuleWithOperations)
	}
}

func (r *report) policyBinding(spec *admissionv1.ValidatingAdmissionPolicyBindingSpec) {
	r.name(specPath.Child("policyName"), spec.PolicyName, validation.IsDNS1123Subdomain)
	if spec.MatchResources != nil {
		r.matchResources(specPath.Child("matchResources"), spec.MatchResources)
	}
	actions, path := spec.ValidationActions, specPath.Child("validationActions")
	r.require(path, len(actions) > 0)
	for i, action := range actions {
		oneOf(r, path.Index(i), action, admissionv1.Audit, admissionv1.Deny, admissionv1.Warn)
	}
	if slices.Contains(actions, admissionv1.Deny) && slices.Contains(actions, admissionv1.Warn) {
		r.invalid(path, actions, "must not contain both Deny and Warn")
	}
	if spec.ParamRef != nil {
		r.paramRef(specPath.Child("paramRef"), spec.ParamRef)
	}
}

func (r *report) paramRef(path *field.Path, ref *admissionv1.ParamRef) {
	switch {
	case ref.Name != "" && ref.Selector != nil:
		r.forbidden(path.Child("name"), "name and selector are mutually exclusive")
		r.forbidden(path.Child("selector"), "name and selector are mutually exclusive")
	case ref.Name == "" && ref.Selector == nil:
		r.add(field.Required(path, "one of name or selector must be specified"))
	}
	r.selector(path.Child("selector"), ref.Selector)
	if action := ref.ParameterNotFoundAction; r.require(path.Child("parameterNotFoundAction"), action != nil) {
		oneOf(r, path.Child("parameterNotFoundAction"), *action, admissionv1.DenyAction, admissionv1.AllowAction)
	}
}
