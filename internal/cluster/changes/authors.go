package changes

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/streaming/pkg/httpstream"

	"github.com/podsim/podsim/internal/cluster/apiserver/wire"
	"github.com/podsim/podsim/internal/cluster/clients"
	"github.com/podsim/podsim/internal/cluster/route"
	"github.com/podsim/podsim/internal/upstream"
	"github.com/podsim/podsim/sim/trace"
)

// unknownActor is the actor of a write whose author cannot be found.
const unknownActor = "cluster"

// A write is a request that may have changed something.
type write struct {
	identity // without a name if that is generated, or for a whole collection
	actor    string
	deletes  bool
	binds    bool
	began    time.Time

	ended   bool
	lost    bool   // no answer came, so it may have done anything
	version uint64 // of the object in the answer, if there was one
}

func (w *write) concerns(a *arrival) bool {
	id := a.identity()
	return w.resource == id.resource && w.Namespace == id.Namespace && cmp.Or(w.Name, id.Name) == id.Name && !w.began.After(a.at)
}

// writeLog holds our recent writes whose effects have not been seen, oldest first.
type writeLog struct {
	writes []*write
	latest uint64 // the highest version that an answer has had
}

func (l *writeLog) begin(w *write) {
	for len(l.writes) > 0 && time.Since(l.writes[0].began) > 2*knownWriteWait {
		l.writes = l.writes[1:]
	}
	l.writes = append(l.writes, w)
}

func (l *writeLog) drop(w *write) {
	if i := slices.Index(l.writes, w); i >= 0 {
		l.writes = slices.Delete(l.writes, i, i+1)
	}
}

// mayBeWriting reports whether a write that has not been answered may be behind a change.
func (l *writeLog) mayBeWriting(a *arrival) bool {
	if slices.ContainsFunc(l.writes, func(w *write) bool { return w.version == a.version && w.concerns(a) }) {
		return false
	}
	return slices.ContainsFunc(l.writes, func(w *write) bool { return !w.ended && w.concerns(a) })
}

// expectsBetween reports whether a write is known, or likely, to come between the last version reported and a.
func (l *writeLog) expectsBetween(last uint64, a *arrival) bool {
	return slices.ContainsFunc(l.writes, func(w *write) bool {
		return w.version > last && w.version < a.version || !w.ended && w.began.Before(a.at)
	})
}

// author returns who made a change to what was stored, and whether that is known from one of our writes.
func (l *writeLog) author(a *arrival, was Stored) (actor string, ours bool) {
	for _, w := range l.writes {
		if w.version == a.version && w.concerns(a) {
			l.drop(w)
			return w.actor, true
		}
	}
	for _, w := range slices.Backward(l.writes) {
		if w.ended && w.concerns(a) && w.explains(a, was.Object) {
			// An eviction marks a pod before it deletes it, and a forced deletion goes on to remove it.
			if w.Name != "" && (!w.deletes || a.gone || deletionWaits(a.object.Meta())) {
				l.drop(w)
			}
			return w.actor, true
		}
	}
	if a.gone && was.Object != nil && was.Meta().DeletionTimestamp != nil && !deletionWaits(was.Meta()) {
		return was.lastActor, false
	}
	return cmp.Or(fieldManager(a.object, was.Object), unknownActor), false
}

// deletionWaits reports whether a deleted object waits for anything before it goes.
func deletionWaits(m *metav1.ObjectMeta) bool {
	return m.DeletionTimestamp != nil && (len(m.Finalizers) > 0 || m.DeletionGracePeriodSeconds != nil && *m.DeletionGracePeriodSeconds > 0)
}

