// Package queuetest lets tests shut a priority queue down at the one moment that is otherwise a rare race.
package queuetest

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing/synctest"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
)

// A Queue is a queue of strings.
type Queue = workqueue.TypedRateLimitingInterface[string]

// Unwrapped returns the queue as it is.
func Unwrapped(q Queue) Queue { return q }

// handOverHook is a queue's metrics. The queue lowers its depth just before it hands an item over.
type handOverHook func()

func (h handOverHook) Dec()          { h() }
func (handOverHook) Inc()            {}
func (handOverHook) Set(float64)     {}
func (handOverHook) Observe(float64) {}

func (h handOverHook) NewDepthMetric(string) workqueue.GaugeMetric                         { return h }
func (h handOverHook) NewAddsMetric(string) workqueue.CounterMetric                        { return h }
func (h handOverHook) NewLatencyMetric(string) workqueue.HistogramMetric                   { return h }
func (h handOverHook) NewWorkDurationMetric(string) workqueue.HistogramMetric              { return h }
func (h handOverHook) NewUnfinishedWorkSecondsMetric(string) workqueue.SettableGaugeMetric { return h }
func (h handOverHook) NewRetriesMetric(string) workqueue.CounterMetric                     { return h }
func (h handOverHook) NewLongestRunningProcessorSecondsMetric(string) workqueue.SettableGaugeMetric {
	return h
}

// Interrupted calls interrupt in the middle of its first hand-over, and lets all that follows from it happen.
func Interrupted(interrupt func()) Queue {
	hook := handOverHook(sync.OnceFunc(func() {
		interrupt()
		for range 1000 { // The queue's lock is held, and synctest.Wait would wait for those who want it.
			runtime.Gosched()
		}
	}))
	return priorityqueue.New("metered", func(o *priorityqueue.Opts[string]) { o.MetricProvider = hook })
}

// ShutDownInAHandOver returns how many of the workers were told of the shutdown. It must be called in a bubble.
func ShutDownInAHandOver(workers int, wrap func(Queue) Queue) int {
	var q Queue
	q = wrap(Interrupted(func() { q.ShutDown() }))
	var told atomic.Int32
	var group sync.WaitGroup
	for range workers {
		group.Go(func() {
			if _, shutdown := q.Get(); shutdown {
				told.Add(1)
			}
		})
	}
	synctest.Wait()
	q.Add("a")
	group.Wait()
	return int(told.Load())
}
