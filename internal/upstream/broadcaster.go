package upstream

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/events"
)

const (
	broadcasterType = "k8s.io/client-go/tools/events.(*eventBroadcasterImpl)."
	// deepestStack is far more than the calls between the broadcaster and a transport.
	deepestStack = 64
)

// lockedMethods are the methods of client-go's event broadcaster that send requests while they hold its mutex.
var lockedMethods = []string{"finishSeries", "refreshExistingEventSeries"}

// UnderBroadcasterLock reports whether the calling goroutine holds the mutex of client-go's event broadcaster.
// If it then waited for its turn, the next event would wait for the mutex, and that stops a virtual clock.
func UnderBroadcasterLock() bool { return lockedMethodOnStack() != "" }

func lockedMethodOnStack() string {
	var callers [deepestStack]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers[:])])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if method, ok := strings.CutPrefix(frame.Function, broadcasterType); ok && slices.Contains(lockedMethods, method) {
			return method
		}
	}
	return ""
}

// seriesTime is longer than the broadcaster takes to refresh a series of events (30 minutes) or to finish one (12).
const seriesTime = 35 * time.Minute

// checkBroadcaster has a broadcaster refresh and finish a series, and sees which of its methods send the requests.
func checkBroadcaster() error {
	sink := &methodSink{}
	var notStarted error
	_, err := RunInBubble(func() {
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		broadcaster := events.NewBroadcaster(sink)
		defer broadcaster.Shutdown()
		if notStarted = broadcaster.StartRecordingToSinkWithContext(ctx); notStarted != nil {
			return
		}
		recorder, pod := broadcaster.NewRecorder(scheme.Scheme, "podsim"), &corev1.ObjectReference{Kind: "Pod", Name: "sample"}
		for began := time.Now(); time.Since(began) < seriesTime; time.Sleep(time.Minute) {
			recorder.Eventf(pod, pod, corev1.EventTypeNormal, "Sample", "Sample", "")
		}
		time.Sleep(seriesTime)
	})
	if err := cmp.Or(err, notStarted); err != nil {
		return err
	}
	for _, method := range lockedMethods {
		if _, seen := sink.methods.Load(method); !seen {
			return clientGo.Mismatch("the method %s%s", broadcasterType, method)
		}
	}
	return nil
}

// A methodSink accepts every event, and notes which of the locked methods sent it.
type methodSink struct{ methods sync.Map }

func (s *methodSink) Create(_ context.Context, event *eventsv1.Event) (*eventsv1.Event, error) {
	s.methods.Store(lockedMethodOnStack(), true)
	return event, nil
}

func (s *methodSink) Update(ctx context.Context, event *eventsv1.Event) (*eventsv1.Event, error) {
	return s.Create(ctx, event)
}

func (s *methodSink) Patch(ctx context.Context, event *eventsv1.Event, _ []byte) (*eventsv1.Event, error) {
	return s.Create(ctx, event)
}
