package cluster

import (
	"net/http"
	"path"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/internal/cluster/route"
	"github.com/podsim/podsim/internal/cluster/turns"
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

	mediaType string // of the body
	body      []byte
	dryRun    bool
	// applies is set for a server-side apply of a whole object, which creates one that is absent.
	applies bool
	// creates is set once the call is known to make its object, whatever its verb.
	creates bool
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
	if c.isWrite() {
		c.mediaType, _, _ = strings.Cut(req.Header.Get("Content-Type"), ";")
		c.dryRun = req.URL.Query().Has("dryRun")
		patch := types.PatchType(c.mediaType)
		c.applies = c.verb == Patch && c.subresource == "" && (patch == types.ApplyYAMLPatchType || patch == types.ApplyCBORPatchType)
	}
	return c, true
}

func (c call) isWrite() bool { return c.verb != Get && c.verb != List && c.verb != Watch }

func (c call) fullResource() string { return path.Join(c.resource, c.subresource) }

func (c call) groupResource() schema.GroupResource {
	return schema.GroupResource{Group: c.group, Resource: c.resource}
}

// namesResource reports whether a name such as "deployments" or "deployments.apps" stands for a resource. "" stands for all.
func namesResource(name string, resource schema.GroupResource) bool {
	return name == "" || name == resource.Resource || name == resource.String()
}

func (c call) matches(verb Verb, resource string) bool {
	name, subresource, _ := strings.Cut(resource, "/")
	switch {
	case resource == "" && (c.resource == "events" || c.resource == "leases"):
		return false
	case resource != "" && (!namesResource(name, c.groupResource()) || subresource != c.subresource):
		return false
	}
	switch verb {
	case "":
		return c.verb != Watch
	case Write:
		return c.isWrite()
	case Create:
		return c.verb == Create || c.creates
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

// turnName is the same for a request in every run.
func (c call) turnName() string {
	if c.verb == Watch {
		return c.String() + " " + c.namespace + " " + c.variant
	}
	return c.String()
}

// step is what the call parks as. A POST's name is in its body, in any encoding or left to the
// server, so the whole of a request is what tells it from others.
func (c call) step(req *http.Request) turns.Step {
	step := turns.Step{Kind: turns.Request, Name: c.turnName()}
	if c.verb == Watch { // its URL holds a random time-out
		return step
	}
	if !c.isWrite() {
		step.Kind = turns.Read
	}
	step.Collection = c.name == ""
	step.Content = turns.Hash(0, req.URL.RequestURI()+"\n"+req.Header.Get("Accept")+"\n"+string(c.body))
	return step
}
