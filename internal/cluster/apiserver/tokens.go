package apiserver

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
	"github.com/podsim/podsim/internal/cluster/identity"
)

// tokenLeeway is how long a token outlives its expiry, and the start of its objects' deletion.
const tokenLeeway = time.Minute

// issueToken serves a ServiceAccount's token subresource.
func (s *Server) issueToken(r *request) (reply, error) {
	decoded, err := r.decodeAnonymous(kinds.TokenRequest)
	if err != nil {
		return reply{}, err
	}
	if decoded, err = s.callMutating(r, decoded, nil, noPlugins); err != nil {
		return reply{}, err
	}
	asked := decoded.(*authenticationv1.TokenRequest)
	if err := s.checkNamespaceOpen(r, asked); err != nil {
		return reply{}, err
	}
	stored, err := s.find(r)
	if err != nil {
		return reply{}, err
	}
	account, spec := stored.Object, &asked.Spec
	if asked.UID != "" && asked.UID != account.GetUID() {
		return reply{}, apierrors.NewConflict(schema.GroupResource{Group: authenticationv1.GroupName, Resource: "TokenRequest"}, r.name,
			fmt.Errorf("the UID in the token request (%s) does not match the UID of the service account (%s)", asked.UID, account.GetUID()))
	}
	spec.ExpirationSeconds = new(ptr.Deref(spec.ExpirationSeconds, 3600))
	if seconds := *spec.ExpirationSeconds; seconds < 600 || seconds > 1<<32 {
		return reply{}, invalid(kinds.TokenRequest.GroupKind(), "",
			field.ErrorList{field.Invalid(field.NewPath("spec", "expirationSeconds"),
				seconds, "may not specify a duration less than 10 minutes, or larger than 2^32 seconds")})
	}
	bound := identity.Bindings{Namespace: r.namespace, Account: referenceTo(account)}
	if spec.BoundObjectRef != nil {
		if err := s.bindToken(&bound, spec.BoundObjectRef); err != nil {
			return reply{}, err
		}
	}
	if len(spec.Audiences) == 0 {
		spec.Audiences = []string{identity.Issuer}
	}
	s.stamp(asked)
	claims := identity.NewClaims(bound, asked.CreationTimestamp.Time, *spec.ExpirationSeconds)
	claims.Audiences, claims.ID, asked.UID = spec.Audiences, string(asked.UID), account.GetUID()
	if err := s.callValidating(r, asked, nil); err != nil {
		return reply{}, err
	}
	asked.Status = authenticationv1.TokenRequestStatus{Token: claims.Token(), ExpirationTimestamp: metav1.Unix(claims.Expires, 0)}
	return answered(asked), nil
}

// decodeAnonymous is decode for a body that may leave out the path's name.
func (r *request) decodeAnonymous(kind *kinds.Kind) (kinds.Object, error) {
	name := r.name
	r.name = ""
	obj, err := r.decode(kind)
	if r.name = name; err != nil {
		return nil, err
	}
	if other := obj.GetName(); other != "" && other != name {
		return nil, invalid(kind.GroupKind(), name,
			field.ErrorList{field.Invalid(field.NewPath("metadata", "name"), other, "must match the service account name if specified")})
	}
	obj.SetName(name)
	return obj, nil
}

func referenceTo(obj kinds.Object) identity.Reference {
	return identity.Reference{Name: obj.GetName(), UID: string(obj.GetUID())}
}

func (s *Server) bindToken(bound *identity.Bindings, ref *authenticationv1.BoundObjectReference) error {
	kind, slot, namespace := kinds.Pod, &bound.Pod, bound.Namespace
	switch named := schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind); named.GroupKind() {
	case kinds.Pod.GroupKind():
	case kinds.Secret.GroupKind():
		kind, slot = kinds.Secret, &bound.Secret
	case kinds.Node.GroupKind():
		kind, slot, namespace = kinds.Node, &bound.Node, ""
	default:
		return apierrors.NewBadRequest("cannot bind token to object of type " + named.String())
	}
	stored := s.store.Get(kind, namespace, ref.Name)
	if stored == nil {
		return apierrors.NewNotFound(kind.GroupResource(), ref.Name)
	}
	*slot = referenceTo(stored.Object)
	if pod, isPod := stored.Object.(*corev1.Pod); isPod {
		if pod.Spec.ServiceAccountName != bound.Account.Name {
			return apierrors.NewBadRequest(fmt.Sprintf(
				"cannot bind token for serviceaccount %q to pod running with different serviceaccount name.", bound.Account.Name))
		}
		bound.Node.Name = pod.Spec.NodeName
		if node := s.store.Get(kinds.Node, "", pod.Spec.NodeName); node != nil {
			bound.Node = referenceTo(node.Object)
		}
	}
	if ref.UID != "" && string(ref.UID) != slot.UID {
		return apierrors.NewConflict(schema.GroupResource{Resource: kind.Kind}, ref.Name, fmt.Errorf(
			"the UID in the bound object reference (%s) does not match the UID in record. "+
				"The object might have been deleted and then recreated",
			ref.UID))
	}
	return nil
}

