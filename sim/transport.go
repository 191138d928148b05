package sim

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/sim/internal/turns"
	"github.com/podsim/podsim/sim/trace"
)

// timeoutAfter is shorter than an API server's minute, so that it fits a real clock.
const timeoutAfter = 5 * time.Second

// rivalAnnotation is what the competing write behind a conflict changes.
const rivalAnnotation = "podsim.test/rival"

var errLostResponse = errors.New("connection lost before the response (injected by podsim)")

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
	ctx, cancel := context.WithCancel(req.Context())
	unhook := context.AfterFunc(t.life, cancel)
	finish := func() { unhook(); cancel() }
	req = req.WithContext(ctx)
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
		gate.Tally(call.String())
	} else if err := gate.Wait(req.Context(), turns.Request, call.turnName()); err != nil {
		return nil, err
	}
	if t.life.Err() != nil {
		return nil, t.life.Err()
	}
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
	if fault.Fault == Timeout {
		if err := t.hang(req, call); err != nil {
			return nil, err
		}
	}
	return resp, err
}

// hang holds up the answer to a request that times out.
func (t *faultyTransport) hang(req *http.Request, call call) error {
	select {
	case <-time.After(timeoutAfter):
	case <-req.Context().Done():
		return req.Context().Err()
	}
	// It takes a turn, lest it run beside whatever else this instant wakes.
	return t.faults.gate.Wait(req.Context(), turns.Delivery, call.turnName())
}

// forward sends the request on, and sets off what was waiting for it.
func (t *faultyTransport) forward(req *http.Request, call call) (*http.Response, error) {
	decided := t.faults.beginCall(call)
	resp, err := t.faults.asController.RoundTrip(req)
	succeeded := err == nil && resp.StatusCode < http.StatusMultipleChoices
	decided(succeeded)
	if err == nil && t.life.Err() != nil {
		_ = resp.Body.Close()
		return nil, t.life.Err()
	}
	return resp, err
}

// inject fails a request. A lost response needs a success to lose, and a conflict
// an object to compete for; without them the fault has not fired and stays armed.
func (t *faultyTransport) inject(req *http.Request, call call, failure Failure) (resp *http.Response, fired bool, err error) {
	resource := schema.GroupResource{Group: call.group, Resource: call.resource}
	switch failure {
	case LostResponse:
		resp, err = t.forward(req, call)
		if err != nil || resp.StatusCode >= http.StatusMultipleChoices {
			return resp, false, err
		}
		_ = resp.Body.Close()
		return nil, true, errLostResponse
	case Conflict:
		if !t.compete(req, call) {
			resp, err = t.forward(req, call)
			return resp, false, err
		}
		if call.verb == Create {
			return refusal(req, apierrors.NewAlreadyExists(resource, call.name)), true, nil
		}
		modified := errors.New("the object has been modified; please apply your changes to the latest version and try again")
		return refusal(req, apierrors.NewConflict(resource, call.name, modified)), true, nil
	case Throttle:
		return refusal(req, apierrors.NewTooManyRequests("too many requests (injected by podsim)", 1)), true, nil
	case Timeout:
		return refusal(req, apierrors.NewTimeoutError("the request did not complete in time (injected by podsim)", 0)), true, nil
	default:
		return refusal(req, apierrors.NewInternalError(errors.New("injected by podsim"))), true, nil
	}
}

// compete makes another writer get there first: with the same object for a
// create, else with an annotation. It reports whether that write was stored.
func (t *faultyTransport) compete(req *http.Request, call call) bool {
	rival := req.Clone(req.Context())
	if call.verb == Create && call.subresource == "" {
		body, err := io.ReadAll(req.Body)
		if err != nil {
			return false
		}
		req.Body, rival.Body = io.NopCloser(bytes.NewReader(body)), io.NopCloser(bytes.NewReader(body))
	} else {
		patch := fmt.Sprintf(`{"metadata":{"annotations":{%q:"%d"}}}`, rivalAnnotation, t.faults.nextRival())
		rival.Method, rival.URL.RawQuery, rival.GetBody = http.MethodPatch, "", nil
		if call.subresource != "" {
			rival.URL.Path = strings.TrimSuffix(rival.URL.Path, "/"+call.subresource)
		}
		rival.Header = http.Header{"Content-Type": {string(types.MergePatchType)}}
		rival.Body, rival.ContentLength = io.NopCloser(strings.NewReader(patch)), int64(len(patch))
	}
	resp, err := t.faults.asRival.RoundTrip(rival)
	if err != nil {
		return false
	}
	_ = resp.Body.Close()
	return resp.StatusCode < http.StatusMultipleChoices
}

func refusal(req *http.Request, cause *apierrors.StatusError) *http.Response {
	status := statusOf(cause)
	body, _ := json.Marshal(status) // a Status always encodes
	header := http.Header{"Content-Type": {runtime.ContentTypeJSON}}
	if seconds, ok := apierrors.SuggestsClientDelay(cause); ok {
		header.Set("Retry-After", fmt.Sprint(seconds))
	}
	return &http.Response{
		StatusCode: int(status.Code), Status: http.StatusText(int(status.Code)), Header: header, Request: req,
		Body: io.NopCloser(bytes.NewReader(body)), ContentLength: int64(len(body)),
	}
}

func statusOf(cause *apierrors.StatusError) *metav1.Status {
	status := cause.ErrStatus
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	return &status
}

type closeHook struct {
	io.ReadCloser
	closed func()
}

func (h closeHook) Close() error {
	defer h.closed()
	return h.ReadCloser.Close()
}

// claim takes one use of the first fault that matches a call, if any does.
func (f *faults) claim(call call) *apiFault {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.made[Request{Verb: call.verb, Resource: call.fullResource()}] = true
	for _, fault := range f.api {
		canConflict := call.isWrite() && call.verb != DeleteCollection
		if fault.left > 0 && call.matches(fault.Verb, fault.Resource) && (fault.Fault != Conflict || canConflict) {
			fault.left--
			return fault
		}
	}
	return nil
}

func (f *faults) settleClaim(fault *apiFault, call call, fired bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !fired {
		fault.left++
		return
	}
	fault.armed.fired.Store(true)
	f.journal.addFault(trace.Fault{Kind: "api/" + string(fault.Fault), Detail: call.String()})
}

func (f *faults) nextRival() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.rivalry++
	return f.rivalry
}

// beginCall returns what to call with the outcome, to set off the triggers that wait for it.
func (f *faults) beginCall(call call) func(succeeded bool) {
	awaits := func(t *trigger) bool { return call.matches(t.after.Verb, t.after.Resource) }
	f.mu.Lock()
	defer f.mu.Unlock()
	if !slices.ContainsFunc(f.triggers, awaits) {
		return func(bool) {}
	}
	f.deciding++
	return func(succeeded bool) {
		var due []*trigger
		f.mu.Lock()
		f.triggers = slices.DeleteFunc(f.triggers, func(t *trigger) bool {
			if !succeeded || !awaits(t) {
				return false
			}
			if t.seen++; t.seen >= t.after.Nth {
				due = append(due, t)
			}
			return t.seen >= t.after.Nth
		})
		f.mu.Unlock()
		for _, t := range due {
			t.do()
		}
		f.mu.Lock()
		defer f.mu.Unlock()
		f.deciding--
		f.changed()
	}
}
