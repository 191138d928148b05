package podnet

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/script"
)

// isForOwnImage reports whether a connection goes to a real program. If no container claims the port, any may listen on it.
func (n *Network) isForOwnImage(pod *corev1.Pod, container string, claimed bool) bool {
	if n.o.Real == nil {
		return n.o.Kubelet == nil
	}
	return slices.ContainsFunc(slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers), func(c corev1.Container) bool {
		return (c.Name == container || !claimed) && n.o.Real.RunsOwnImage(pod, c.Name)
	})
}

// refuseFaults ends the run as skipped if a fault is meant for a call to a real program, whose answers podsim does not see.
func (n *Network) refuseFaults(c callee, command []string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, armed := range n.faults {
		onAnyPath := Armed{fault: armed.fault, pod: armed.pod}
		if len(command) == 0 {
			onAnyPath.fault.Path = ""
		}
		if onAnyPath.matches(c, script.Call{Command: command}) {
			n.o.Journal.Fail(runspec.Unsupported("container %s runs its own image, whose answers podsim cannot fail", c.container))
		}
	}
}

// Ports returns the ports on which a container with these answers must really listen, each with the age at which it opens.
// A handler for all ports gets those that the container declares.
func (n *Network) Ports(pod *corev1.Pod, container *corev1.Container, answers []script.Answer) map[int32]time.Duration {
	handled := map[int32]time.Duration{}
	for i := range n.o.Handlers {
		h := &n.o.Handlers[i]
		if !listens(h) || !speaksFor(h, callee{pod: pod, container: container.Name}) {
			continue
		}
		if h.Port != 0 {
			handled[h.Port] = 0
			continue
		}
		for _, port := range container.Ports {
			handled[port.ContainerPort] = 0
		}
	}
	ports := script.Ports(answers)
	maps.Copy(ports, handled)
	return ports
}

// CheckCommand returns the error with which [Network.Exec] would not start a command, and records it as that does.
// A real process cannot fail in those ways once it has started.
func (n *Network) CheckCommand(pod *corev1.Pod, container string, args []string) error {
	c, runs := running(pod, containerIn(n.Inspect(pod), container))
	call := script.Call{Command: args}
	if !runs {
		return nil // That is for the kubelet to say.
	}
	if n.isForOwnImage(pod, container, true) {
		n.refuseFaults(c, args)
		return nil
	}
	n.mu.Lock()
	var failure runspec.CallFailure
	if i := slices.IndexFunc(n.faults, func(a *Armed) bool { return a.matches(c, call) }); i >= 0 {
		failure = n.faults[i].fault.Fault
	}
	scripted := n.histories[c.start.ID].Has(c.answers, call, c.age())
	n.mu.Unlock()
	switch {
	case failure == runspec.CallRefused && n.claim(c, call, refusals) != "":
		return ErrRefused
	case failure == runspec.CallReset && n.claim(c, call, anyFailure) != "":
		return ErrReset
	case failure == "" && !scripted && n.handler(c, runsCommands) == nil:
		n.noteUnscripted(c, call)
		return ErrUnscripted
	}
	return nil
}
