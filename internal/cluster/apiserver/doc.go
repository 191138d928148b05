// Package apiserver is the memory backend's Kubernetes API server: an http.RoundTripper with no
// socket and no goroutine, whose every answer follows from its seed, its requests and time.Now.
//
// It answers as kube-apiserver does, which the tests in the differential package check. What it
// can't do it refuses with status 501, naming the feature. docs/api-server.md has the details.
package apiserver
