package memberset

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ConditionType names a condition of a set or of a member.
type ConditionType string

// The conditions. A set has Ready and PodSchedulingFailure; a member has Ready and the rest.
const (
	Ready                 ConditionType = "Ready"
	PodSchedulingFailure  ConditionType = "PodSchedulingFailure"
	Scheduled             ConditionType = "Scheduled"
	Active                ConditionType = "Active"
	Started               ConditionType = "Started"
	Serving               ConditionType = "Serving"
	Reachable             ConditionType = "Reachable"
	MemberMaintenanceMode ConditionType = "MemberMaintenanceMode"
	ArchitectureMismatch  ConditionType = "ArchitectureMismatch"
	UpgradeFailed         ConditionType = "UpgradeFailed"
	Terminating           ConditionType = "Terminating"
	Terminated            ConditionType = "Terminated"
)

// Reasons for Terminated.
const (
	ReasonSucceeded = "Succeeded"
	ReasonFailed    = "Failed"
	ReasonPodGone   = "PodGone"
)

// Condition is one fact about a set or a member.
//
// +kubebuilder:object:generate=true
type Condition struct {
	Type    ConditionType          `json:"type"`
	Status  corev1.ConditionStatus `json:"status"`
	Reason  string                 `json:"reason,omitempty"`
	Message string                 `json:"message,omitempty"`
	// LastTransitionTime is when the status last changed.
	LastTransitionTime metav1.Time `json:"lastTransitionTime,omitzero"`
}

// Conditions has at most one condition of each type.
type Conditions []Condition

// Get returns the condition of the given type, or the zero Condition.
func (cs Conditions) Get(kind ConditionType) Condition {
	if i := cs.index(kind); i >= 0 {
		return cs[i]
	}
	return Condition{}
}

// IsTrue reports whether the condition of the given type is there, and True.
func (cs Conditions) IsTrue(kind ConditionType) bool {
	return cs.Get(kind).Status == corev1.ConditionTrue
}

func (cs Conditions) index(kind ConditionType) int {
	return slices.IndexFunc(cs, func(c Condition) bool { return c.Type == kind })
}

// set reports whether the condition's status changed.
func (cs *Conditions) set(kind ConditionType, holds bool, reason, message string, now time.Time) bool {
	next := Condition{Type: kind, Status: corev1.ConditionFalse, Reason: reason, Message: message, LastTransitionTime: stamp(now)}
	if holds {
		next.Status = corev1.ConditionTrue
	}
	i := cs.index(kind)
	if i < 0 {
		*cs = append(*cs, next)
		return true
	}
	changed := (*cs)[i].Status != next.Status
	if !changed {
		next.LastTransitionTime = (*cs)[i].LastTransitionTime
	}
	(*cs)[i] = next
	return changed
}

func (cs *Conditions) remove(kind ConditionType) {
	*cs = slices.DeleteFunc(*cs, func(c Condition) bool { return c.Type == kind })
}

// stamp is t as the API server stores it.
func stamp(t time.Time) metav1.Time { return metav1.NewTime(t.Truncate(time.Second)) }
