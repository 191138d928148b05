package logs

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/podsim/podsim/internal/upstream"
)

// An Output receives what is logged. Its functions may be called from any goroutine.
type Output struct {
	Line func(text string)
	// Panic is called when a Kubernetes library logs a panic that it recovered.
	Panic func(value, stack string)
}

// New returns a logger that writes to out.
func New(out *Output) logr.Logger { return logr.New(sink{output: func() *Output { return out }}) }

var global atomic.Pointer[Output]

// Capture makes podsim the destination of klog and of controller-runtime's root
// logger, unless the program has set that one already. What they log is dropped
// except during a call of [Route]. Call it before any client starts: klog
// cannot be given a logger while another goroutine asks it for one.
var Capture = sync.OnceFunc(func() {
	logger := logr.New(sink{output: global.Load})
	ctrllog.SetLogger(logger)
	klog.SetLoggerWithOptions(logger, klog.ContextualLogger(true))
})

// Route sends the process-wide loggers to out until undo is called.
func Route(out *Output) (undo func()) {
	Capture()
	global.Store(out)
	return func() { global.Store(nil) }
}

// mostVerbose is the last level that is kept: controllers log their debug lines at 1.
const mostVerbose = 1

type sink struct {
	output func() *Output
	values []any
}

func (sink) Init(logr.RuntimeInfo)          {}
func (s sink) Enabled(level int) bool       { return level <= mostVerbose && s.output() != nil }
func (s sink) WithName(string) logr.LogSink { return s }

func (s sink) WithValues(pairs ...any) logr.LogSink {
	s.values = slices.Concat(s.values, pairs)
	return s
}

func (s sink) Info(_ int, message string, pairs ...any) {
	if !upstream.IsRoutineMessage(message) {
		s.write(message, pairs)
	}
}

func (s sink) Error(err error, message string, pairs ...any) {
	value, stack, panicked := upstream.LoggedPanic(message, pairs)
	if out := s.output(); out != nil && panicked {
		out.Panic(value, stack)
	}
	if err != nil {
		message += ": " + err.Error()
	}
	s.write("error: "+message, pairs)
}

func (s sink) write(message string, pairs []any) {
	if out := s.output(); out != nil {
		out.Line(withPairs(message, slices.Concat(pairs, s.values)))
	}
}

func withPairs(message string, pairs []any) string {
	var line strings.Builder
	line.WriteString(message)
	for i := 0; i+1 < len(pairs); i += 2 {
		key, _ := pairs[i].(string)
		if upstream.IsRoutineKey(key) {
			continue
		}
		value := fmt.Sprint(pairs[i+1])
		if value == "" || strings.ContainsAny(value, " \n\"") {
			value = strconv.Quote(value)
		}
		line.WriteString(" " + key + "=" + value)
	}
	return line.String()
}
