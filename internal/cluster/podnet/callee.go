package podnet

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/script"
	"github.com/podsim/podsim/kubeletfake"
)

// retransmitLimit is how long Linux goes on sending to a peer that is silent.
const retransmitLimit = 924 * time.Second

// A callee is one start of a container, or an outside host.
type callee struct {
	pod       *corev1.Pod // nil for an outside host
	container string
	start     kubeletfake.ContainerStart
	answers   []script.Answer
	// host and port are those of a connection. host is the name that was dialled, or what an ExternalName makes of it.
	host string
	port int32
}

// running returns a container as a callee, and false if it does not run.
func running(pod *corev1.Pod, c kubeletfake.ContainerState) (callee, bool) {
	start, ok := c.Running()
	return callee{pod: pod, container: c.Name, start: start, answers: c.Answers}, ok
}

// String is the same in every run of a seed.
func (c callee) String() string {
	if c.pod == nil {
		return c.host
	}
	return "Pod/" + c.pod.Name
}

func (c callee) age() time.Duration { return time.Since(c.start.StartedAt) }

// scriptsPort reports whether the container has answers for the port.
func (c callee) scriptsPort() bool {
	_, ok := script.Ports(c.answers)[c.port]
	return ok
}

// listener returns the container of a pod that a port belongs to, running or not, and whether anything says that it does.
// A container that answers on the port comes first, then one that declares it, and then the pod's first.
func (n *Network) listener(pod *corev1.Pod, state kubeletfake.PodState, port int32) (best kubeletfake.ContainerState, claimed bool) {
	const answering, declaring, initializing = 4, 2, 1
	most := -1
	for i, spec := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
		container, claim := containerIn(state, spec.Name), 0
		c, runs := running(pod, container)
		if c.port = port; c.scriptsPort() || n.handler(c, listens) != nil {
			claim += answering
		}
		if slices.ContainsFunc(spec.Ports, func(p corev1.ContainerPort) bool { return p.ContainerPort == port }) {
			claim += declaring
		}
		if plainInit := i >= len(pod.Spec.Containers) && spec.RestartPolicy == nil; plainInit {
			if !runs || claim == 0 {
				continue
			}
			claim += initializing
		}
		if claim > most {
			best, most = container, claim
		}
	}
	return best, most > 0
}

func listens(h *runspec.Handler) bool      { return h.HTTP != nil || h.Conn != nil }
func servesHTTP(h *runspec.Handler) bool   { return h.HTTP != nil }
func runsCommands(h *runspec.Handler) bool { return h.Exec != nil }

// handler returns the first handler of a sort that speaks for a callee, or nil.
func (n *Network) handler(c callee, sort func(*runspec.Handler) bool) *runspec.Handler {
	for i := range n.o.Handlers {
		if h := &n.o.Handlers[i]; sort(h) && (h.Port == 0 || h.Port == c.port) && speaksFor(h, c) {
			return h
		}
	}
	return nil
}

func speaksFor(h *runspec.Handler, c callee) bool {
	if c.pod == nil {
		return h.Host != "" && script.GlobMatches(strings.ToLower(h.Host), c.host)
	}
	return h.Host == "" && allows(h.Pod, c.pod.Name) && allows(h.Container, c.container) &&
		labels.SelectorFromValidatedSet(h.Labels).Matches(labels.Set(c.pod.Labels))
}

// allows matches a glob that may be left out.
func allows(glob, text string) bool { return glob == "" || script.GlobMatches(glob, text) }

// handle runs the user's code for a callee, and reports whether that returned. A panic, other than the one by which
// net/http breaks a connection, ends the run as an error: it is not the controller's.
func (n *Network) handle(ctx context.Context, c callee, serve func(runspec.Callee)) (returned bool) {
	defer n.o.Gate.NoteTimer()() // It may sleep.
	defer func() {
		value := recover()
		if err, _ := value.(error); value != nil && !errors.Is(err, http.ErrAbortHandler) {
			n.o.Journal.Fail(fmt.Errorf("the handler for %s panicked: %v\n%s", c, value, debug.Stack()))
		}
	}()
	given := runspec.Callee{Env: n.o.Env, Pod: c.pod, Container: c.container, Host: c.host, Port: c.port, TLS: n.tlsConfig(c)}
	given.Context = ctx
	if c.pod != nil {
		if newest := n.Pod(keyOf(c.pod)); newest != nil && newest.UID == c.pod.UID {
			given.Pod = newest
		}
	}
	serve(given)
	return true
}

// pick returns the scripted answer to a call, and counts it as given.
func (n *Network) pick(c callee, call script.Call) (script.Answer, bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.histories[c.start.ID] == nil {
		n.histories[c.start.ID] = &script.History{}
	}
	return n.histories[c.start.ID].Pick(c.answers, call, c.age())
}

// hasEnded reports whether the caller can tell that a callee has ended. Nothing is heard from a node that is down.
func (n *Network) hasEnded(c callee) bool {
	if c.pod == nil {
		return false
	}
	state := n.Inspect(c.pod)
	start, runs := containerIn(state, c.container).Running()
	return !state.NodeDown && (!runs || start.ID != c.start.ID)
}

// reach waits while a callee's node is down, and fails if the callee has ended by the time that the node is back.
func (n *Network) reach(ctx context.Context, c callee) error {
	if c.pod == nil {
		return nil
	}
	err := n.awaitWithin(ctx, retransmitLimit, "give up on "+c.String(), func() bool { return !n.Inspect(c.pod).NodeDown })
	switch {
	case errors.Is(err, errWaitIsOver):
		return ErrNodeLost
	case err == nil && n.hasEnded(c):
		return ErrNotRunning
	}
	return err
}
