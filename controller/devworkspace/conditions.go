package devworkspace

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// startSequence is the work of a start, in order. A Running workspace has all of it True.
var startSequence = []ConditionType{Started, Resolved, StorageReady, RoutingReady, ServiceAccountReady, DeploymentReady, Ready}

var conditionOrder = slices.Concat(startSequence, []ConditionType{Error, FailedStart, Warning})

const warningMarker = "[warning] "

// Condition returns the condition of the given type, or the zero Condition.
func (s *Status) Condition(kind ConditionType) Condition {
	for _, c := range s.Conditions {
		if c.Type == kind {
			return c
		}
	}
	return Condition{}
}

// IsTrue reports whether the condition of the given type is there, and True.
func (s *Status) IsTrue(kind ConditionType) bool {
	return s.Condition(kind).Status == corev1.ConditionTrue
}

// mergeConditions lists what was observed, and as Unknown whatever else was there before.
func mergeConditions(before *Status, observed map[ConditionType]Condition, now metav1.Time) []Condition {
	var merged []Condition
	for _, kind := range conditionOrder {
		old := before.Condition(kind)
		next, seen := observed[kind]
		switch {
		case kind == FailedStart && before.IsTrue(kind):
			next = old
		case !seen && old.Type == "":
			continue
		case !seen:
			next = Condition{Type: kind, Status: corev1.ConditionUnknown}
		}
		next.LastTransitionTime = now
		if next.Status == old.Status && next.Reason == old.Reason && next.Message == old.Message {
			next.LastTransitionTime = old.LastTransitionTime
		}
		merged = append(merged, next)
	}
	return merged
}

func (s *Status) summary() string {
	if s.IsTrue(Warning) {
		return warningMarker + s.headline()
	}
	return s.headline()
}

func (s *Status) headline() string {
	switch {
	case s.IsTrue(Error):
		return s.Condition(Error).Message
	case s.IsTrue(FailedStart):
		return s.Condition(FailedStart).Message
	case s.Phase == Running && s.MainURL != "":
		return s.MainURL
	case s.Phase == Running:
		return "The workspace is running"
	case s.Phase == Stopping, s.Phase == Stopped:
		return string(s.Phase)
	}
	var lastTrue string
	for _, kind := range startSequence {
		c := s.Condition(kind)
		if c.Status == corev1.ConditionFalse {
			return c.Message
		}
		if c.Status == corev1.ConditionTrue {
			lastTrue = c.Message
		}
	}
	return lastTrue
}
