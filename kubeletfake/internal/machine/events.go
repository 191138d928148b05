package machine

import (
	"slices"
	"time"
)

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

// Events of one reason are combined from the tenth different message on, until they pause.
const (
	similarEvents = 10
	similarPause  = 10 * time.Minute
)

var listNames = [...]string{
	plainInitContainer: "initContainers", sidecarContainer: "initContainers",
	mainContainer: "containers", ephemeralContainer: "ephemeralContainers",
}

// similar has the last messages of one type and reason.
type similar struct {
	messages []string
	last     time.Time
}

type eventLog struct {
	series  map[Topic]Event
	similar map[Topic]similar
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

func (l *eventLog) combines(topic Topic, now time.Time) bool {
	key := Topic{Type: topic.Type, Reason: topic.Reason}
	s := l.similar[key]
	if now.Sub(s.last) > similarPause {
		s.messages = nil
	}
	if !slices.Contains(s.messages, topic.Message) {
		s.messages = append(s.messages, topic.Message)
	}
	combined := len(s.messages) >= similarEvents
	if combined {
		s.messages = s.messages[1:]
	}
	put(&l.similar, key, similar{s.messages, now})
	return combined
}

func (a *agent) event(container, eventType, reason, message string) {
	topic := Topic{Type: eventType, Reason: reason, Message: message}
	if container != "" {
		_, r := specOf(a.pod, container)
		topic.FieldPath = "spec." + listNames[r] + "{" + container + "}"
	}
	l := &a.events
	key := topic
	if l.combines(topic, a.now) {
		key, topic.Message = Topic{Type: eventType, Reason: reason}, "(combined from similar events): "+message
	}
	e, known := l.series[key]
	if !known {
		e = Event{Serial: len(l.series), First: a.now}
	}
	e.Topic, e.Count, e.Last = topic, e.Count+1, a.now
	if l.allows(eventType, a.now) {
		l.unsent = append(l.unsent, e)
		e.Repeat = true
	}
	put(&l.series, key, e)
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
