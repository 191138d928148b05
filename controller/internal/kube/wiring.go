package kube

import (
	"errors"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// GroupVersion is the API group and version of all the reference controllers' kinds.
var GroupVersion = schema.GroupVersion{Group: "podsim.test", Version: "v1"}

// Recheck is how soon to look again after going past the cache. An object that comes and goes while
// a watch is broken causes no event, so only a pass that agrees with the cache may wait for one.
const Recheck = 10 * time.Second

const (
	firstRetry   = 20 * time.Millisecond
	longestRetry = 15 * time.Second
)

// ControllerOptions retries a failed pass within 15 s. The default back-off grows to 17 minutes, and
// would leave failures unreported long after an outage of the API server.
func ControllerOptions() controller.Options {
	return controller.Options{
		RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](firstRetry, longestRetry),
	}
}

// Alarm is the earliest of the times at which a pass wants to be repeated. The zero value is unset.
type Alarm struct{ at time.Time }

// Set moves the alarm forward to t, unless it is set earlier.
func (a *Alarm) Set(t time.Time) {
	if a.at.IsZero() || t.Before(a.at) {
		a.at = t
	}
}

// Due reports whether the deadline has come, and sets the alarm for it if not.
func (a *Alarm) Due(deadline, now time.Time) bool {
	if now.Before(deadline) {
		a.Set(deadline)
		return false
	}
	return true
}

// Result asks for the next pass at the alarm, if it is set.
func (a *Alarm) Result(now time.Time) reconcile.Result {
	if a.at.IsZero() {
		return reconcile.Result{}
	}
	return reconcile.Result{RequeueAfter: max(a.at.Sub(now), time.Millisecond)}
}

// Metric registers c with controller-runtime's registry and returns it, or returns its like if that
// is registered already. It panics if c is invalid.
func Metric[C prometheus.Collector](c C) C {
	err := metrics.Registry.Register(c)
	if err == nil {
		return c
	}
	if dup, ok := errors.AsType[prometheus.AlreadyRegisteredError](err); ok {
		if existing, ok := dup.ExistingCollector.(C); ok {
			return existing
		}
	}
	panic(err)
}

// maxNote is the longest note that the API server accepts in an Event, in bytes.
const maxNote = 1024

// Event records an Event about obj, cutting the note to what the API server accepts.
func Event(recorder events.EventRecorder, obj runtime.Object, eventType, reason, note string) {
	recorder.Eventf(obj, nil, eventType, reason, "Reconcile", "%s", strings.ToValidUTF8(note[:min(len(note), maxNote)], ""))
}
