package apiserver

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/internal/cluster/apiserver/store"
)

func (s *Server) get(r *request) (reply, error) {
	if _, err := s.reached(r.query.Get("resourceVersion")); err != nil {
		return reply{}, err
	}
	v, err := s.find(r)
	if err != nil {
		return reply{}, err
	}
	return s.show(r, v)
}

// find is load for an object that must exist.
func (s *Server) find(r *request) (*store.Version, error) {
	if v, err := s.load(r); v != nil {
		return v, err
	}
	return nil, r.notFound()
}

func parseRevision(resourceVersion string) (uint64, error) {
	if resourceVersion == "" {
		return 0, nil
	}
	revision, err := strconv.ParseUint(resourceVersion, 10, 64)
	if err != nil {
		return 0, apierrors.NewBadRequest(fmt.Sprintf("invalid resource version: %v", err))
	}
	return revision, nil
}

// reached parses a resource version that a read must not be older than.
func (s *Server) reached(resourceVersion string) (uint64, error) {
	revision, err := parseRevision(resourceVersion)
	if err != nil || revision <= s.store.Revision() {
		return revision, err
	}
	tooLarge := apierrors.NewTimeoutError(fmt.Sprintf("Too large resource version: %d, current: %d", revision, s.store.Revision()), 1)
	tooLarge.ErrStatus.Details.Causes = []metav1.StatusCause{{
		Type: metav1.CauseTypeResourceVersionTooLarge, Message: "Too large resource version",
	}}
	return 0, tooLarge
}

// cursor is a place in a list: the content of a continue token.
type cursor struct {
	Revision uint64 `json:"rv"`
	After    string `json:"after"`
}

func (c cursor) token() string {
	data, _ := json.Marshal(c) //nolint:errchkjson // A number and a string always encode.
	return base64.RawURLEncoding.EncodeToString(data)
}

func parseCursor(token string) (c cursor, err error) {
	data, err := base64.RawURLEncoding.DecodeString(token)
	if err != nil || json.Unmarshal(data, &c) != nil || c.Revision == 0 {
		return c, apierrors.NewBadRequest("invalid continue token")
	}
	return c, nil
}

func (s *Server) list(r *request) (reply, error) {
	wanted, err := r.selection()
	if err != nil {
		return reply{}, err
	}
	from, err := s.start(wanted)
	if err != nil {
		return reply{}, err
	}
	answer := reply{code: http.StatusOK, list: &metav1.ListMeta{ResourceVersion: strconv.FormatUint(from.Revision, 10)}}
	// "Any version" is answered from the watch cache, which doesn't paginate.
	paged := wanted.Limit > 0 && (wanted.ResourceVersion != "0" || wanted.Continue != "")
	candidates := s.candidates(wanted, from, paged)
	for i, v := range candidates {
		if paged && int64(len(answer.items)) == wanted.Limit {
			answer.list.Continue = cursor{from.Revision, candidates[i-1].Key}.token()
			if wanted.everything() {
				answer.list.RemainingItemCount = new(int64(len(candidates) - i))
			}
			break
		}
		if v, err = s.recall(r, v); err != nil {
			return reply{}, cacheFailure(wanted, err)
		}
		if wanted.matches(v) {
			answer.items = append(answer.items, v)
		}
	}
	return answer, nil
}

// candidates are the objects from which a list selects.
func (s *Server) candidates(wanted *selection, from cursor, paged bool) []*store.Version {
	name, single := wanted.FieldSelector.RequiresExactMatch("metadata.name")
	switch {
	case from.Revision != s.store.Revision() || from.After != "":
	case single && wanted.namespace != "":
		if v := s.store.Get(wanted.kind, wanted.namespace, name); v != nil {
			return []*store.Version{v}
		}
		return nil
	case !paged:
		return s.store.Select(wanted.kind, wanted.namespace, wanted.mayMatch)
	}
	return s.store.ListAt(wanted.kind, wanted.namespace, from.Revision, from.After)
}

// start finds the revision and the key at which a list begins.
func (s *Server) start(wanted *selection) (cursor, error) {
	revision, err := s.reached(wanted.ResourceVersion)
	if err != nil {
		return cursor{}, err
	}
	from := cursor{Revision: s.store.Revision()}
	switch {
	case wanted.Continue != "" && revision != 0:
		return cursor{}, apierrors.NewBadRequest("specifying resource version is not allowed when using continue")
	case wanted.Continue != "":
		if from, err = parseCursor(wanted.Continue); err != nil {
			return cursor{}, err
		}
	case wanted.ResourceVersionMatch == metav1.ResourceVersionMatchExact,
		wanted.ResourceVersionMatch == "" && wanted.Limit > 0 && revision != 0:
		from.Revision = revision
	}
	if from.Revision >= s.store.Oldest(wanted.kind) {
		return from, nil
	}
	expired := apierrors.NewResourceExpired("The resourceVersion for the provided list is too old.")
	if from.After != "" {
		expired.ErrStatus.Message = "The provided continue parameter is too old to display a consistent list result."
		expired.ErrStatus.Continue = cursor{s.store.Revision(), from.After}.token()
	}
	return cursor{}, expired
}
