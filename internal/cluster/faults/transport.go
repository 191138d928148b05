package faults

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/podsim/podsim/internal/cluster/conns"
	"github.com/podsim/podsim/internal/cluster/ordering"
	"github.com/podsim/podsim/internal/cluster/upgrade"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/upstream"
)

// A Transport carries the requests of the controller from one start to the next stop. It is the
// one place where they are ordered and faulted, on every backend.
type Transport struct {
	faults    *Injector
	connected context.Context
	faulted   atomic.Bool
}

// Transport returns a transport that fails every request once connected has ended.
func (f *Injector) Transport(connected context.Context) *Transport {
	return &Transport{faults: f, connected: connected}
}

// Faulted reports whether an API fault has fired on one of its requests.
func (t *Transport) Faulted() bool { return t.faulted.Load() }

// RoundTrip implements [http.RoundTripper].
func (t *Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if t.connected.Err() != nil {
		return nil, t.connected.Err()
	}
	call, ok := parseCall(req)
	if !ok {
		// Discovery runs under a lock, so it must never park.
		return t.faults.server.RoundTrip(req)
	}
	body, err := readBody(req)
	if err != nil {
		return nil, err
	}
	call.body = body
	ctx, cancel := context.WithCancel(req.Context())
	unhook := context.AfterFunc(t.connected, cancel)
	finish := func() { unhook(); cancel() }
	req = withBody(req.WithContext(ctx), body)
	if req.Header.Get("Accept-Encoding") != "" { // watches are cut into events, which compression would hide
		req.Header = req.Header.Clone()
		req.Header.Del("Accept-Encoding")
	}

	resp, err := t.carry(req, call)
	switch {
	case err != nil:
		finish()
	case call.verb == runspec.Watch && resp.StatusCode == http.StatusOK:
		resp.Body = t.faults.watches.open(ctx, t.connected, call, resp, finish)
	case upgrade.Stream(resp) != nil:
		resp.Body = endingWith(ctx, upgrade.Stream(resp), finish)
	default:
		resp.Body = closeHook{resp.Body, finish}
	}
	return resp, err
}

func (t *Transport) carry(req *http.Request, call call) (*http.Response, error) {
	if t.faults.gate != nil && call.resource == "events" && call.isWrite() && upstream.UnderBroadcasterLock() {
		return t.faults.server.RoundTrip(req)
	}
	if gate := t.faults.gate; gate != nil && t.faults.wholeReconciles && call.verb != runspec.Watch {
		gate.Count(call.operation(req))
	} else if err := gate.Wait(req.Context(), call.operation(req)); err != nil {
		return nil, err
	}
	if t.connected.Err() != nil {
		return nil, t.connected.Err()
	}
	call.creates = call.applies && t.faults.api.awaitsCreation(call) && t.faults.competitor.findsNothing(req)
	fault := t.faults.api.claim(call)
	if fault == nil {
		return t.forward(req, call)
	}
	resp, fired, err := t.inject(req, call, fault.Fault)
	t.faults.api.endClaim(fault, call, fired)
	if fired {
		t.faulted.Store(true)
	}
	// The fault is on record by now, so a judge knows why the controller is silent meanwhile.
	if delay := delayOf(fault.Fault); delay > 0 {
		if err := t.delayAnswer(req, call, delay); err != nil {
			return nil, err
		}
	}
	return resp, err
}

func (t *Transport) delayAnswer(req *http.Request, call call, delay time.Duration) error {
	defer t.faults.gate.NoteTimer()()
	select {
	case <-time.After(delay):
	case <-req.Context().Done():
		return req.Context().Err()
	}
	// Without a turn, it would run beside any other goroutine that wakes at this instant.
	op := call.operation(req)
	op.Kind = ordering.Delivery
	return t.faults.gate.Wait(req.Context(), op)
}

// forward sends the request on, and sets off what was waiting for it.
func (t *Transport) forward(req *http.Request, call call) (*http.Response, error) {
	awaited := t.faults.triggers.mayAwait(call)
	if awaited {
		t.faults.watches.pause() // or the controller could see the request's effect before the fault is in force
	}
	resp, err := t.faults.server.RoundTrip(req)
	if err == nil && resp.StatusCode == http.StatusCreated {
		t.faults.api.noteCreation(call)
	}
	if err == nil && succeeded(resp) && call.matches(runspec.Write, "") {
		t.faults.api.noteWrite(call)
	}
	if awaited {
		if err == nil && succeeded(resp) {
			call.creates = resp.StatusCode == http.StatusCreated
			t.faults.triggers.noteSuccess(call)
		}
		t.faults.watches.unpause()
	}
	if err == nil && t.connected.Err() != nil {
		_ = resp.Body.Close()
		return nil, t.connected.Err()
	}
	return resp, err
}

// inject fails a request. A lost response needs a success to lose, and a conflict
// the server's refusal; without them the fault has not fired and stays armed.
func (t *Transport) inject(req *http.Request, call call, failure runspec.Failure) (resp *http.Response, fired bool, err error) {
	switch failure {
	case runspec.LostResponse:
		return t.loseResponse(req, call)
	case runspec.Conflict:
		competed := t.faults.competitor.writeFirst(req, call)
		resp, err = t.forward(req, call)
		return resp, competed && err == nil && call.lostRace(resp), err
	case runspec.Throttle:
		refusal := apierrors.NewTooManyRequests("too many requests (injected by podsim)", int(throttleAfter.Seconds()))
		return errorResponse(req, refusal), true, nil
	case runspec.Timeout:
		return errorResponse(req, apierrors.NewTimeoutError("the request did not complete in time (injected by podsim)", 0)), true, nil
	default:
		return errorResponse(req, apierrors.NewInternalError(errors.New("injected by podsim"))), true, nil
	}
}

func (t *Transport) loseResponse(req *http.Request, call call) (resp *http.Response, fired bool, err error) {
	if resp, err = t.forward(req, call); err != nil || !succeeded(resp) {
		return resp, false, err
	}
	// Clients send a read again, unseen, if its connection breaks before the answer has begun.
	if (call.verb == runspec.Get || call.verb == runspec.List) && upgrade.Stream(resp) == nil {
		resp.Body = &brokenBody{ReadCloser: resp.Body}
		return resp, true, nil
	}
	_ = resp.Body.Close()
	return nil, true, conns.ErrReset
}
