package runspec

import (
	"fmt"

	"github.com/podsim/podsim/sim/trace"
)

// An UnsupportedError says that a backend cannot realise a step or a spec.
// The scenario is skipped with the reason.
type UnsupportedError struct{ Reason string }

func (e *UnsupportedError) Error() string { return e.Reason }

// Unsupported returns an [*UnsupportedError].
func Unsupported(format string, args ...any) error {
	return &UnsupportedError{Reason: fmt.Sprintf(format, args...)}
}

// A DefectError reports misbehaviour that could not be put in the trace: the
// controller hung the run, or left goroutines behind after it.
type DefectError struct{ Defect trace.Defect }

func (e *DefectError) Error() string { return e.Defect.Summary }
