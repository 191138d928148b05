package apiserver

import (
	"net/http"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"

	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
)

func (r *request) asksForReview() bool {
	return r.kind.Group == authenticationv1.GroupName || r.kind.Group == authorizationv1.GroupName
}

// review answers a question about who somebody is, or what they may do.
func (s *Server) review(r *request) (reply, error) {
	obj, err := r.decode(r.kind)
	if err != nil {
		return reply{}, err
	}
	if obj, err = s.admitCommand(r, obj); err != nil {
		return reply{}, err
	}
	switch o := obj.(type) {
	case *authenticationv1.SelfSubjectReview:
		o.ObjectMeta, o.Status.UserInfo = metav1.ObjectMeta{CreationTimestamp: kinds.Now()}, userInfo(r.user())
	case *authenticationv1.TokenReview:
		o.Status, err = s.reviewToken(o.Spec)
	case *authorizationv1.SelfSubjectRulesReview:
		o.ObjectMeta = metav1.ObjectMeta{}
		o.Status, err = s.reviewRules(r.user(), o.Spec.Namespace)
		o.Spec.Namespace = ""
	case *authorizationv1.SelfSubjectAccessReview:
		o.Status, err = s.reviewAccess(r, o.ObjectMeta, r.user(), o.Spec.ResourceAttributes, o.Spec.NonResourceAttributes)
	case *authorizationv1.SubjectAccessReview:
		o.Status, err = s.reviewAccess(r, o.ObjectMeta, subjectOf(o.Spec), o.Spec.ResourceAttributes, o.Spec.NonResourceAttributes)
	case *authorizationv1.LocalSubjectAccessReview:
		o.Status, err = s.reviewAccess(r, o.ObjectMeta, subjectOf(o.Spec), o.Spec.ResourceAttributes, o.Spec.NonResourceAttributes)
	}
	return answered(obj), err
}

// answered replies to a question, which is created and not stored.
func answered(obj kinds.Object) reply {
	answer := ok(obj)
	answer.code = http.StatusCreated
	return answer
}

func userInfo(u user.Info) authenticationv1.UserInfo {
	info := authenticationv1.UserInfo{
		Username: u.GetName(), UID: u.GetUID(), Groups: u.GetGroups(), Extra: map[string]authenticationv1.ExtraValue{},
	}
	for key, values := range u.GetExtra() {
		info.Extra[key] = values
	}
	return info
}

// subjectOf leaves out the UID and the extras, which no rule reads.
func subjectOf(spec authorizationv1.SubjectAccessReviewSpec) user.Info {
	return &user.DefaultInfo{Name: spec.User, Groups: spec.Groups}
}

func (s *Server) reviewToken(spec authenticationv1.TokenReviewSpec) (status authenticationv1.TokenReviewStatus, _ error) {
	if spec.Token == "" {
		return status, apierrors.NewBadRequest("token is required for TokenReview in authentication")
	}
	if holder, audiences, rejection := s.holderOf(spec.Token, spec.Audiences); rejection != nil {
		status.Error = rejection.Error()
	} else {
		status.Authenticated, status.User, status.Audiences = true, userInfo(holder), audiences
	}
	return status, nil
}

func (s *Server) reviewRules(u user.Info, namespace string) (status authorizationv1.SubjectRulesReviewStatus, _ error) {
	if namespace == "" {
		return status, apierrors.NewBadRequest("no namespace on request")
	}
	rules, unresolved := s.policy.RulesFor(u, namespace)
	if unresolved != nil {
		status.EvaluationError = unresolved.Error()
	}
	status.ResourceRules, status.NonResourceRules = []authorizationv1.ResourceRule{}, []authorizationv1.NonResourceRule{}
	for _, rule := range rules {
		if len(rule.Resources) > 0 {
			status.ResourceRules = append(status.ResourceRules, authorizationv1.ResourceRule{
				Verbs: rule.Verbs, APIGroups: rule.APIGroups, Resources: rule.Resources, ResourceNames: rule.ResourceNames,
			})
		}
		if len(rule.NonResourceURLs) > 0 {
			status.NonResourceRules = append(status.NonResourceRules,
				authorizationv1.NonResourceRule{Verbs: rule.Verbs, NonResourceURLs: rule.NonResourceURLs})
		}
	}
	return status, nil
}

func (s *Server) reviewAccess(r *request, meta metav1.ObjectMeta, u user.Info, resource *authorizationv1.ResourceAttributes,
	path *authorizationv1.NonResourceAttributes,
) (status authorizationv1.SubjectAccessReviewStatus, _ error) {
	if errs := checkAccessReview(meta, u, resource, path); len(errs) > 0 {
		return status, invalid(schema.GroupKind{Group: r.kind.Group, Kind: r.kind.Kind}, "", errs)
	}
	asked := authorizer.AttributesRecord{User: u, ResourceRequest: resource != nil}
	if resource != nil {
		asked.Verb, asked.APIGroup, asked.Resource = resource.Verb, resource.Group, resource.Resource
		asked.Subresource, asked.Namespace, asked.Name = resource.Subresource, resource.Namespace, resource.Name
	} else {
		asked.Verb, asked.Path = path.Verb, path.Path
	}
	decision, reason, err := s.authorizer().Authorize(r.http.Context(), asked)
	status.Allowed, status.Reason = decision == authorizer.DecisionAllow, reason
	return status, err
}

// checkAccessReview knows a local review by its namespace.
func checkAccessReview(meta metav1.ObjectMeta, u user.Info, resource *authorizationv1.ResourceAttributes,
	path *authorizationv1.NonResourceAttributes,
) (errs field.ErrorList) {
	reject := func(at, why string) {
		errs = append(errs, field.Invalid(field.NewPath(at), field.OmitValueType{}, why))
	}
	switch {
	case resource != nil && path != nil:
		reject("spec.nonResourceAttributes", "cannot be specified in combination with resourceAttributes")
	case resource == nil && path == nil:
		reject("spec.resourceAttributes", "exactly one of nonResourceAttributes or resourceAttributes must be specified")
	}
	if u.GetName() == "" && len(u.GetGroups()) == 0 {
		reject("spec.user", "at least one of user or group must be specified")
	}
	if !equality.Semantic.DeepEqual(meta, metav1.ObjectMeta{Namespace: meta.Namespace, ManagedFields: meta.ManagedFields}) {
		reject("metadata", "must be empty")
	}
	if meta.Namespace != "" && resource != nil && resource.Namespace != meta.Namespace {
		reject("spec.resourceAttributes.namespace", "must match metadata.namespace")
	}
	if meta.Namespace != "" && path != nil {
		reject("spec.nonResourceAttributes", "disallowed on this kind of request")
	}
	return errs
}
