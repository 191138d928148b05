// Package director enacts pod scripts on a real kubelet. A mutating webhook casts the actor in the
// place of each container's process, and a server tells each actor what to do. It writes no status.
package director
