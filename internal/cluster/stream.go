package cluster

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/podsim/podsim/internal/cluster/turns"
)

// A stream is the body of one of the controller's watches. It takes events from
// the server as they come, and hands them over one at a time, when the watch
// faults and the gate allow.
type stream struct {
	faults *faults
	ctx    context.Context
	// life ends a moment before ctx when the controller is killed.
	life     context.Context
	resource schema.GroupResource
	name     string
	protobuf bool
	upstream io.Closer
	finish   func()

	// These are guarded by the faults' mutex.
	changed *sync.Cond
	events  []event
	ended   error

	unread []byte // the rest of the event being read
}

type event struct {
	data    []byte
	arrived time.Time
	// fresh events are part of a new list, which no fault delays.
	fresh bool
}

func (f *faults) newStream(ctx, life context.Context, call call, resp *http.Response, finish func()) *stream {
	s := &stream{
		faults: f, ctx: ctx, life: life, resource: call.groupResource(), name: call.turnName(), upstream: resp.Body, finish: finish,
		protobuf: strings.Contains(resp.Header.Get("Content-Type"), "protobuf"), changed: sync.NewCond(&f.mu),
	}
	f.mu.Lock()
	f.streams = append(f.streams, s)
	if !slices.Contains(f.watched, s.resource) {
		f.watched = append(f.watched, s.resource)
	}
	f.mu.Unlock()
	context.AfterFunc(ctx, s.drop)
	go s.receive(bufio.NewReader(resp.Body), call.streamsList)
	return s
}

func (s *stream) receive(upstream *bufio.Reader, listing bool) {
	for ended := false; !ended; {
		data, err := s.readEvent(upstream)
		s.faults.mu.Lock()
		switch {
		case s.ended != nil:
		case err != nil:
			s.ended = err
		default:
			s.events = append(s.events, event{data: data, arrived: time.Now(), fresh: listing})
			listing = listing && !bytes.Contains(data, []byte(metav1.InitialEventsAnnotationKey))
		}
		ended = s.ended != nil
		s.changed.Broadcast()
		s.faults.mu.Unlock()
	}
}

func (s *stream) readEvent(upstream *bufio.Reader) ([]byte, error) {
	if !s.protobuf {
		return upstream.ReadBytes('\n')
	}
	length, err := upstream.Peek(4)
	if err != nil {
		return nil, err
	}
	data := make([]byte, 4+binary.BigEndian.Uint32(length))
	_, err = io.ReadFull(upstream, data)
	return data, err
}

func (s *stream) Read(p []byte) (int, error) {
	for len(s.unread) == 0 {
		fresh, err := s.await()
		if err != nil {
			return 0, err
		}
		// A list is stored all at once, so its items need no turns of their own.
		if !fresh {
			if err := s.faults.gate.Wait(s.ctx, turns.Step{Kind: turns.Delivery, Name: s.name}); err != nil {
				return 0, err
			}
		}
		s.take()
	}
	n := copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

// await blocks until the next event may be delivered, and says whether it needs no turn.
func (s *stream) await() (fresh bool, err error) {
	s.faults.mu.Lock()
	defer s.faults.mu.Unlock()
	for {
		switch delay, deliverable := s.delay(); {
		case s.ctx.Err() != nil:
			return false, s.ctx.Err()
		case deliverable:
			return s.events[0].fresh, nil
		case len(s.events) == 0 && s.ended != nil && !s.held():
			return false, s.ended
		case delay > 0:
			timer := time.AfterFunc(delay, s.wake)
			s.changed.Wait()
			timer.Stop()
		default:
			s.changed.Wait()
		}
	}
}

// delay says whether the next event may be delivered now and, if it lags, in how long.
func (s *stream) delay() (time.Duration, bool) {
	if len(s.events) == 0 || s.faults.deciding > 0 || s.life.Err() != nil {
		return 0, false
	}
	next := s.events[0]
	lag, held := s.faults.delay(s.resource)
	remaining := time.Until(next.arrived.Add(lag))
	if next.fresh || !held && remaining <= 0 {
		return 0, true
	}
	s.faults.noteDelayed(s.resource)
	if held {
		return 0, false
	}
	return remaining, false
}

func (s *stream) held() bool {
	_, held := s.faults.delay(s.resource)
	return held
}

// take moves the next event to unread, unless a fault came while it waited for its turn.
func (s *stream) take() {
	s.faults.mu.Lock()
	defer s.faults.mu.Unlock()
	if _, deliverable := s.delay(); deliverable {
		s.unread = s.events[0].data
		s.events[0], s.events = event{}, s.events[1:]
	}
}

// expire replaces what was missed with the error by which a server makes a client list again.
func (s *stream) expire() {
	status := statusOf(apierrors.NewResourceExpired("too old resource version (injected by podsim)"))
	frame := metav1.WatchEvent{Type: string(watch.Error)}
	var data []byte
	// A Status and a WatchEvent always encode.
	if s.protobuf {
		frame.Object.Raw, _ = runtime.Encode(protobuf.NewSerializer(scheme.Scheme, scheme.Scheme), status)
		data, _ = frame.Marshal()
		data = append(binary.BigEndian.AppendUint32(nil, uint32(len(data))), data...)
	} else {
		frame.Object.Raw, _ = json.Marshal(status)
		data, _ = json.Marshal(frame)
		data = append(data, '\n')
	}
	s.events, s.ended = []event{{data: data}}, io.EOF
}

func (s *stream) wake() {
	s.faults.mu.Lock()
	defer s.faults.mu.Unlock()
	s.changed.Broadcast()
}

func (s *stream) drop() {
	_ = s.upstream.Close()
	s.faults.mu.Lock()
	defer s.faults.mu.Unlock()
	s.faults.streams = slices.DeleteFunc(s.faults.streams, func(other *stream) bool { return other == s })
	s.changed.Broadcast()
}

func (s *stream) Close() error {
	s.finish()
	return nil
}
