package agenda

import (
	"container/heap"
	"time"
)

// An Agenda holds at most one time for each key. Keys due at the same time
// come out in the order in which they were put in. The zero Agenda is empty.
type Agenda[K comparable] struct {
	items  items[K]
	byKey  map[K]*item[K]
	serial uint64
}

// Add makes key due at the given time, unless it is already due sooner.
func (a *Agenda[K]) Add(key K, at time.Time) {
	existing := a.byKey[key]
	if existing != nil && !at.Before(existing.at) {
		return
	}
	a.serial++
	if existing != nil {
		existing.at, existing.serial = at, a.serial
		heap.Fix(&a.items, existing.index)
		return
	}
	if a.byKey == nil {
		a.byKey = map[K]*item[K]{}
	}
	a.byKey[key] = &item[K]{key: key, at: at, serial: a.serial}
	heap.Push(&a.items, a.byKey[key])
}

// Remove drops key, if it is there.
func (a *Agenda[K]) Remove(key K) {
	if existing := a.byKey[key]; existing != nil {
		heap.Remove(&a.items, existing.index)
		delete(a.byKey, key)
	}
}

// Due returns the earliest time, and false if the agenda is empty.
func (a *Agenda[K]) Due() (time.Time, bool) {
	if len(a.items) == 0 {
		return time.Time{}, false
	}
	return a.items[0].at, true
}

// Pop removes and returns the earliest key that is due by now.
func (a *Agenda[K]) Pop(now time.Time) (key K, ok bool) {
	if len(a.items) == 0 || a.items[0].at.After(now) {
		return key, false
	}
	key = a.items[0].key
	a.Remove(key)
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
