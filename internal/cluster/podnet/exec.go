package podnet

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/script"
)

// How a command can fail to give an exit code, in a container that runs.
var (
	// ErrUnscripted is on record in the trace, with the entry that would answer.
	ErrUnscripted = errors.New("podsim has no answer for this command")
	// ErrRefused is a fault, by which the command does not start.
	ErrRefused = errors.New("the command could not be started (injected by podsim)")
	// ErrReset is a fault, by which the kubelet's connection breaks before the command starts.
	ErrReset = errors.New("the connection was reset (injected by podsim)")
)

// Exec runs a command in a container of the fake kubelet's, and returns its exit code. That is 137 if the container ends
// meanwhile. A command that hangs returns only then, or when ctx ends. Streams that are nil are empty, or discard.
//
// The error is ctx's, [ErrNodeLost], [ErrRuntimeDown], [ErrNotRunning], [ErrUnscripted], [ErrRefused] or [ErrReset].
func (n *Network) Exec(ctx context.Context, pod *corev1.Pod, container string, command runspec.Command) (int, error) {
	line := strings.Join(command.Args, " ")
	if err := n.turn(ctx, request("exec in Pod/"+pod.Name+" "+container, line)); err != nil {
		return 0, err
	}
	state, err := n.Container(pod, container)
	c, runs := running(pod, state)
	if err != nil || !runs {
		return 0, cmp.Or(err, ErrNotRunning)
	}
	command.Stdin = cmp.Or(command.Stdin, io.Reader(strings.NewReader("")))
	command.Stdout, command.Stderr = cmp.Or(command.Stdout, io.Discard), cmp.Or(command.Stderr, io.Discard)

	life, end := context.WithCancelCause(ctx)
	defer end(nil)
	defer n.watch(func() bool { return n.hasEnded(c) }, func() { end(ErrNotRunning) })()
	code, err := n.runCommand(life, c, command)
	if errors.Is(context.Cause(life), ErrNotRunning) || errors.Is(err, ErrNotRunning) {
		return script.KilledCode, nil
	}
	return code, err
}

func (n *Network) runCommand(ctx context.Context, c callee, command runspec.Command) (code int, err error) {
	call, name := script.Call{Command: command.Args}, "end of a command in "+c.String()
	switch n.claim(c, call, anyFailure) {
	case runspec.CallRefused:
		return 0, ErrRefused
	case runspec.CallReset:
		return 0, ErrReset
	case runspec.CallHang:
		n.hang(ctx)
		return 0, cmp.Or(ctx.Err(), n.o.Context.Err())
	case runspec.CallError:
		_, _ = io.WriteString(command.Stderr, injected+"\n") // A client that has gone needs no answer.
		return 1, nil
	}
	if answer, ok := n.pick(c, call); ok {
		n.noteAnswered(c, call)
		if err := cmp.Or(n.sleep(ctx, answer.Takes, name), n.reach(ctx, c)); err != nil {
			return 0, err
		}
		return int(answer.Exit), errors.Join(writeAny(command.Stdout, answer.Stdout), writeAny(command.Stderr, answer.Stderr))
	}
	h := n.handler(c, runsCommands)
	if h == nil {
		n.noteUnscripted(c, call)
		return 0, ErrUnscripted
	}
	n.noteAnswered(c, call)
	if !n.handle(ctx, c, func(given runspec.Callee) { code = h.Exec(given, command) }) {
		return 0, ErrReset
	}
	return code, cmp.Or(n.turn(ctx, delivery(name)), n.reach(ctx, c))
}

// writeAny writes nothing for an empty text, which a stream would send as a frame.
func writeAny(w io.Writer, text string) (err error) {
	if text != "" {
		_, err = io.WriteString(w, text)
	}
	return err
}
