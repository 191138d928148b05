package podnet

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/script"
	"github.com/podsim/podsim/sim/trace"
)

// injected is the body of a 500, and what a command that fails prints.
const injected = "injected by podsim"

// Armed is a fault that has been set.
type Armed struct {
	fault runspec.AnswerFault
	pod   types.UID
	// strikes counts the calls that it has failed.
	strikes atomic.Int64
}

// Fired reports whether it has failed a call.
func (a *Armed) Fired() bool { return a.strikes.Load() > 0 }

// WhyUnfired knows no more than that no call matched.
func (*Armed) WhyUnfired() string { return "" }

// Arm sets a fault on the calls to one pod, or with no UID to any.
func (n *Network) Arm(fault runspec.AnswerFault, pod types.UID) *Armed {
	fault.Fault = cmp.Or(fault.Fault, runspec.CallError)
	armed := &Armed{fault: fault, pod: pod}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.faults = append(n.faults, armed)
	return armed
}

// Clear lifts the faults. A call that hangs goes on hanging, as one does whose peer has lost it.
func (n *Network) Clear() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.faults = nil
}

// matches takes a call with neither a command nor a method for a connection, or for bytes of another protocol.
func (a *Armed) matches(c callee, call script.Call) bool {
	f := a.fault
	switch {
	case c.pod == nil && (a.pod != "" || f.Container != "" || !allows(strings.ToLower(f.Host), c.host)):
		return false
	case c.pod != nil && (f.Host != "" || a.pod != "" && a.pod != c.pod.UID || f.Container != "" && f.Container != c.container):
		return false
	case len(call.Command) > 0:
		return f.Port == 0 && f.Path == "" && allows(f.Exec, strings.Join(call.Command, " "))
	}
	return f.Exec == "" && (f.Port == 0 || f.Port == c.port) && (f.Path == "" || call.Method != "" && allows(f.Path, call.Path))
}

func anyFailure(runspec.CallFailure) bool       { return true }
func refusals(failure runspec.CallFailure) bool { return failure == runspec.CallRefused }

// claim returns how a call is to fail, among some ways, and records that it did. It returns "" if the call is to be answered.
func (n *Network) claim(c callee, call script.Call, among func(runspec.CallFailure) bool) runspec.CallFailure {
	n.mu.Lock()
	defer n.mu.Unlock()
	i := slices.IndexFunc(n.faults, func(a *Armed) bool { return among(a.fault.Fault) && a.matches(c, call) })
	if i < 0 {
		return ""
	}
	armed := n.faults[i]
	if armed.strikes.Add(1) == int64(armed.fault.Times) {
		n.faults = slices.Delete(n.faults, i, i+1)
	}
	fired := trace.Fault{Kind: "answer/" + string(armed.fault.Fault), Object: c.String(), Container: c.container}
	if c.pod != nil {
		fired.UID = c.pod.UID
	}
	if fired.Detail = strings.TrimSpace(fmt.Sprint("port ", c.port, " ", call.Method, " ", n.globFor(call.Path))); len(call.Command) > 0 {
		fired.Detail = "exec " + n.globFor(call.Command[0])
	}
	n.o.Journal.AddFault(fired)
	return armed.fault.Fault
}

// refuses reports whether a fault has closed a callee's port.
func (n *Network) refuses(c callee) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.ContainsFunc(n.faults, func(a *Armed) bool { return refusals(a.fault.Fault) && a.matches(c, script.Call{}) })
}

// hang holds a call until ctx ends. Meanwhile the controller may be kept from its other work, which a judge must know.
// That excuses it only for so long: a call outside a reconcile may never be given up, and nothing else would report it.
func (n *Network) hang(ctx context.Context) {
	n.countHanging(1)
	if n.sleep(ctx, runspec.LongestHang, "end of the excuse for a call that hangs") == nil {
		n.countHanging(-1)
	} else {
		defer n.countHanging(-1)
	}
	select {
	case <-ctx.Done():
		// It runs beside whatever the caller does on giving up, and the trace must have the two in one order.
		_ = n.o.Gate.Wait(n.o.Context, delivery("end of a call that hangs"))
	case <-n.o.Context.Done():
	}
}

func (n *Network) countHanging(more int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.hanging += more
	n.o.SetHanging(n.hanging > 0)
}

// Hanging reports whether a fault holds a call, and has for less than [runspec.LongestHang].
func (n *Network) Hanging() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.hanging > 0
}

func (n *Network) noteAnswered(c callee, call script.Call) {
	calls := runspec.Calls{Container: c.container, Port: c.port}
	if c.pod == nil {
		calls.Host = script.GlobOf(c.host)
	} else if len(call.Command) > 0 {
		calls.Exec = "*"
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if !slices.Contains(n.answered, calls) {
		n.answered = append(n.answered, calls)
	}
}

// Answered returns what has been called and has answered so far: each port of a container or host, and each container's commands.
func (n *Network) Answered() []runspec.Calls {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.SortedFunc(slices.Values(n.answered), func(a, b runspec.Calls) int {
		return cmp.Or(cmp.Compare(a.Container, b.Container), cmp.Compare(a.Host, b.Host), cmp.Compare(a.Port, b.Port))
	})
}
