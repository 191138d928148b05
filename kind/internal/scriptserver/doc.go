// Package scriptserver makes pods on a real kubelet follow their scripts. A mutating webhook puts the stub in the
// place of each container's process, and an HTTP server tells each stub what to do. It writes no status.
package scriptserver
