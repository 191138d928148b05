// Package live runs on a real API server: one that it starts ([Envtest]), or one that is there already ([Attach]).
// [Serve] adds only the fake kubelet and the stand-ins to such a server.
package live
