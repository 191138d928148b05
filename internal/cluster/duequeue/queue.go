package duequeue

import (
	"container/heap"
	"time"
)

// A Queue holds at most one time for each key. Keys due at the same time
// come out in the order in which they were put in. The zero Queue is empty.
type Queue[K comparable] struct {
	items  items[K]
	byKey  map[K]*item[K]
	serial uint64
}

// Add makes key due at the given time, unless it is already due sooner.
func (q *Queue[K]) Add(key K, at time.Time) {
	existing := q.byKey[key]
	if existing != nil && !at.Before(existing.at) {
		return
	}
	q.serial++
	if existing != nil {
		existing.at, existing.serial = at, q.serial
		heap.Fix(&q.items, existing.index)
		return
	}
	if q.byKey == nil {
		q.byKey = map[K]*item[K]{}
	}
	q.byKey[key] = &item[K]{key: key, at: at, serial: q.serial}
	heap.Push(&q.items, q.byKey[key])
}

// Remove drops key, if it is there.
func (q *Queue[K]) Remove(key K) {
	if existing := q.byKey[key]; existing != nil {
		heap.Remove(&q.items, existing.index)
		delete(q.byKey, key)
	}
}

// Due returns the earliest time, and false if the queue is empty.
func (q *Queue[K]) Due() (time.Time, bool) {
	if len(q.items) == 0 {
		return time.Time{}, false
	}
	return q.items[0].at, true
}

// Pop removes and returns the earliest key that is due by now.
func (q *Queue[K]) Pop(now time.Time) (key K, ok bool) {
	if len(q.items) == 0 || q.items[0].at.After(now) {
		return key, false
	}
	key = q.items[0].key
	q.Remove(key)
	return key, true
}

type item[K comparable] struct {
	key    K
	at     time.Time
	serial uint64
	index  int
}

type items[K comparable] []*item[K]

func (h items[K]) Len() int { return len(h) }

func (h items[K]) Less(i, j int) bool {
	if order := h[i].at.Compare(h[j].at); order != 0 {
		return order < 0
	}
	return h[i].serial < h[j].serial
}

func (h items[K]) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].index, h[j].index = i, j
}

func (h *items[K]) Push(x any) {
	added := x.(*item[K])
	added.index = len(*h)
	*h = append(*h, added)
}

func (h *items[K]) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
