package apiserver

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
	"github.com/podsim/podsim/internal/cluster/apiserver/ownership"
	"github.com/podsim/podsim/internal/cluster/quota"
)

// serverActor is whom a trace names for the API server's own writes.
const serverActor = "kube-apiserver"

// limitRanges returns those that a write must keep to. On creation, old is nil.
func (s *Server) limitRanges(r *request, obj, old kinds.Object) (all []*corev1.LimitRange) {
	_, isClaim := obj.(*corev1.PersistentVolumeClaim)
	limited := isClaim && r.subresource == "" || r.kind == kinds.Pod && (old == nil || r.subresource == "resize")
	if !limited || old != nil && old.GetDeletionTimestamp() != nil {
		return nil
	}
	for _, v := range s.store.List(kinds.LimitRange, r.namespace) {
		all = append(all, v.Object.(*corev1.LimitRange))
	}
	return all
}

// defaultResources is the LimitRanges' part in changing an object. It comes before all others'.
func (s *Server) defaultResources(r *request, obj, old kinds.Object) {
	if pod, isPod := obj.(*corev1.Pod); isPod {
		for _, limits := range s.limitRanges(r, obj, old) {
			quota.DefaultResources(pod, limits)
		}
	}
}

// checkLimits is the first judge of a valid object.
func (s *Server) checkLimits(r *request, obj, old kinds.Object) error {
	for _, limits := range s.limitRanges(r, obj, old) {
		if err := quota.CheckLimits(obj, limits); err != nil {
			return r.forbidden(obj, err)
		}
	}
	return nil
}

// chargeQuotas is the last judge of a valid object. As on a real server, the charge stays if the write then fails.
func (s *Server) chargeQuotas(r *request, obj, old kinds.Object) error {
	if r.namespace == "" || s.store.Empty(kinds.ResourceQuota) {
		return nil
	}
	var quotas []*corev1.ResourceQuota
	for _, v := range s.store.List(kinds.ResourceQuota, r.namespace) {
		quotas = append(quotas, v.Object.(*corev1.ResourceQuota))
	}
	charged, err := quota.Charge(quotas, quota.Write{Resource: r.kind.GroupResource(), Subresource: r.subresource, Object: obj, Old: old})
	if err != nil {
		return r.forbidden(obj, err)
	}
	if r.dryRun {
		return nil
	}
	for _, q := range charged {
		before := s.store.Get(kinds.ResourceQuota, q.Namespace, q.Name)
		writes := before.Writes
		if len(q.ManagedFields) == 0 {
			writer := ownership.Writer{Kind: kinds.ResourceQuota, Subresource: "status", Manager: serverActor}
			writes = writes.Add(ownership.Write{Writer: writer, Before: before.Object, After: q, Stored: q, Time: kinds.Now()}, nil)
		}
		s.changed(serverActor, s.store.Put(kinds.ResourceQuota, q, writes))
	}
	return nil
}
