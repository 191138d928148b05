package upstream

import (
	"reflect"
	"runtime"
	"strings"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// The names of apimachinery's default error handlers contain these.
const (
	loggingHandler = "logError"
	backoffHandler = "backoffError"
)

// dropErrorBackoff removes the error handler that limits the rate of errors. It remembers the real time of its last
// call, which is decades ahead of a bubble's clock, and would sleep until then.
func dropErrorBackoff() error {
	var kept []utilruntime.ErrorHandler
	for _, handler := range utilruntime.ErrorHandlers {
		switch name, builtIn := handlerName(handler); {
		case !builtIn || strings.Contains(name, loggingHandler):
			kept = append(kept, handler)
		case !strings.Contains(name, backoffHandler):
			return apimachinery.Mismatch("its ErrorHandlers to be %s and %s, and does not know %s", loggingHandler, backoffHandler, name)
		}
	}
	utilruntime.ErrorHandlers = kept
	return nil
}

// handlerName names an error or panic handler, and says whether it is apimachinery's own rather than the program's.
func handlerName(handler any) (name string, builtIn bool) {
	name = runtime.FuncForPC(reflect.ValueOf(handler).Pointer()).Name()
	return name, strings.HasPrefix(name, apimachinery.Module+"/")
}
