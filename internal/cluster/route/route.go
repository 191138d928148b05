package route

import (
	"net/http"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/endpoints/request"
)

var factory = request.RequestInfoFactory{
	APIPrefixes:          sets.NewString("api", "apis"),
	GrouplessAPIPrefixes: sets.NewString("api"),
}

// Of returns false for discovery and other requests that name no resource.
func Of(req *http.Request) (*request.RequestInfo, bool) {
	info, err := factory.NewRequestInfo(req)
	return info, err == nil && info.IsResourceRequest
}
