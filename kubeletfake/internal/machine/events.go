package machine

import "time"

// Topic is what makes two Events the same one, counted twice.
type Topic struct {
	// FieldPath names a container, or is empty for the whole pod.
	FieldPath, Type, Reason, Message string
}

// Event is one to record. It may be lost: nothing asks for it again.
type Event struct {
	Topic
	// Serial tells it from the pod's other Events, together with First.
	Serial      int
	Count       int32
	First, Last time.Time
	// Repeat is true if it was handed out before, with a lower Count.
	Repeat bool
}

// The spam filter lets a burst of each type of Event through for a pod, and then one now and then.
const (
	eventBurst  = 25
	eventRefill = 5 * time.Minute
)

type eventLog struct {
	series map[Topic]Event
	// fullAt is when each type's bucket of tokens will be full again.
	fullAt map[string]time.Time
	unsent []Event
}

func (l *eventLog) allows(eventType string, now time.Time) bool {
	fullAt := l.fullAt[eventType]
	if fullAt.Before(now) {
		fullAt = now
	}
	if fullAt.Sub(now) > (eventBurst-1)*eventRefill {
		return false
	}
	put(&l.fullAt, eventType, fullAt.Add(eventRefill))
	return true
}

func (a *agent) event(container, eventType, reason, message string) {
	topic := Topic{Type: eventType, Reason: reason, Message: message}
	if container != "" {
		topic.FieldPath = "spec.containers{" + container + "}"
		if _, r := specOf(a.pod, container); r != mainContainer {
			topic.FieldPath = "spec.initContainers{" + container + "}"
		}
	}
	l := &a.events
	e, known := l.series[topic]
	if !known {
		e = Event{Topic: topic, Serial: len(l.series), First: a.now}
	}
	e.Count, e.Last = e.Count+1, a.now
	if l.allows(eventType, a.now) {
		l.unsent = append(l.unsent, e)
		e.Repeat = true
	}
	put(&l.series, topic, e)
}

// HasEvents reports whether TakeEvents would return any.
func (p *Pod) HasEvents() bool { return p.agent != nil && len(p.agent.events.unsent) > 0 }

// TakeEvents returns the Events since the last call.
func (p *Pod) TakeEvents() []Event {
	if p.agent == nil {
		return nil
	}
	events := p.agent.events.unsent
	p.agent.events.unsent = nil
	return events
}
