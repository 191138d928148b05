package proxy

import (
	"net/http"
	"strings"

	"k8s.io/client-go/rest"
)

// bringsIssuedToken knows a ServiceAccount's token by how all JSON web tokens begin. The proxy's own has no small letters.
func bringsIssuedToken(r *http.Request) bool {
	return strings.HasPrefix(r.Header.Get("Authorization"), "Bearer eyJ")
}

// accepted asks whether the API server knows a request's token, so that no stranger's request sets off a fault.
// Every user may read discovery, but no one else.
func accepted(upstream *rest.Config, r *http.Request) bool {
	if !bringsIssuedToken(r) {
		return false
	}
	probe, err := http.NewRequestWithContext(r.Context(), http.MethodGet, upstream.Host+"/api", nil)
	if err != nil {
		return false
	}
	probe.Header.Set("Authorization", r.Header.Get("Authorization"))
	resp, err := upstream.Transport.RoundTrip(probe)
	if err != nil {
		return false
	}
	_ = resp.Body.Close()
	return resp.StatusCode == http.StatusOK
}
