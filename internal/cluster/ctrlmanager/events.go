package ctrlmanager

import (
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/recorder"
)

// tick moves the clock after an event. An Event's name comes from the clock, so
// under virtual time two in one reconcile would collide, and one be dropped.
func tick() { time.Sleep(time.Microsecond) }

func (m *gatedManager) GetEventRecorder(name string) recorder.EventRecorder {
	return tickingRecorder{m.Manager.GetEventRecorder(name)}
}

func (m *gatedManager) GetEventRecorderFor(name string) record.EventRecorder {
	return tickingLegacyRecorder{m.Manager.GetEventRecorderFor(name)} //nolint:staticcheck // Controllers still use it.
}

type tickingRecorder struct{ recorder.EventRecorder }

func (r tickingRecorder) Eventf(regarding, related runtime.Object, kind, reason, action, note string, args ...any) {
	r.EventRecorder.Eventf(regarding, related, kind, reason, action, note, args...)
	tick()
}

func (r tickingRecorder) AnnotatedEventf(regarding, related runtime.Object, annotations map[string]string, kind, reason, action, note string, args ...any) {
	r.EventRecorder.AnnotatedEventf(regarding, related, annotations, kind, reason, action, note, args...)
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

func (r tickingLegacyRecorder) AnnotatedEventf(object runtime.Object, annotations map[string]string, kind, reason, format string, args ...any) {
	r.EventRecorder.AnnotatedEventf(object, annotations, kind, reason, format, args...)
	tick()
}
