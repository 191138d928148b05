package podstreams

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"k8s.io/streaming/pkg/httpstream/wsstream"

	"github.com/podsim/podsim/internal/release"
	"github.com/podsim/podsim/internal/runspec"
)

func (s *session) exec(w http.ResponseWriter, req *http.Request) {
	ctx, command := req.Context(), runspec.Command{Args: req.URL.Query()["command"]}
	t := s.connectTerminal(w, req)
	if t == nil {
		return
	}
	turn := func(what string) func() error { return func() error { return s.turn(ctx, what) } }
	command.Stdin = inTurns{Reader: t.stdin, turn: turn("stdin")}
	command.Stdout, command.Stderr = inTurns{Writer: t.stdout, turn: turn("stdout")}, inTurns{Writer: t.stderr, turn: turn("stderr")}
	if t.tty {
		command.Stdout = carriageReturns{command.Stdout}
		command.Stderr = command.Stdout
	}
	code, err := 0, errors.New("no command was given")
	if len(command.Args) > 0 {
		code, err = s.network.Exec(ctx, s.pod, s.container, command)
	}
	if err != nil {
		err = fmt.Errorf("error executing command in container: %w", err)
	}
	t.end(code, err)
}

// carriageReturns ends lines as a terminal does.
type carriageReturns struct{ io.Writer }

func (c carriageReturns) Write(p []byte) (int, error) {
	if _, err := io.WriteString(c.Writer, strings.ReplaceAll(string(p), "\n", "\r\n")); err != nil {
		return 0, err
	}
	return len(p), nil
}

// attach lasts until the container ends. That has printed its logs as it started, so there is nothing more to hear.
func (s *session) attach(w http.ResponseWriter, req *http.Request) {
	t := s.connectTerminal(w, req)
	if t == nil {
		return
	}
	go io.Copy(io.Discard, t.stdin) //nolint:errcheck // It ends with the connection.
	t.end(0, s.awaitEnd(req.Context(), s.runningID()))
}

// runningID returns the ID of the container's start that runs now, or "".
func (s *session) runningID() string {
	container, _ := s.network.Container(s.pod, s.container)
	start, _ := container.Running()
	return start.ID
}

// awaitEnd waits until a start of the container has ended, or the runtime has. Nothing is heard from a node that is down.
func (s *session) awaitEnd(ctx context.Context, id string) error {
	return s.network.Await(ctx, func() bool { return !s.network.Inspect(s.pod).NodeDown && (id == "" || s.runningID() != id) })
}

// connectTerminal returns nil if it has refused the request, or the client has gone.
func (s *session) connectTerminal(w http.ResponseWriter, req *http.Request) *terminal {
	ctx, want := req.Context(), wantedBy(req.URL.Query())
	// For the newest protocol, an older API server accepts the WebSocket itself, and only then calls the kubelet.
	translated := wsstream.IsWebSocketRequestWithStreamCloseProtocol(req) && !s.Release.Has(release.WebSocketsToKubelet)
	if !translated {
		if err := s.checkContainer(ctx, want); err != nil {
			refuseUpgrade(w, err)
			return nil
		}
	}
	t := openTerminal(w, req, want)
	if t == nil {
		return nil
	}
	t.stdin, t.tty = cmp.Or(t.stdin, io.Reader(strings.NewReader(""))), want.tty
	t.stdout, t.stderr = cmp.Or(t.stdout, io.Discard), cmp.Or(t.stderr, io.Discard)
	err := s.turn(ctx, "begins")
	if err == nil && translated {
		err = s.checkContainer(ctx, want)
	}
	if err != nil {
		t.end(0, fmt.Errorf("unable to upgrade connection: %w", err))
		return nil
	}
	return t
}

func (s *session) checkContainer(ctx context.Context, want wanted) error {
	if err := s.reachKubelet(ctx); err != nil {
		return err
	}
	switch {
	case !want.stdin && !want.stdout && !want.stderr:
		return kubeletError{http.StatusBadRequest, "you must specify at least 1 of stdin, stdout, stderr"}
	case s.network.Inspect(s.pod).RuntimeDown:
		return kubeletError{http.StatusInternalServerError, errRuntimeDown.Error()}
	case s.runningID() == "" && s.subresource == "attach":
		return kubeletError{
			http.StatusInternalServerError, fmt.Sprintf("container %s not found in pod %s_%s", s.container, s.pod.Name, s.pod.Namespace),
		}
	case s.runningID() == "":
		return kubeletError{http.StatusInternalServerError, fmt.Sprintf("container not found (%q)", s.container)}
	}
	return nil
}
