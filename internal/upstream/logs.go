package upstream

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-logr/logr"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// How apimachinery logs a panic that it or controller-runtime has recovered.
const (
	panicMessage  = "Observed a panic"
	panicValueKey = "panic"
	panicStackKey = "stacktrace"
)

// routineMessages begin the lines that every manager logs as it starts and stops. They are not checked at run time:
// a change would only make reports longer.
var routineMessages = []string{
	"Starting EventSource", "Starting Controller", "Starting workers", "Shutdown signal received",
	"All workers finished", "Stopping and waiting for", "Wait completed, proceeding", "Feature gate default state",
}

// reconcileKeys are on every line that a reconcile logs.
var reconcileKeys = []string{"controller", "controllerGroup", "controllerKind", "namespace", "name", "reconcileID"}

// IsRoutineMessage reports whether every manager logs this message as it starts or stops.
func IsRoutineMessage(message string) bool {
	return slices.ContainsFunc(routineMessages, func(prefix string) bool { return strings.HasPrefix(message, prefix) })
}

// IsRoutineKey reports whether a log key is on every line of a reconcile, or holds the stack of a panic.
func IsRoutineKey(key string) bool {
	return key == panicStackKey || slices.Contains(reconcileKeys, key)
}

// LoggedPanic reads an error's log line, and returns false unless that reports a recovered panic.
func LoggedPanic(message string, keysAndValues []any) (value, stack string, ok bool) {
	if message != panicMessage {
		return "", "", false
	}
	return lookUp(keysAndValues, panicValueKey), lookUp(keysAndValues, panicStackKey), true
}

// panicText matches that line in a log of plain text, and the one of releases before Kubernetes 1.31, and captures the value.
var panicText = regexp.MustCompile(panicMessage + `(?:[" ].*\b` + panicValueKey + `=("(?:[^"\\]|\\.)*"|\S+)|(?: in reconciler)?: (.*))`)

// PanicInText is like LoggedPanic, for a line whose keys have not been taken apart.
func PanicInText(line string) (value string, ok bool) {
	if !strings.Contains(line, panicMessage) {
		return "", false
	}
	match := panicText.FindStringSubmatch(line)
	if match == nil {
		return "", false
	}
	if unquoted, err := strconv.Unquote(match[1]); err == nil {
		return unquoted, true
	}
	return match[1] + match[2], true
}

func lookUp(keysAndValues []any, key string) string {
	for i := 0; i+1 < len(keysAndValues); i += 2 {
		if keysAndValues[i] == key {
			return fmt.Sprint(keysAndValues[i+1])
		}
	}
	return ""
}

// checkPanicLog has apimachinery log a panic. It calls no handler that the program has added, since that may raise an alarm.
func checkPanicLog() error {
	const sample = "sample"
	sink := &panicSink{}
	for _, handler := range utilruntime.PanicHandlers {
		if _, builtIn := handlerName(handler); builtIn {
			handler(logr.NewContext(context.Background(), logr.New(sink)), sample)
		}
	}
	if sink.value != sample || sink.stack == "" {
		return apimachinery.Mismatch("its own entry in PanicHandlers, which logs %q with the keys %q and %q",
			panicMessage, panicValueKey, panicStackKey)
	}
	return nil
}

// A panicSink keeps the last panic that is logged.
type panicSink struct{ value, stack string }

func (*panicSink) Init(logr.RuntimeInfo)            {}
func (*panicSink) Enabled(int) bool                 { return false }
func (*panicSink) Info(int, string, ...any)         {}
func (s *panicSink) WithName(string) logr.LogSink   { return s }
func (s *panicSink) WithValues(...any) logr.LogSink { return s }

func (s *panicSink) Error(_ error, message string, keysAndValues ...any) {
	if value, stack, ok := LoggedPanic(message, keysAndValues); ok {
		s.value, s.stack = value, stack
	}
}
