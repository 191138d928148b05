package verbs

import (
	"context"
	"fmt"

	"github.com/podsim/podsim/internal/scenario/yamlfile"
	"github.com/podsim/podsim/internal/script"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/sim/trace"
)

// Exit makes a container's process exit now.
type Exit struct {
	Container
	Code    int32  `json:"code"`
	Message string `json:"message,omitempty"`
}

func init() {
	define(verb[Exit]{
		name: "exit", help: "A container's process exits now.",
		container: func(e *Exit) *Container { return &e.Container },
		check:     func(c Checker, at yamlfile.Path, e *Exit) { CheckExitCode(c, at.To("code"), e.Code) },
		play: func(ctx context.Context, r *Run, e *Exit) error {
			return r.strike(ctx, strike{
				at: e.Container, cause: kubeletfake.Exit{Code: e.Code, Message: e.Message},
				fault: trace.Fault{Kind: "exit", Detail: fmt.Sprint(e.Code)},
			})
		},
		faults: func(k *Knowledge) []Fault {
			return []Fault{{Name: "exit", Weight: 5, SoakWeight: 40, Aim: AtContainer, Draw: drawing(func(d Dice) Step {
				return stepOf("exit", Exit{Code: k.DrawExitCode(d), Message: k.DrawMessage(d)})
			})}}
		},
		simpler: func(e Exit) []Exit {
			return []Exit{with(e, func(e *Exit) { e.Message = "" }), with(e, func(e *Exit) { e.Code = plainFailure })}
		},
	})
}

// Exit codes that controllers commonly tell apart.
const (
	success      = 0
	plainFailure = 1
	unknownEnd   = 255
)

// TerminatedCode is the exit code of a process that does not handle SIGTERM.
const TerminatedCode = 143

// DrawExitCode picks a common exit code, or one of the target's.
func (k *Knowledge) DrawExitCode(d Dice) int32 {
	common := []int32{plainFailure, success, success, script.KilledCode, unknownEnd, TerminatedCode}
	return Choose(d, "exit code", append(common, k.ExitCodes...)...)
}

// DrawMessage picks a termination message, or half of the time none.
func (k *Knowledge) DrawMessage(d Dice) string {
	if !OneIn(d, 2, "has message") {
		return ""
	}
	return Choose(d, "message", append([]string{"it broke\n"}, k.Messages...)...)
}
