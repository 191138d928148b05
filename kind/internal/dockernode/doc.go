// Package dockernode does things to a kind node from outside Kubernetes: to its services, its
// containers and its images.
package dockernode
