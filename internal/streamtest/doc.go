// Package streamtest holds one conversation between a controller and its pods, with the answers that every backend must give.
// Only tests use it: those of podstreams on memory and envtest, and the end-to-end suite on kind.
package streamtest
