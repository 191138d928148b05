package standin

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Like client-go's recorder, a stand-in reports a burst of Events about one object, then one every five minutes.
const (
	eventBurst  = 25
	eventRefill = 5 * time.Minute
)

// schedulerActions go with the scheduler's reasons. It writes Events in the newer style: with an action, an
// eventTime and a series, and with no source, count or timestamps.
var schedulerActions = map[string]string{"Scheduled": "Binding", "FailedScheduling": "Scheduling", "Preempted": "Preempting"}

// eventLog remembers the Events about one object, so that a repeat raises a count.
type eventLog struct {
	sent    map[eventText]sentEvent
	spentTo time.Time // the allowance is whole again at this time
}

type eventText struct{ reason, message string }

type sentEvent struct {
	name  string
	count int32
}

func (l *eventLog) allows(now time.Time) bool {
	if l.spentTo.Before(now) {
		l.spentTo = now
	}
	if l.spentTo.Sub(now) > (eventBurst-1)*eventRefill {
		return false
	}
	l.spentTo = l.spentTo.Add(eventRefill)
	return true
}

func (c *client) note(ctx context.Context, about object, reason, format string, args ...any) {
	c.event(ctx, about, corev1.EventTypeNormal, eventText{reason, fmt.Sprintf(format, args...)})
}

func (c *client) warn(ctx context.Context, about object, reason, format string, args ...any) {
	c.event(ctx, about, corev1.EventTypeWarning, eventText{reason, fmt.Sprintf(format, args...)})
}

// event records an Event. As in a real cluster, one that cannot be stored is lost.
func (c *client) event(ctx context.Context, about object, severity string, text eventText) {
	now, log := metav1.Now(), c.plane.events[about.GetUID()]
	if log == nil {
		log = &eventLog{sent: map[eventText]sentEvent{}}
		c.plane.events[about.GetUID()] = log
	}
	if !log.allows(now.Time) {
		return
	}
	namespace := about.GetNamespace()
	if namespace == "" {
		namespace = metav1.NamespaceDefault
	}
	events := c.api().CoreV1().Events(namespace)
	if sent, ok := log.sent[text]; ok {
		sent.count++
		log.sent[text] = sent
		patch := fmt.Appendf(nil, `{"count":%d,"lastTimestamp":%q}`, sent.count, now.UTC().Format(time.RFC3339))
		if schedulerActions[text.reason] != "" {
			patch = fmt.Appendf(nil, `{"series":{"count":%d,"lastObservedTime":%q}}`, sent.count, now.UTC().Format(metav1.RFC3339Micro))
		}
		if _, err := events.Patch(ctx, sent.name, types.MergePatchType, patch, metav1.PatchOptions{}); err == nil {
			return
		}
	}
	// Names come from the clock, which on the memory backend stands still between Events.
	c.plane.lastEvent = max(c.plane.lastEvent+1, now.UnixNano())
	name := fmt.Sprintf("%.230s.%x", about.GetName(), c.plane.lastEvent)
	log.sent[text] = sentEvent{name, 1}
	apiVersion, kind := c.kindOfStored(about).ToAPIVersionAndKind()
	event := &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: apiVersion, Kind: kind, Namespace: about.GetNamespace(), Name: about.GetName(),
			UID: about.GetUID(), ResourceVersion: about.GetResourceVersion(),
		},
		Type: severity, Reason: text.reason, Message: text.message,
		ReportingController: c.component, Action: schedulerActions[text.reason],
	}
	if event.Action != "" {
		event.EventTime, event.ReportingInstance = metav1.NewMicroTime(now.Truncate(time.Microsecond)), c.component+"-podsim"
	} else {
		event.Source.Component, event.FirstTimestamp, event.LastTimestamp, event.Count = c.component, now, now, 1
	}
	_, _ = events.Create(ctx, event, metav1.CreateOptions{})
}
