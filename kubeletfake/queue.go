package kubeletfake

import (
	"container/heap"
	"context"
	"time"
)

// task is a recurring unit of work. It is in its queue only while it has something to do.
type task struct {
	// run is called with the Kubelet locked, and may unlock it for API calls.
	run func(context.Context) error
	at  time.Time
	// order settles ties, so that a run replays.
	order   int
	index   int
	queued  bool
	running bool
}

func (t *task) before(other *task) bool {
	if t.at.Equal(other.at) {
		return t.order < other.order
	}
	return t.at.Before(other.at)
}

// queue is a heap of tasks, the earliest first.
type queue []*task

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return q[i].before(q[j]) }

func (q queue) Swap(i, j int) {
	q[i], q[j] = q[j], q[i]
	q[i].index, q[j].index = i, j
}

func (q *queue) Push(x any) {
	t := x.(*task)
	t.index, t.queued = len(*q), true
	*q = append(*q, t)
}

func (q *queue) Pop() any {
	last := len(*q) - 1
	t := (*q)[last]
	(*q)[last], *q, t.queued = nil, (*q)[:last], false
	return t
}

// set moves a task to a time, or with the zero time takes it out. A task that is running is left
// alone: it sets itself as it ends.
func (q *queue) set(t *task, at time.Time) {
	switch t.at = at; {
	case t.running:
	case at.IsZero() && t.queued:
		heap.Remove(q, t.index)
	case t.queued:
		heap.Fix(q, t.index)
	case !at.IsZero():
		heap.Push(q, t)
	}
}

// earliest returns the earlier of two times, of which the zero time is never.
func earliest(x, y time.Time) time.Time {
	if x.IsZero() || !y.IsZero() && y.Before(x) {
		return y
	}
	return x
}

// retry spaces out the attempts after an API error.
type retry struct {
	wait time.Duration
	at   time.Time
}

const (
	firstRetry = 200 * time.Millisecond
	maxRetry   = 10 * time.Second
)

func (r *retry) note(err error) {
	if err == nil {
		*r = retry{}
		return
	}
	r.wait = min(max(2*r.wait, firstRetry), maxRetry)
	r.at = time.Now().Add(r.wait)
}
