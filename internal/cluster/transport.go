package cluster

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/podsim/podsim/internal/cluster/turns"
)

// faultyTransport carries the requests of one life of the controller. It is the
// one place where they are ordered and faulted, on every backend.
type faultyTransport struct {
	faults  *faults
	life    context.Context
	faulted *atomic.Bool
	whole   bool // only watches park
}

func (t *faultyTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	if t.life.Err() != nil {
		return nil, t.life.Err()
	}
	call, ok := parseCall(req)
	if !ok {
		// Discovery runs under a lock, so it must never park.
		return t.faults.asController.RoundTrip(req)
	}
	body, err := readBody(req)
	if err != nil {
		return nil, err
	}
	call.body = body
	ctx, cancel := context.WithCancel(req.Context())
	unhook := context.AfterFunc(t.life, cancel)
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
	case call.verb == Watch && resp.StatusCode == http.StatusOK:
		resp.Body = t.faults.newStream(ctx, t.life, call, resp, finish)
	default:
		resp.Body = closeHook{resp.Body, finish}
	}
	return resp, err
}

func (t *faultyTransport) carry(req *http.Request, call call) (*http.Response, error) {
	if t.faults.gate != nil && underBroadcasterLock(call) {
		return t.faults.asController.RoundTrip(req)
	}
	if gate := t.faults.gate; gate != nil && t.whole && call.verb != Watch {
		gate.Tally(call.step(req))
	} else if err := gate.Wait(req.Context(), call.step(req)); err != nil {
		return nil, err
	}
	if t.life.Err() != nil {
		return nil, t.life.Err()
	}
	call.creates = call.applies && t.faults.awaitsCreation(call) && t.faults.isAbsent(req)
	fault := t.faults.claim(call)
	if fault == nil {
		return t.forward(req, call)
	}
	resp, fired, err := t.inject(req, call, fault.Fault)
	t.faults.settleClaim(fault, call, fired)
	if fired {
		t.faulted.Store(true)
	}
	// The fault is on record by now, so a judge knows why the controller is silent meanwhile.
	if delay := delayOf(fault.Fault); delay > 0 {
		if err := t.hold(req, call, delay); err != nil {
			return nil, err
		}
	}
	return resp, err
}

// hold keeps an answer back.
func (t *faultyTransport) hold(req *http.Request, call call, delay time.Duration) error {
	select {
	case <-time.After(delay):
	case <-req.Context().Done():
		return req.Context().Err()
	}
	// It takes a turn, lest it run beside whatever else this instant wakes.
	step := call.step(req)
	step.Kind = turns.Delivery
	return t.faults.gate.Wait(req.Context(), step)
}

// forward sends the request on, and sets off what was waiting for it.
func (t *faultyTransport) forward(req *http.Request, call call) (*http.Response, error) {
	decided := t.faults.beginCall(call)
	resp, err := t.faults.asController.RoundTrip(req)
	if err == nil {
		call.creates = resp.StatusCode == http.StatusCreated
		if call.creates {
			t.faults.noteCreation(call)
		}
	}
	decided(call, err == nil && succeeded(resp))
	if err == nil && t.life.Err() != nil {
		_ = resp.Body.Close()
		return nil, t.life.Err()
	}
	return resp, err
}

func succeeded(resp *http.Response) bool { return resp.StatusCode < http.StatusMultipleChoices }

func readBody(req *http.Request) ([]byte, error) {
	if req.Body == nil {
		return nil, nil
	}
	defer req.Body.Close()
	return io.ReadAll(req.Body)
}

// withBody gives a copy of a request a body of its own.
func withBody(req *http.Request, body []byte) *http.Request {
	req.Body, req.GetBody, req.ContentLength, req.TransferEncoding = nil, nil, int64(len(body)), nil
	if len(body) > 0 {
		req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		req.Body, _ = req.GetBody()
	}
	return req
}

type closeHook struct {
	io.ReadCloser
	closed func()
}

func (h closeHook) Close() error {
	defer h.closed()
	return h.ReadCloser.Close()
}
