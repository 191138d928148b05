// Package cluster creates or adopts a kind cluster, and enacts scripts and causes on its nodes.
package cluster
