package apiserver

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
	"github.com/podsim/podsim/internal/cluster/clients"
	"github.com/podsim/podsim/internal/cluster/identity"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/sim/trace"
)

var admin = &user.DefaultInfo{Name: "admin", UID: "admin", Groups: []string{user.SystemPrivilegedGroup, user.AllAuthenticated}}

// itself is whom the server's own writes count as.
var itself = &user.DefaultInfo{Name: user.APIServerUser, Groups: []string{user.SystemPrivilegedGroup, user.AllAuthenticated}}

// A caller is who sent a request.
type caller struct {
	// claimed is set if the request has a token or impersonates. Any other has all rights, whatever its user.
	claimed user.Info
	// node is where the kubelet's request comes from, if its path tells.
	node string
}

// user returns whom the request counts as. The caller must not change it.
func (r *request) user() user.Info {
	actor := r.http.Header.Get(clients.ActorHeader)
	switch component := identity.Component(actor); {
	case r.caller.claimed != nil:
		return r.caller.claimed
	case component != nil:
		return component
	case actor == trace.ActorKubelet:
		return identity.Kubelet(cmp.Or(r.caller.node, runspec.NodeName(1)))
	}
	return admin
}

// noteNode finds which kubelet writes. One client serves all the fake nodes.
func (s *Server) noteNode(r *request) {
	if r.actor != trace.ActorKubelet {
		return
	}
	if r.kind == kinds.Node || r.kind.Kind == "Lease" {
		r.caller.node = r.name
	} else if pod := s.store.Get(kinds.Pod, r.namespace, r.name); pod != nil && r.kind == kinds.Pod {
		r.caller.node = pod.Object.(*corev1.Pod).Spec.NodeName
	}
}