// authenticate finds who a request's token stands for, if it has one. It is called without the server's lock.
func (s *Server) authenticate(r *request) error {
	if !identity.HasCredentials(r.http.Header) {
		return nil
	}
	scheme, token, _ := strings.Cut(strings.TrimSpace(r.http.Header.Get("Authorization")), " ")
	if !strings.EqualFold(scheme, "bearer") {
		r.caller.claimed = &user.DefaultInfo{Name: user.Anonymous, Groups: []string{user.AllUnauthenticated}}
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var err error
	if r.caller.claimed, _, err = s.holderOf(token, nil); err != nil {
		return apierrors.NewUnauthorized("Unauthorized")
	}
	return nil
}

var errInvalidToken = errors.New("invalid bearer token")

// holderOf returns a token's user, and those of the audiences that it is meant for. With none, it must be for the API server.
func (s *Server) holderOf(token string, audiences []string) (user.Info, []string, error) {
	if len(audiences) == 0 {
		audiences = []string{identity.Issuer}
	}
	if token == identity.AdminToken && slices.Contains(audiences, identity.Issuer) {
		return admin, []string{identity.Issuer}, nil
	}
	claims, genuine := identity.ReadToken(token)
	if !genuine {
		return nil, nil, errInvalidToken
	}
	shared := slices.DeleteFunc(slices.Clone(claims.Audiences), func(a string) bool { return !slices.Contains(audiences, a) })
	err := s.checkBound(claims.Kubernetes)
	switch {
	case len(shared) == 0:
		err = fmt.Errorf("token audiences %q is invalid for the target audiences %q", claims.Audiences, audiences)
	case time.Since(time.Unix(claims.Expires, 0)) > tokenLeeway:
		err = errors.New("service account token has expired")
	}
	if err != nil {
		return nil, nil, fmt.Errorf("[%w, %w]", errInvalidToken, err)
	}
	bound := claims.Kubernetes
	info := serviceaccount.ServiceAccountInfo{
		Namespace: bound.Namespace, Name: bound.Account.Name, UID: bound.Account.UID,
		PodName: bound.Pod.Name, PodUID: bound.Pod.UID, NodeName: bound.Node.Name, NodeUID: bound.Node.UID,
	}
	if claims.ID != "" {
		info.CredentialID = "JTI=" + claims.ID
	}
	holder := info.UserInfo()
	return &user.DefaultInfo{
		Name: holder.GetName(), UID: holder.GetUID(), Groups: append(holder.GetGroups(), user.AllAuthenticated), Extra: holder.GetExtra(),
	}, shared, nil
}

// checkBound fails a token of which an object is gone. A program's own token names no UID, and so needs no object.
func (s *Server) checkBound(bound identity.Bindings) error {
	if bound.Pod.Name != "" { // Its node is only named.
		bound.Node = identity.Reference{}
	}
	for _, b := range []struct {
		kind            *kinds.Kind
		namespace, noun string
		identity.Reference
	}{
		{kinds.ServiceAccount, bound.Namespace, "service account", bound.Account}, {kinds.Secret, bound.Namespace, "secret", bound.Secret},
		{kinds.Pod, bound.Namespace, "pod", bound.Pod}, {kinds.Node, "", "node", bound.Node},
	} {
		if b.UID == "" {
			continue
		}
		switch stored := s.store.Get(b.kind, b.namespace, b.Name); {
		case stored == nil && b.kind == kinds.ServiceAccount:
			return apierrors.NewNotFound(b.kind.GroupResource(), b.Name)
		case stored != nil && string(stored.Object.GetUID()) != b.UID:
			return fmt.Errorf("%s UID (%s) does not match claim (%s)", b.noun, stored.Object.GetUID(), b.UID)
		case stored == nil, stored.Object.GetDeletionTimestamp() != nil &&
			time.Since(stored.Object.GetDeletionTimestamp().Time) > tokenLeeway:
			return errors.New("service account token has been invalidated")
		}
	}
	return nil
}
