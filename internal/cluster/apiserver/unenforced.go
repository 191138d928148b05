package apiserver

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
)

// refuseUnenforced refuses a write that a real server would put to a policy which this one can
// store but not enforce. Letting it through would be a wrong answer.
func (s *Server) refuseUnenforced(r *request, obj, old kinds.Object) error {
	if old != nil {
		return nil
	}
	if r.kind == kinds.Pod || r.kind.Kind == "PersistentVolumeClaim" {
		if ranges := s.store.List(kinds.LimitRange, r.namespace); len(ranges) > 0 {
			return refuse("enforcing LimitRange " + ranges[0].Key)
		}
	}
	if r.namespace != "" && r.kind.Storage != kinds.Event {
		// A quota binds only once its controller has filled in its status.
		for _, quota := range s.store.List(kinds.ResourceQuota, r.namespace) {
			if len(quota.Object.(*corev1.ResourceQuota).Status.Hard) > 0 {
				return refuse("enforcing ResourceQuota " + quota.Key)
			}
		}
	}
	return nil
}
