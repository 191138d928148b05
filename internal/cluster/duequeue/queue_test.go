package duequeue_test

import (
	"slices"
	"testing"
	"time"

	"github.com/podsim/podsim/internal/cluster/duequeue"
)

func TestKeysComeOutByTimeThenByArrival(t *testing.T) {
	second := func(n int64) time.Time { return time.Unix(n, 0) }
	var a duequeue.Queue[string]
	a.Add("late", second(9))
	a.Add("moved up", second(5))
	a.Add("first", second(1))
	a.Add("removed", second(1))
	a.Add("second", second(1))
	a.Add("first", second(7))
	a.Add("moved up", second(1))
	a.Remove("removed")

	var got []string
	for key, ok := a.Pop(second(8)); ok; key, ok = a.Pop(second(8)) {
		got = append(got, key)
	}
	if want := []string{"first", "second", "moved up"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if at, ok := a.Due(); !ok || !at.Equal(second(9)) {
		t.Errorf("next due: %v, %t", at, ok)
	}
}
