package apiserver

import (
	"context"
	"fmt"
	"net/http"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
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
		after, initial = s.store.Revision(), s.initialEvents(wanted, r.query.Has("sendInitialEvents"))
	case after == 0:
		after = s.store.Revision()
	case after < oldest:
		return r.failedWatch(apierrors.NewResourceExpired(fmt.Sprintf("too old resource version: %d (%d)", after, oldest))), nil
	}
	body := &stream{ctx: r.http.Context(), kind: r.kind, format: r.format, watcher: s.store.Watch(r.kind, after, wanted.matches, initial)}
	return reply{code: http.StatusOK, stream: body, contentType: r.format.StreamType()}, nil
}

// failedWatch is a stream that holds nothing but an error, which is how a watch reports one.
func (r *request) failedWatch(err error) reply {
	return reply{code: http.StatusOK, document: r.format.Event(watch.Error, wire.Encode(statusOf(err))), contentType: r.format.StreamType()}
}

// initialEvents adds every object. A streaming list ends with the bookmark that informers wait for.
func (s *Server) initialEvents(wanted *selection, streamingList bool) []store.Event {
	var events []store.Event
	for _, v := range s.store.Select(wanted.kind, wanted.namespace, wanted.matches) {
		events = append(events, store.Event{Type: watch.Added, Current: v})
	}
	if !streamingList || !wanted.AllowWatchBookmarks {
		return events
	}
	bookmark := wanted.kind.New()
	bookmark.SetResourceVersion(strconv.FormatUint(s.store.Revision(), 10))
	bookmark.SetAnnotations(map[string]string{metav1.InitialEventsAnnotationKey: "true"})
	return append(events, store.Event{Type: watch.Bookmark, Current: &store.Version{Kind: wanted.kind, Encoded: wire.Encode(bookmark)}})
}

// stream is the body of a watch. No Read returns bytes of two events.
type stream struct {
	ctx     context.Context //nolint:containedctx // The body ends with its request.
	kind    *kinds.Kind
	format  wire.Format
	watcher *store.Watcher
	unread  []byte
}

func (s *stream) Read(p []byte) (int, error) {
	if len(s.unread) == 0 {
		event, err := s.watcher.Next(s.ctx)
		if err != nil {
			return 0, err
		}
		s.unread = s.format.Event(event.Type, event.Current.As(s.kind).Encoded)
	}
	n := copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

func (s *stream) Close() error {
	s.watcher.Stop()
	return nil
}
