package store

import (
	"context"
	"io"
	"sync"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
)

// backlog is how far a watcher may fall behind before it is ended, as a real server ends slow ones.
const backlog = 1 << 20

// Watcher queues the changes that one client asked for. It has no goroutine: writers fill it.
type Watcher struct {
	after   uint64
	matches func(*Version) bool
	// wake belongs to the synctest bubble that made the watcher, so waiting on it lets time pass.
	wake chan struct{}

	mu    sync.Mutex
	queue []Event
	ended bool
}

// Watch follows the matching objects from just after a revision, which is no older than Oldest.
// The initial events come first.
func (s *Store) Watch(kind *kinds.Kind, after uint64, matches func(*Version) bool, initial []Event) *Watcher {
	w := &Watcher{after: after, matches: matches, wake: make(chan struct{}, 1), queue: initial}
	t := s.table(kind)
	for _, event := range t.since(after) {
		w.offer(event)
	}
	t.watchers = append(t.watchers, w)
	return w
}

// EndWatches ends the kind's watches once they have delivered what they hold.
func (s *Store) EndWatches(kind *kinds.Kind) {
	t := s.table(kind)
	for _, w := range t.watchers {
		w.end(false)
	}
	t.watchers = nil
}

// offer queues the event as this watcher should see it, and reports whether it wants any more.
func (w *Watcher) offer(event Event) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ended || event.Current.Revision <= w.after {
		return !w.ended
	}
	event, wanted := event.Through(w.matches)
	if !wanted {
		return true
	}
	w.queue = append(w.queue, event)
	w.ended = len(w.queue) >= backlog
	w.signal()
	return !w.ended
}

// Through returns the event as a client with a selector sees it, and whether it does.
func (e Event) Through(matches func(*Version) bool) (Event, bool) {
	was := e.Previous != nil && matches(e.Previous)
	is := e.Type != watch.Deleted && matches(e.Current)
	switch {
	case !was:
		e.Type = watch.Added
	case !is && e.Type != watch.Deleted:
		e.Type, e.Current = watch.Deleted, e.Previous.at(e.Current.Revision)
	}
	return e, was || is
}

func (w *Watcher) signal() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// Next waits for an event. It returns io.EOF when the watch has ended.
func (w *Watcher) Next(ctx context.Context) (Event, error) {
	for ctx.Err() == nil {
		if event, ok, ended := w.pop(); ok {
			return event, nil
		} else if ended {
			return Event{}, io.EOF
		}
		select {
		case <-w.wake:
		case <-ctx.Done():
		}
	}
	w.Stop()
	return Event{}, ctx.Err()
}

func (w *Watcher) pop() (event Event, ok, ended bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.queue) == 0 {
		return Event{}, false, w.ended
	}
	event, w.queue[0] = w.queue[0], Event{}
	w.queue = w.queue[1:]
	return event, true, false
}

// Stop ends the watch at once.
func (w *Watcher) Stop() { w.end(true) }

func (w *Watcher) end(discard bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if discard {
		w.queue = nil
	}
	w.ended = true
	w.signal()
}
