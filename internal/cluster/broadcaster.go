package cluster

import (
	"runtime"
	"strings"
)

// underBroadcasterLock reports whether the calling goroutine is client-go's event broadcaster, tidying its
// series. It holds a mutex meanwhile, so were its request to wait, the next event would stop the virtual clock.
func underBroadcasterLock(call call) bool {
	if call.resource != "events" || !call.isWrite() {
		return false
	}
	var callers [64]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers[:])])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		method, ok := strings.CutPrefix(frame.Function, "k8s.io/client-go/tools/events.(*eventBroadcasterImpl).")
		if ok && (method == "finishSeries" || method == "refreshExistingEventSeries") {
			return true
		}
	}
	return false
}
