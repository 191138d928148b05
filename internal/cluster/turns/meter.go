package turns

import (
	"fmt"
	"time"
)

// budgets say how often one request or reconcile may recur. Without them a loop
// that never pauses would make a virtual minute take a real one.
var budgets = [...]struct {
	steps  int
	window time.Duration
	// byContent counts apart the steps on a collection that differ, such as the creates of many objects.
	byContent bool
}{{2_000, 30 * time.Second, true}, {20_000, time.Hour, false}}

type meter struct {
	bursts  map[burstKey]burst
	finding string
}

type burstKey struct {
	budget  int
	name    string
	content uint64
}

type burst struct {
	began time.Time
	steps int
}

func (m *meter) count(step Step, now time.Time) {
	if m.bursts == nil {
		m.bursts = map[burstKey]burst{}
	}
	for i, budget := range budgets {
		key := burstKey{budget: i, name: step.Name}
		if budget.byContent && step.Collection {
			key.content = step.Content
		}
		b := m.bursts[key]
		if now.Sub(b.began) > budget.window {
			b = burst{began: now}
		}
		if b.steps++; b.steps == budget.steps && m.finding == "" {
			m.finding = fmt.Sprintf("%s recurred %d times in %s", step.Name, b.steps, now.Sub(b.began).Round(time.Millisecond))
		}
		m.bursts[key] = b
	}
}
