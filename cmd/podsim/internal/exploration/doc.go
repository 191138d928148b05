// Package exploration runs package explore in worker processes, and in shards that can be merged.
//
// A process holds one run on a virtual clock at a time, so processes are how exploration uses more
// than one core. They also contain a controller that spins, or that panics in a goroutine of its
// own: that becomes a finding, and a new worker goes on.
package exploration
