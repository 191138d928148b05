package membersettest

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsim/podsim/controller/internal/podstatus"
	ms "github.com/podsim/podsim/controller/memberset"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/sim/trace"
)

// This file reads the truth from the trace, without the controller's own code.

var (
	nodeKind      = schema.GroupKind{Kind: "Node"}
	configMapKind = schema.GroupKind{Kind: "ConfigMap"}
	podKind       = schema.GroupKind{Kind: "Pod"}
)

func setOf(s *properties.State) *ms.MemberSet { return trace.As[ms.MemberSet](s.Object) }

// isManaged reports whether the controller is still meant to look after the set's members.
func isManaged(s *properties.State) bool { return s.Exists && s.Object.Meta().DeletionTimestamp == nil }

// podOf returns the pod that the member's status names, or nil if that is gone.
func podOf(s *properties.State, m *ms.Member) *corev1.Pod {
	if o, exists := s.World.Last(m.PodUID); exists {
		return o.Pod()
	}
	return nil
}

func groupOf(set *ms.MemberSet, m *ms.Member) ms.Group {
	if i := slices.IndexFunc(set.Spec.Groups, func(g ms.Group) bool { return g.Name == m.Group }); i >= 0 {
		return set.Spec.Groups[i]
	}
	return ms.Group{}
}

func memberByID(set *ms.MemberSet, id string) *ms.Member {
	if i := slices.IndexFunc(set.Status.Members, func(m ms.Member) bool { return m.ID == id }); i >= 0 {
		return &set.Status.Members[i]
	}
	return nil
}

func serverRuns(pod *corev1.Pod) bool {
	return podstatus.Container(pod, ms.ServerContainer).State.Running != nil && !podstatus.Ended(pod)
}

// death says why a pod is plainly dead, or returns "".
func death(pod *corev1.Pod) string {
	if pod == nil {
		return "is gone"
	}
	server := podstatus.Container(pod, ms.ServerContainer).State
	switch {
	case podstatus.Ended(pod):
		return "has ended"
	case server.Terminated != nil && pod.Spec.RestartPolicy == corev1.RestartPolicyNever:
		return "has lost its server"
	case server.Waiting != nil && server.Waiting.Reason == podstatus.CrashLoopBackOff:
		return "is in CrashLoopBackOff"
	}
	return ""
}

// eachMember checks the members of a set that is still looked after.
func eachMember(check func(*properties.State, *ms.Member) error) properties.Check {
	return func(s *properties.State) error {
		if !isManaged(s) {
			return nil
		}
		members := setOf(s).Status.Members
		for i := range members {
			if err := check(s, &members[i]); err != nil {
				return &memberError{members[i].ID, err}
			}
		}
		return nil
	}
}

// eachWritten checks the members whenever the set is written. A new member was the zero Member.
func eachWritten(check func(s *properties.State, was, is *ms.Member) error) properties.Check {
	members := eachMember(func(s *properties.State, is *ms.Member) error {
		if was := memberByID(trace.As[ms.MemberSet](s.Entry.Previous), is.ID); was != nil {
			return check(s, was, is)
		}
		return check(s, &ms.Member{}, is)
	})
	return func(s *properties.State) error {
		if s.Entry.Object != s.Object || s.Entry.Previous == nil {
			return nil
		}
		return members(s)
	}
}

type memberError struct {
	id string
	error
}

func (e *memberError) Error() string { return "member " + e.id + " " + e.error.Error() }
