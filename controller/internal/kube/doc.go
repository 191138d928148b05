// Package kube holds the reads, writes and wiring that the reference controllers share.
// Every write is guarded, so that one made from an outdated view is refused.
package kube
