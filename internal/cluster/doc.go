// Package cluster brings up a cluster for one run, and drives it.
package cluster
