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
}{{2_000, 30 * time.Second}, {20_000, time.Hour}}

type meter struct {
	bursts  map[string]*[len(budgets)]burst
	finding string
}

type burst struct {
	began time.Time
	steps int
}

func (m *meter) count(name string, now time.Time) {
	if m.bursts == nil {
		m.bursts = map[string]*[len(budgets)]burst{}
	}
	if m.bursts[name] == nil {
		m.bursts[name] = new([len(budgets)]burst)
	}
	for i, budget := range budgets {
		b := &m.bursts[name][i]
		if now.Sub(b.began) > budget.window {
			*b = burst{began: now}
		}
		if b.steps++; b.steps == budget.steps && m.finding == "" {
			m.finding = fmt.Sprintf("%s recurred %d times in %s", name, b.steps, now.Sub(b.began).Round(time.Millisecond))
		}
	}
}
