package machine

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/script"
)

// runHook calls done with how a lifecycle hook went. It fails if its container ends first, unless it
// is a sleep, which the kubelet does itself.
func (a *agent) runHook(proc *process, handler *corev1.LifecycleHandler, scripted *script.Hook, done func(script.Hook)) {
	hook := hookOf(handler, scripted)
	end := a.after(hook.Takes, func() { done(hook) })
	if handler.Sleep != nil {
		return
	}
	a.awaitExits([]*process{proc}, func() {
		if a.isSet(end) {
			a.cancel(end)
			done(script.Hook{Exit: script.KilledCode})
		}
	})
}

func hookOf(handler *corev1.LifecycleHandler, scripted *script.Hook) script.Hook {
	switch {
	case scripted != nil:
		return *scripted
	case handler.Sleep != nil:
		return script.Hook{Takes: seconds(handler.Sleep.Seconds)}
	default:
		return script.Hook{}
	}
}

func (a *agent) hookMessage(spec *corev1.Container, handler *corev1.LifecycleHandler, hook script.Hook) string {
	where := fmt.Sprintf("for Container %q in Pod %q failed - error:", spec.Name, podRef(a.pod))
	switch {
	case handler.Exec != nil:
		command := handler.Exec.Command
		return fmt.Sprintf("Exec lifecycle hook (%v) %s command '%s' exited with %d: , message: %q",
			command, where, strings.Join(command, " "), hook.Exit, hook.Output)
	case handler.HTTPGet != nil:
		address := a.runtime.ip + ":" + handler.HTTPGet.Port.String()
		return fmt.Sprintf("HTTP lifecycle hook (%s) %s Get %q: %s",
			handler.HTTPGet.Path, where, "http://"+address+handler.HTTPGet.Path, refused(address))
	default:
		return "Sleep lifecycle hook " + where + " container terminated before sleep hook finished"
	}
}

func refused(address string) string { return "dial tcp " + address + ": connect: connection refused" }
