// Package cluster is one run: it assembles the nodes, the stand-ins and the controller on an API server, and drives them.
//
// A backend (packages memory and live) supplies the [Parts] that differ, and calls [Run]. Users get a [Cluster], and a
// scenario's steps act on it through [Controls].
package cluster
