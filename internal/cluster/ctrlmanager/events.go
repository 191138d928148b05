package ctrlmanager

import (
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/podsim/podsim/internal/upstream"
)

// tick moves the clock after an event. An Event's name comes from the clock, so
// under virtual time two in one reconcile would collide, and one be dropped.
func tick() { time.Sleep(time.Microsecond) }

func withTickingRecorders(m manager.Manager) manager.Manager {
	return upstream.WithEventRecorder(m, func(name string) events.EventRecorder {
		inner := m.GetEventRecorder(name)
		if annotated, ok := inner.(annotatedRecorder); ok {
			return tickingAnnotatedRecorder{tickingRecorder{inner}, annotated}
		}
		return tickingRecorder{inner}
	})
}

func (m *gatedManager) GetEventRecorderFor(name string) record.EventRecorder {
	return tickingLegacyRecorder{m.Manager.GetEventRecorderFor(name)} //nolint:staticcheck // Controllers still use it.
}

type tickingRecorder struct{ events.EventRecorder }

func (r tickingRecorder) Eventf(regarding, related runtime.Object, kind, reason, action, note string, args ...any) {
	r.EventRecorder.Eventf(regarding, related, kind, reason, action, note, args...)
	tick()
}

// annotatedRecorder is what a recorder can also do from controller-runtime v0.25 on.
type annotatedRecorder interface {
	AnnotatedEventf(regarding, related runtime.Object, annotations map[string]string, kind, reason, action, note string, args ...any)
}

type tickingAnnotatedRecorder struct {
	tickingRecorder
	inner annotatedRecorder
}

func (r tickingAnnotatedRecorder) AnnotatedEventf(
	regarding, related runtime.Object, annotations map[string]string, kind, reason, action, note string, args ...any,
) {
	r.inner.AnnotatedEventf(regarding, related, annotations, kind, reason, action, note, args...)
	tick()
}

type tickingLegacyRecorder struct{ record.EventRecorder }

func (r tickingLegacyRecorder) Event(object runtime.Object, kind, reason, message string) {
	r.EventRecorder.Event(object, kind, reason, message)
	tick()
}

func (r tickingLegacyRecorder) Eventf(object runtime.Object, kind, reason, format string, args ...any) {
	r.EventRecorder.Eventf(object, kind, reason, format, args...)
	tick()
}

func (r tickingLegacyRecorder) AnnotatedEventf(object runtime.Object, annotations map[string]string, kind, reason, format string,
	args ...any) {
	r.EventRecorder.AnnotatedEventf(object, annotations, kind, reason, format, args...)
	tick()
}
