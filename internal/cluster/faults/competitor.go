package faults

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"
)

// competitorAnnotation is what the competing write behind a conflict changes.
const competitorAnnotation = "podsim.test/rival"

// A competitor is the other writer behind an injected conflict.
type competitor struct {
	// asAdmin may do anything, and asController only what the controller may.
	asAdmin, asController http.RoundTripper
	annotations           atomic.Int64 // written so far
}

// writeFirst gets in before a call: with the same request if that happens
// once, else with an annotation. It reports whether that write was stored.
func (w *competitor) writeFirst(req *http.Request, c call) bool {
	competing, transport, body := req.Clone(req.Context()), w.asController, c.body
	if !c.happensOnce() {
		transport = w.asAdmin
		body = fmt.Appendf(nil, `{"metadata":{"annotations":{%q:"%d"}}}`, competitorAnnotation, w.annotations.Add(1))
		competing.Method, competing.URL.RawQuery = http.MethodPatch, ""
		if c.subresource != "" {
			competing.URL.Path = strings.TrimSuffix(competing.URL.Path, "/"+c.subresource)
		}
		competing.Header = http.Header{"Content-Type": {string(types.MergePatchType)}}
	}
	code := statusCodeOf(transport, withBody(competing, body))
	return code == http.StatusOK || code == http.StatusCreated
}

// findsNothing reports whether there is no object at a request's path.
func (w *competitor) findsNothing(req *http.Request) bool {
	get := withBody(req.Clone(req.Context()), nil)
	get.Method, get.URL.RawQuery, get.Header = http.MethodGet, "", http.Header{}
	return statusCodeOf(w.asAdmin, get) == http.StatusNotFound
}
