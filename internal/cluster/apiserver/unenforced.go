package apiserver

import (
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
)

// refuseUnenforced refuses a write that a real server would put to a policy which this one can
// store but not enforce. Letting it through would be a wrong answer.
func (s *Server) refuseUnenforced(r *request, obj, old kinds.Object) error {
	if old != nil {
		return s.refuseIntercepted(r, admissionv1.Update, obj, old)
	}
	return s.refuseIntercepted(r, admissionv1.Create, obj)
}

func (s *Server) namespaceLabels(name string) labels.Set {
	if namespace := s.store.Get(kinds.Namespace, "", name); namespace != nil {
		return namespace.Object.GetLabels()
	}
	return nil
}

// interceptor is a webhook or an admission policy.
type interceptor struct {
	feature             string
	rules               []admissionv1.RuleWithOperations
	namespaces, objects *metav1.LabelSelector
}

func (s *Server) refuseIntercepted(r *request, operation admissionv1.OperationType, objects ...kinds.Object) error {
	if r.kind.Group == admissionv1.GroupName {
		return nil
	}
	for _, i := range s.interceptors() {
		if slices.ContainsFunc(i.rules, func(rule admissionv1.RuleWithOperations) bool { return r.covered(rule, operation) }) &&
			(r.namespace == "" || selects(i.namespaces, s.namespaceLabels(r.namespace))) &&
			(len(objects) == 0 || slices.ContainsFunc(objects, func(o kinds.Object) bool { return selects(i.objects, o.GetLabels()) })) {
			return refuse(i.feature)
		}
	}
	return nil
}

func (s *Server) interceptors() (all []interceptor) {
	for _, v := range s.store.List(kinds.MutatingWebhooks, "") {
		for _, hook := range v.Object.(*admissionv1.MutatingWebhookConfiguration).Webhooks {
			all = append(all, interceptor{"calling webhook " + hook.Name, hook.Rules, hook.NamespaceSelector, hook.ObjectSelector})
		}
	}
	for _, v := range s.store.List(kinds.ValidatingWebhooks, "") {
		for _, hook := range v.Object.(*admissionv1.ValidatingWebhookConfiguration).Webhooks {
			all = append(all, interceptor{"calling webhook " + hook.Name, hook.Rules, hook.NamespaceSelector, hook.ObjectSelector})
		}
	}
	for _, v := range s.store.List(kinds.PolicyBinding, "") {
		name := v.Object.(*admissionv1.ValidatingAdmissionPolicyBinding).Spec.PolicyName
		policy := s.store.Get(kinds.Policy, "", name)
		if policy == nil {
			continue
		}
		if match := policy.Object.(*admissionv1.ValidatingAdmissionPolicy).Spec.MatchConstraints; match != nil {
			for _, rule := range match.ResourceRules {
				all = append(all, interceptor{
					"enforcing ValidatingAdmissionPolicy " + name,
					[]admissionv1.RuleWithOperations{rule.RuleWithOperations}, match.NamespaceSelector, match.ObjectSelector,
				})
			}
		}
	}
	return all
}

// covered ignores the rule's versions, since by default a rule matches equivalent ones too.
func (r *request) covered(rule admissionv1.RuleWithOperations, operation admissionv1.OperationType) bool {
	return among(rule.Operations, operation) && among(rule.APIGroups, r.kind.Group) &&
		slices.ContainsFunc(rule.Resources, func(pattern string) bool {
			resource, subresource, _ := strings.Cut(pattern, "/")
			return (resource == "*" || resource == r.kind.Resource) && (subresource == "*" || subresource == r.subresource)
		})
}

func among[T ~string](patterns []T, value T) bool {
	return slices.Contains(patterns, value) || slices.Contains(patterns, "*")
}

func selects(selector *metav1.LabelSelector, set labels.Set) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return selector == nil || err != nil || parsed.Matches(set)
}
