package live

import (
	"net/http"
	"slices"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/podsim/podsim/internal/cluster/changes"
	"github.com/podsim/podsim/internal/cluster/clients"
	"github.com/podsim/podsim/internal/cluster/identity"
	"github.com/podsim/podsim/internal/cluster/route"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/sim/trace"
)

// asComponents has webhooks and policies see the writes of the fake kubelet and the stand-ins under the names of the real ones.
type asComponents struct {
	watcher *changes.Watcher
	next    http.RoundTripper
}

func (t asComponents) RoundTrip(req *http.Request) (*http.Response, error) {
	actor := req.Header.Get(clients.ActorHeader)
	as := identity.Component(actor)
	if actor == trace.ActorKubelet {
		as = identity.Kubelet(t.nodeOf(req))
	}
	if as == nil || req.Method == http.MethodGet {
		return t.next.RoundTrip(req)
	}
	named := *req
	named.Header = req.Header.Clone()
	named.Header.Set(authenticationv1.ImpersonateUserHeader, as.Name)
	named.Header[authenticationv1.ImpersonateGroupHeader] = slices.Concat(as.Groups, []string{user.SystemPrivilegedGroup})
	return t.next.RoundTrip(&named)
}

func (t asComponents) nodeOf(req *http.Request) string {
	switch info, _ := route.Of(req); {
	case info.Name == "":
	case info.Resource == "nodes" || info.Resource == "leases":
		return info.Name
	case info.Resource == "pods":
		if pod := t.watcher.Find(corev1.Resource("pods"), types.NamespacedName{Namespace: info.Namespace, Name: info.Name}); pod != nil {
			return trace.As[corev1.Pod](pod).Spec.NodeName
		}
	}
	return runspec.NodeName(1)
}
