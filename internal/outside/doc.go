// Package outside keeps the state of fakes that stand for systems outside the cluster, such as a cloud.
//
// The state is not in the API server, so no controller can watch, list or delete it, and it is the same on every
// backend. Each change goes into the trace as a write to an object of the kind OutsideState, where a judge reads it.
package outside
