// Package ctrlmanager runs a controller-runtime manager whose controllers take their
// turns at a gate. The manager, its informers and its queues are the real ones.
package ctrlmanager
