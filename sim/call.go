package sim

import (
	"net/http"
	"path"

	"github.com/podsim/podsim/sim/internal/route"
)

// A call is a request for a resource, as faults see it.
type call struct {
	verb                  Verb
	group                 string
	resource, subresource string
	namespace, name       string
	streamsList           bool // a watch that begins with every object
	// variant tells apart requests that differ only in selectors or encoding.
	variant string
}

// parseCall returns false for discovery and other requests that name no resource.
func parseCall(req *http.Request) (call, bool) {
	info, ok := route.Of(req)
	if !ok {
		return call{}, false
	}
	c := call{
		verb: Verb(info.Verb), group: info.APIGroup, resource: info.Resource, subresource: info.Subresource,
		namespace: info.Namespace, name: info.Name,
	}
	if c.verb == Watch || c.verb == List {
		query := req.URL.Query()
		c.streamsList = query.Get("sendInitialEvents") == "true"
		c.variant = info.APIGroup + query.Get("labelSelector") + query.Get("fieldSelector") + req.Header.Get("Accept")
	}
	return c, true
}

func (c call) isWrite() bool { return c.verb != Get && c.verb != List && c.verb != Watch }

func (c call) fullResource() string { return path.Join(c.resource, c.subresource) }

func (c call) matches(verb Verb, resource string) bool {
	switch {
	case resource == "" && (c.resource == "events" || c.resource == "leases"):
		return false
	case resource != "" && resource != c.fullResource():
		return false
	}
	switch verb {
	case "":
		return c.verb != Watch
	case Write:
		return c.isWrite()
	case Update:
		return c.verb == Update || c.verb == Patch
	case List:
		return c.verb == List || c.streamsList
	default:
		return c.verb == verb
	}
}

// String reads like "update workspaces/status a".
func (c call) String() string {
	if c.name == "" {
		return string(c.verb) + " " + c.fullResource()
	}
	return string(c.verb) + " " + c.fullResource() + " " + c.name
}

// turnName is the same for a request in every run, and differs between those that park together.
func (c call) turnName() string {
	if c.verb == Watch {
		return c.String() + " " + c.namespace + " " + c.variant
	}
	return c.String()
}
