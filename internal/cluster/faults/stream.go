package faults

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"io"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/podsim/podsim/internal/cluster/ordering"
)

// lengthPrefix is how many bytes give the length of an event in protobuf.
const lengthPrefix = 4

// A stream is the body of one of the controller's watches. It takes events from
// the server as they come, and hands them over one at a time, when the watch
// faults and the gate allow.
type stream struct {
	stale *staleness
	gate  *ordering.Gate
	ctx   context.Context
	// connected ends a moment before ctx when the controller is killed.
	connected context.Context
	resource  schema.GroupResource
	name      string
	protobuf  bool
	finish    func()

	// These are guarded by stale.mu.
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

func (s *stream) receive(body *bufio.Reader, listing bool) {
	for ended := false; !ended; {
		data, err := s.readEvent(body)
		s.stale.mu.Lock()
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
		s.stale.mu.Unlock()
	}
}

func (s *stream) readEvent(body *bufio.Reader) ([]byte, error) {
	if !s.protobuf {
		return body.ReadBytes('\n')
	}
	length, err := body.Peek(lengthPrefix)
	if err != nil {
		return nil, err
	}
	data := make([]byte, lengthPrefix+binary.BigEndian.Uint32(length))
	_, err = io.ReadFull(body, data)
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
			if err := s.gate.Wait(s.ctx, ordering.Operation{Kind: ordering.Delivery, Name: s.name}); err != nil {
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
	s.stale.mu.Lock()
	defer s.stale.mu.Unlock()
	for {
		switch delay, deliverable := s.delay(); {
		case s.ctx.Err() != nil:
			return false, s.ctx.Err()
		case deliverable:
			return s.events[0].fresh, nil
		case len(s.events) == 0 && s.ended != nil && !s.held():
			return false, s.ended
		case delay > 0:
			timer, over := time.AfterFunc(delay, s.wake), s.gate.NoteTimer()
			s.changed.Wait()
			timer.Stop()
			over()
		default:
			s.changed.Wait()
		}
	}
}

// delay says whether the next event may be delivered now and, if it lags, in how long.
func (s *stream) delay() (time.Duration, bool) {
	if len(s.events) == 0 || s.stale.pauses > 0 || s.connected.Err() != nil {
		return 0, false
	}
	next := s.events[0]
	lag, held := s.stale.delay(s.resource)
	remaining := time.Until(next.arrived.Add(lag))
	if next.fresh || !held && remaining <= 0 {
		return 0, true
	}
	s.stale.noteDelayed(s.resource)
	if held {
		return 0, false
	}
	return remaining, false
}

func (s *stream) held() bool {
	_, held := s.stale.delay(s.resource)
	return held
}

// take moves the next event to unread, unless a fault came while it waited for its turn.
func (s *stream) take() {
	s.stale.mu.Lock()
	defer s.stale.mu.Unlock()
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
	s.stale.mu.Lock()
	defer s.stale.mu.Unlock()
	s.changed.Broadcast()
}

func (s *stream) Close() error {
	s.finish()
	return nil
}
