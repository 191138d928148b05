package kinds

import (
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
)

// otherEventVersion converts between the two APIs that show the same Events.
func otherEventVersion(obj Object) Object {
	if e, ok := obj.(*eventsv1.Event); ok {
		return &corev1.Event{
			ObjectMeta: e.ObjectMeta, InvolvedObject: e.Regarding, Related: e.Related,
			Reason: e.Reason, Message: e.Note, Type: e.Type, Action: e.Action,
			EventTime: e.EventTime, Series: (*corev1.EventSeries)(e.Series),
			ReportingController: e.ReportingController, ReportingInstance: e.ReportingInstance,
			Source: e.DeprecatedSource, Count: e.DeprecatedCount,
			FirstTimestamp: e.DeprecatedFirstTimestamp, LastTimestamp: e.DeprecatedLastTimestamp,
		}
	}
	e := obj.(*corev1.Event)
	return &eventsv1.Event{
		ObjectMeta: e.ObjectMeta, Regarding: e.InvolvedObject, Related: e.Related,
		Reason: e.Reason, Note: e.Message, Type: e.Type, Action: e.Action,
		EventTime: e.EventTime, Series: (*eventsv1.EventSeries)(e.Series),
		ReportingController: e.ReportingController, ReportingInstance: e.ReportingInstance,
		DeprecatedSource: e.Source, DeprecatedCount: e.Count,
		DeprecatedFirstTimestamp: e.FirstTimestamp, DeprecatedLastTimestamp: e.LastTimestamp,
	}
}
