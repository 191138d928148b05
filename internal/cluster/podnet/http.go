package podnet

import (
	"bytes"
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"slices"
	"sync"
	"syscall"

	"github.com/podsim/podsim/internal/cluster/conns"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/script"
)

// longestBody is how much of what a call sends is matched against.
const longestBody = 1 << 20

// serveHTTP answers the requests that come over conn, which is the pipe or TLS on it, until it is closed.
func (c *connection) serveHTTP(conn net.Conn) {
	var called bool
	var handlers sync.WaitGroup
	server := &http.Server{ //nolint:gosec // The caller is the program under test, and may be as slow as it likes.
		ErrorLog: log.New(io.Discard, "", 0), BaseContext: func(net.Listener) context.Context { return c.life },
		DisableGeneralOptionsHandler: true,
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			called = true
			c.answer(w, r)
		}),
		ConnState: func(_ net.Conn, state http.ConnState) {
			if state == http.StateClosed || state == http.StateHijacked {
				handlers.Done()
			}
		},
	}
	handlers.Add(1)
	conns.Serve(server, conn)
	handlers.Wait()
	if !called && c.heardSomething(conn) {
		c.turnAway(func() { c.noteUnspoken(c.callee) })
	}
	<-c.pipe.Open.Done() // A handler may have taken the connection over.
}

// heardSomething reports whether a connection that made no request said something else. A handshake alone may be a check of the port.
func (c *connection) heardSomething(conn net.Conn) bool {
	return conn == net.Conn(c.pipe) || !c.callee.scriptsPort() && c.handler(c.callee, listens) == nil
}

func (c *connection) answer(w http.ResponseWriter, r *http.Request) {
	if r.ProtoMajor != 1 { // It is how HTTP/2, and so gRPC, begins.
		c.turnAway(func() { c.noteUnspoken(c.callee) })
		c.proceedIf(false)
	}
	call := script.Call{Port: c.callee.port, Method: r.Method, Path: r.URL.Path, Query: r.URL.Query(), Body: c.bodyOf(r)}
	name := r.Method + " " + c.String() + r.URL.Path
	c.proceedIf(c.turn(c.life, request(name, r.URL.RawQuery+"\n"+call.Body)) == nil && c.reachable())
	switch failure := c.claim(c.callee, call, anyFailure); failure {
	case "":
	case runspec.CallError:
		http.Error(w, injected, http.StatusInternalServerError)
		return
	default:
		c.fail(failure)
		c.proceedIf(false)
	}
	if answer, ok := c.pick(c.callee, call); ok {
		c.noteAnswered(c.callee, call)
		c.proceedIf(c.sleep(c.pipe.Open, answer.Takes, "answer to "+name) == nil && c.reachable())
		writeAnswer(w, answer)
		return
	}
	h := c.handler(c.callee, servesHTTP)
	if h == nil {
		// No status would do: a controller may take any of them for the container's own word.
		c.noteUnscripted(c.callee, call)
		c.proceedIf(false)
	}
	c.noteAnswered(c.callee, call)
	returned := c.handle(r.Context(), c.callee, func(given runspec.Callee) { h.HTTP(given).ServeHTTP(w, r) })
	c.proceedIf(c.turn(c.life, delivery("answer to "+name)) == nil && returned && c.reachable())
}

// proceedIf otherwise resets the connection, and leaves the request unanswered.
func (c *connection) proceedIf(ok bool) {
	if !ok {
		c.pipe.BreakWith(syscall.ECONNRESET)
		panic(http.ErrAbortHandler)
	}
}

// bodyOf returns what a request sends, and leaves that to be read again. A stream is not waited for unless an answer asks about it.
func (c *connection) bodyOf(r *http.Request) string {
	asks := func(a script.Answer) bool { return a.HTTP != nil && a.HTTP.Port == c.callee.port && a.HTTP.Body != "" }
	if r.ContentLength == 0 || r.ContentLength < 0 && !slices.ContainsFunc(c.callee.answers, asks) {
		return ""
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, longestBody))
	c.proceedIf(err == nil)
	r.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(body), r.Body), r.Body}
	return string(body)
}

func writeAnswer(w http.ResponseWriter, answer script.Answer) {
	w.Header().Set("Content-Type", answer.ContentType())
	for name, value := range answer.Headers {
		w.Header().Set(name, value)
	}
	w.WriteHeader(answer.HTTPStatus())
	_, _ = io.WriteString(w, answer.Body) // A client that has gone needs no answer.
}
