package apiserver

import (
	"net/http"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apiserver/pkg/authorization/authorizer"

	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
	"github.com/podsim/podsim/internal/cluster/identity"
	"github.com/podsim/podsim/internal/cluster/rbac"
	"github.com/podsim/podsim/internal/cluster/route"
)

// authorizer returns what decides who may do what. It may be asked with or without the server's lock.
func (s *Server) authorizer() authorizer.Authorizer {
	return authorizer.AuthorizerFunc(s.policy.Authorize)
}

// authorize finds who sent a request, and whether they may. It is called without the server's lock.
func (s *Server) authorize(r *request) error {
	if err := s.authenticate(r); err != nil {
		return err
	}
	if identity.Impersonates(r.http.Header) {
		as, needs, err := identity.Impersonation(r.http.Header, r.user())
		if err != nil {
			return err
		}
		for _, need := range needs {
			if err := s.require(r, need); err != nil {
				return err
			}
		}
		r.caller.claimed = as
	}
	if r.unrestricted() {
		return nil
	}
	return s.require(r, r.attributes())
}

func (r *request) unrestricted() bool {
	return r.caller.claimed == nil || rbac.Privileged(r.caller.claimed)
}

func (r *request) attributes() authorizer.AttributesRecord {
	info, _ := route.Of(r.http)
	return authorizer.AttributesRecord{
		User: r.user(), Verb: info.Verb, Path: info.Path, ResourceRequest: info.IsResourceRequest, APIGroup: info.APIGroup,
		Resource: info.Resource, Subresource: info.Subresource, Namespace: info.Namespace, Name: info.Name,
	}
}

func (s *Server) require(r *request, need authorizer.AttributesRecord) error {
	if r.unrestricted() {
		return nil
	}
	if decision, reason, _ := s.authorizer().Authorize(r.http.Context(), need); decision != authorizer.DecisionAllow {
		return rbac.Forbidden(need, reason)
	}
	return nil
}

// authorizeCreation judges a PUT or an apply that turns out to make its object.
func (s *Server) authorizeCreation(r *request, old kinds.Object) error {
	if old != nil || r.unrestricted() || r.http.Method == http.MethodPost {
		return nil
	}
	need := r.attributes()
	need.Verb = "create"
	return s.require(r, need)
}

// preventEscalation judges a write of a role, a binding or a certificate. On creation, old is nil.
func (s *Server) preventEscalation(r *request, obj, old kinds.Object) error {
	switch {
	case r.unrestricted():
		return nil
	case r.kind.Group != rbacv1.GroupName:
		return s.authorizeSigner(r, obj, old)
	case old != nil && onlyReleases(obj, old):
		return nil
	}
	return s.policy.PreventEscalation(r.user(), r.name, obj, old)
}

// onlyReleases reports whether a write changes no more than a garbage collector would.
func onlyReleases(obj, old kinds.Object) bool {
	rest := kinds.Copy(obj)
	rest.SetOwnerReferences(old.GetOwnerReferences())
	rest.SetFinalizers(old.GetFinalizers())
	rest.SetManagedFields(old.GetManagedFields())
	return equality.Semantic.DeepEqual(rest, old)
}
