package apiserver

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/cluster/apiserver/store"
	"github.com/podsim/podsim/internal/cluster/apiserver/wire"
)

func (s *Server) watch(r *request) (reply, error) {
	wanted, err := r.selection()
	if err != nil {
		return reply{}, err
	}
	after, err := parseRevision(wanted.ResourceVersion)
	if err != nil {
		return reply{}, err
	}
	var initial []store.Event
	switch oldest := s.store.Oldest(r.kind); {
	case ptr.Deref(wanted.SendInitialEvents, false):
		if _, err := s.reached(wanted.ResourceVersion); err != nil {
			return r.failedWatch(err), nil
		}
		after = s.store.Revision()
		if initial, err = s.initialEvents(r, wanted); err != nil {
			return reply{}, err
		}
	case after == 0:
		after = s.store.Revision()
	case after < oldest:
		return r.failedWatch(apierrors.NewResourceExpired(fmt.Sprintf("too old resource version: %d (%d)", after, oldest))), nil
	}
	if r.waited && (s.served(r.kind) != r.kind || after < s.store.Oldest(r.kind)) {
		return reply{}, errOvertaken
	}
	body := &stream{server: s, request: r, wanted: wanted, watcher: s.store.Watch(r.kind, after, wanted.mayMatch, initial)}
	return reply{code: http.StatusOK, stream: body, contentType: r.format.StreamType()}, nil
}

// failedWatch is a stream that holds nothing but an error, which is how a watch reports one.
func (r *request) failedWatch(err error) reply {
	return reply{code: http.StatusOK, document: r.format.Event(watch.Error, wire.Encode(statusOf(err))), contentType: r.format.StreamType()}
}

// initialEvents adds every object. A streaming list ends with the bookmark that informers wait for.
func (s *Server) initialEvents(r *request, wanted *selection) ([]store.Event, error) {
	revision := s.store.Revision()
	selected, err := s.selected(r, wanted)
	if err != nil {
		return nil, err
	}
	var events []store.Event
	for _, v := range selected {
		events = append(events, store.Event{Type: watch.Added, Current: v})
	}
	if !r.query.Has("sendInitialEvents") || !wanted.AllowWatchBookmarks {
		return events, nil
	}
	bookmark := wanted.kind.New()
	bookmark.SetResourceVersion(strconv.FormatUint(revision, 10))
	bookmark.SetAnnotations(map[string]string{metav1.InitialEventsAnnotationKey: "true"})
	return append(events, store.Event{Type: watch.Bookmark, Current: store.Unstored(wanted.kind, bookmark)}), nil
}

// stream is the body of a watch. No Read returns bytes of two events.
type stream struct {
	server  *Server
	request *request
	wanted  *selection
	watcher *store.Watcher
	unread  []byte
}

func (s *stream) Read(p []byte) (int, error) {
	for len(s.unread) == 0 {
		event, err := s.watcher.Next(s.request.http.Context())
		if err != nil {
			return 0, err
		}
		wanted := true
		if s.wanted.kind.Conversion != nil && event.Type != watch.Bookmark {
			if event, wanted, err = s.convert(event); err != nil {
				// A real server too ends the watch without a word, though it first tries for half a minute.
				s.watcher.Stop()
				return 0, cmp.Or(s.request.http.Context().Err(), io.EOF)
			}
		}
		if wanted {
			s.unread = s.request.format.Event(event.Type, event.Current.As(s.wanted.kind).Encoded)
		}
	}
	n := copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

// convert puts an event to the conversion webhook, and only then to the selectors.
func (s *stream) convert(event store.Event) (_ store.Event, wanted bool, err error) {
	s.server.mu.Lock()
	defer s.server.mu.Unlock()
	if event.Current, err = s.server.recall(s.request, event.Current); err != nil || s.wanted.everything() {
		return event, true, err
	}
	if event.Previous != nil {
		if event.Previous, err = s.server.recall(s.request, event.Previous); err != nil {
			return event, false, err
		}
	}
	event, wanted = event.Through(s.wanted.matches)
	return event, wanted, nil
}

func (s *stream) Close() error {
	s.watcher.Stop()
	return nil
}
