package identity

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"

	"github.com/podsim/podsim/internal/cluster/clients"
	"github.com/podsim/podsim/internal/cluster/rbac"
	"github.com/podsim/podsim/internal/runspec"
)

// Account returns the user that a ServiceAccount is.
func Account(namespace, name string) *user.DefaultInfo {
	return &user.DefaultInfo{
		Name: serviceaccount.MakeUsername(namespace, name), Groups: append(serviceaccount.MakeGroupNames(namespace), user.AllAuthenticated),
	}
}

// UserOf returns the name of a controller's user, or "" if it has all rights.
func UserOf(controller *runspec.Controller) string {
	if controller == nil || controller.ServiceAccount == "" {
		return ""
	}
	namespace, name, _ := strings.Cut(controller.ServiceAccount, "/")
	return serviceaccount.MakeUsername(namespace, name)
}

// ControllerTransport carries a controller's requests, as its ServiceAccount if it has one. Those that bring
// a token go to anonymous, which must add no credentials to them, and the rest to admin.
func ControllerTransport(controller *runspec.Controller, admin, anonymous http.RoundTripper) (http.RoundTripper, error) {
	t := asController{admin: admin, anonymous: anonymous}
	if controller != nil && controller.ServiceAccount != "" {
		namespace, name, ok := strings.Cut(controller.ServiceAccount, "/")
		if !ok {
			return nil, fmt.Errorf("the ServiceAccount %q is not of the form namespace/name", controller.ServiceAccount)
		}
		t.account = Account(namespace, name)
	}
	return t, nil
}

// HasCredentials reports whether a request brings its own. An empty token, as from a kubeconfig that has none, is none.
func HasCredentials(header http.Header) bool {
	given := strings.TrimSpace(header.Get("Authorization"))
	return given != "" && given != "Bearer"
}

type asController struct {
	account          *user.DefaultInfo // nil for all rights
	admin, anonymous http.RoundTripper
}

func (t asController) RoundTrip(req *http.Request) (*http.Response, error) {
	switch {
	case HasCredentials(req.Header):
		return t.anonymous.RoundTrip(req)
	case t.account == nil:
		return t.admin.RoundTrip(req)
	case Impersonates(req.Header):
		return t.impersonate(req)
	}
	named := *req
	named.Header = req.Header.Clone()
	named.Header.Set(authenticationv1.ImpersonateUserHeader, t.account.Name)
	return t.admin.RoundTrip(&named)
}

// impersonate asks first whether the account may, since the server would go by the administrator's rights.
func (t asController) impersonate(req *http.Request) (*http.Response, error) {
	_, needs, err := Impersonation(req.Header, t.account)
	if err != nil { // It names no user, so the server rejects it.
		return t.admin.RoundTrip(req)
	}
	for _, need := range needs {
		verdict, err := t.review(req, need)
		if err == nil && verdict.Allowed {
			continue
		}
		if req.Body != nil {
			_ = req.Body.Close()
		}
		if err != nil {
			return nil, fmt.Errorf("asking whether %s may impersonate: %w", t.account.Name, err)
		}
		return clients.StatusResponse(req, rbac.Forbidden(need, verdict.Reason).ErrStatus), nil
	}
	return t.admin.RoundTrip(req)
}

func (t asController) review(req *http.Request, need authorizer.AttributesRecord) (*authorizationv1.SubjectAccessReviewStatus, error) {
	review := authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: t.account.Name, Groups: t.account.Groups,
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Verb: need.Verb, Group: need.APIGroup, Resource: need.Resource, Subresource: need.Subresource,
			Namespace: need.Namespace, Name: need.Name,
		},
	}}
	body, err := json.Marshal(review)
	if err != nil {
		return nil, err
	}
	url := req.URL.Scheme + "://" + req.URL.Host + "/apis/authorization.k8s.io/v1/subjectaccessreviews"
	ask, err := http.NewRequestWithContext(req.Context(), http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	ask.Header.Set("Content-Type", runtime.ContentTypeJSON)
	resp, err := t.admin.RoundTrip(ask)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusCreated {
		return nil, fmt.Errorf("the answer was %s", resp.Status)
	}
	return &review.Status, json.NewDecoder(resp.Body).Decode(&review)
}
