package ordering

import (
	"fmt"
	"time"
)

// budgets say how often one request or reconcile may recur. Without them a loop
// that never pauses would make a virtual minute take a real one.
var budgets = [...]struct {
	times  int
	window time.Duration
	// byContent counts apart the operations on a collection that differ, such as the creates of many objects.
	byContent bool
}{
	{times: 2_000, window: 30 * time.Second, byContent: true},
	{times: 20_000, window: time.Hour},
}

// A meter finds hot loops.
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
	count int
}

func (m *meter) count(op Operation, now time.Time) {
	if m.bursts == nil {
		m.bursts = map[burstKey]burst{}
	}
	for i, budget := range budgets {
		key := burstKey{budget: i, name: op.Name}
		if budget.byContent && op.Collection {
			key.content = op.Content
		}
		b := m.bursts[key]
		if now.Sub(b.began) > budget.window {
			b = burst{began: now}
		}
		if b.count++; b.count == budget.times && m.finding == "" {
			m.finding = fmt.Sprintf("%s recurred %d times in %s", op.Name, b.count, now.Sub(b.began).Round(time.Millisecond))
		}
		m.bursts[key] = b
	}
}