// explains reports whether w accounts for a change whose version was not in its answer.
func (w *write) explains(a *arrival, was *trace.Object) bool {
	switch {
	case w.lost:
		return true
	case was == nil:
		return false
	case w.binds:
		return was.Pod() != nil && was.Pod().Spec.NodeName != a.object.Pod().Spec.NodeName
	case w.version != 0 && w.version < upstream.Revision(was.Meta().ResourceVersion):
		return false
	case a.gone: // The write that takes away the last finalizer is answered with the version before it.
		return w.deletes || len(was.Meta().Finalizers) > 0
	default:
		graceChanged := !equality.Semantic.DeepEqual(was.Meta().DeletionGracePeriodSeconds, a.object.Meta().DeletionGracePeriodSeconds)
		return w.deletes && (graceChanged || w.version == 0 && w.Name != "")
	}
}

// fieldManager returns the manager whose entry is newest among those that have changed.
func fieldManager(now, was *trace.Object) string {
	var newest metav1.ManagedFieldsEntry
	for _, entry := range now.Meta().ManagedFields {
		same := func(old metav1.ManagedFieldsEntry) bool { return equality.Semantic.DeepEqual(old, entry) }
		if (was == nil || !slices.ContainsFunc(was.Meta().ManagedFields, same)) && !entry.Time.Before(newest.Time) {
			newest = entry
		}
	}
	return newest.Manager
}

type attributing struct {
	watcher *Watcher
	next    http.RoundTripper
}

func (t attributing) RoundTrip(req *http.Request) (*http.Response, error) {
	w := writeOf(req)
	if w == nil {
		return t.next.RoundTrip(req)
	}
	c := t.watcher
	c.mu.Lock()
	c.writeLog.begin(w)
	c.mu.Unlock()
	defer c.wake()

	resp, err := t.next.RoundTrip(req)
	var body []byte
	if err == nil {
		body, err = io.ReadAll(resp.Body)
		_ = resp.Body.Close()
		resp.Body = io.NopCloser(bytes.NewReader(body))
	}
	answer := metadataIn(body)

	c.mu.Lock()
	defer c.mu.Unlock()
	w.ended, w.lost = true, err != nil
	if err != nil {
		return nil, err
	}
	w.Name, w.version = cmp.Or(w.Name, answer.Name), upstream.Revision(answer.ResourceVersion)
	if w.Name == "" {
		w.version = 0 // It is a list's.
	}
	if resp.StatusCode >= http.StatusMultipleChoices || w.version == 0 && !w.deletes && !w.binds {
		c.writeLog.drop(w)
	}
	c.writeLog.latest = max(c.writeLog.latest, w.version)
	return resp, nil
}

func writeOf(req *http.Request) *write {
	if req.Method == http.MethodGet || req.URL.Query().Has("dryRun") || httpstream.IsUpgradeRequest(req) {
		return nil
	}
	info, ok := route.Of(req)
	if !ok {
		return nil
	}
	w := &write{
		identity: identity{
			schema.GroupResource{Group: info.APIGroup, Resource: info.Resource},
			types.NamespacedName{Namespace: info.Namespace, Name: info.Name},
		},
		actor: cmp.Or(req.Header.Get(clients.ActorHeader), unknownActor), began: time.Now(),
		deletes: req.Method == http.MethodDelete || info.Subresource == "eviction", binds: info.Subresource == "binding",
	}
	if info.APIGroup == eventsGroup {
		w.resource.Group = ""
	}
	if info.Resource == "namespaces" {
		w.Namespace = ""
	}
	return w
}

// metadataIn returns the metadata of the object in an answer, and nothing if it holds none.
func metadataIn(body []byte) metav1.ObjectMeta {
	var object metav1.PartialObjectMetadata
	var envelope runtime.Unknown
	if message, isProtobuf := bytes.CutPrefix(body, []byte(wire.ProtobufMagic)); !isProtobuf {
		_ = json.Unmarshal(body, &object)
	} else if envelope.Unmarshal(message) == nil && envelope.Kind != "Status" {
		_ = object.Unmarshal(envelope.Raw)
	}
	return object.ObjectMeta
}
