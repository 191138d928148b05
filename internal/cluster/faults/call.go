package faults

import (
	"net/http"
	"path"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/internal/cluster/ordering"
	"github.com/podsim/podsim/internal/cluster/route"
	"github.com/podsim/podsim/internal/runspec"
)

// A call is a request for a resource, as faults see it.
type call struct {
	verb                  runspec.Verb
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
		verb: runspec.Verb(info.Verb), group: info.APIGroup, resource: info.Resource, subresource: info.Subresource,
		namespace: info.Namespace, name: info.Name,
	}
	if c.verb == runspec.Watch || c.verb == runspec.List {
		query := req.URL.Query()
		c.streamsList = query.Get("sendInitialEvents") == "true"
		c.variant = info.APIGroup + query.Get("labelSelector") + query.Get("fieldSelector") + req.Header.Get("Accept")
	}
	if c.isWrite() {
		c.mediaType, _, _ = strings.Cut(req.Header.Get("Content-Type"), ";")
		c.dryRun = req.URL.Query().Has("dryRun")
		patch := types.PatchType(c.mediaType)
		c.applies = c.verb == runspec.Patch && c.subresource == "" && (patch == types.ApplyYAMLPatchType || patch == types.ApplyCBORPatchType)
	}
	return c, true
}

func (c call) isWrite() bool {
	return c.verb != runspec.Get && c.verb != runspec.List && c.verb != runspec.Watch
}

func (c call) fullResource() string { return path.Join(c.resource, c.subresource) }

func (c call) groupResource() schema.GroupResource {
	return schema.GroupResource{Group: c.group, Resource: c.resource}
}

// namesResource reports whether a name such as "deployments" or "deployments.apps" stands for a resource. "" stands for all.
func namesResource(name string, resource schema.GroupResource) bool {
	return name == "" || name == resource.Resource || name == resource.String()
}

func (c call) matches(verb runspec.Verb, resource string) bool {
	name, subresource, _ := strings.Cut(resource, "/")
	switch {
	case resource == "" && (c.resource == "events" || c.resource == "leases"):
		return false
	case resource != "" && (!namesResource(name, c.groupResource()) || subresource != c.subresource):
		return false
	}
	switch verb {
	case "":
		return c.verb != runspec.Watch
	case runspec.Write:
		return c.isWrite()
	case runspec.Create:
		return c.verb == runspec.Create || c.creates
	case runspec.Update:
		return c.verb == runspec.Update || c.verb == runspec.Patch
	case runspec.List:
		return c.verb == runspec.List || c.streamsList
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

// stableName is the same for a request in every run.
func (c call) stableName() string {
	if c.verb == runspec.Watch {
		return c.String() + " " + c.namespace + " " + c.variant
	}
	return c.String()
}

// operation is what the call waits at the gate as. A POST has its object's name in its body, in any
// encoding, or leaves it to the server. So calls are told apart by a hash of the whole request.
func (c call) operation(req *http.Request) ordering.Operation {
	op := ordering.Operation{Kind: ordering.Request, Name: c.stableName()}
	if c.verb == runspec.Watch { // its URL holds a random time-out
		return op
	}
	if !c.isWrite() {
		op.Kind = ordering.Read
	}
	op.Collection = c.name == ""
	op.Content = ordering.Hash(0, req.URL.RequestURI()+"\n"+req.Header.Get("Accept")+"\n"+string(c.body))
	return op
}

// Describe names a request as a fault's entry in a trace would, or else by its method and path.
func Describe(req *http.Request) string {
	if c, ok := parseCall(req); ok {
		return c.String()
	}
	return req.Method + " " + req.URL.Path
}
