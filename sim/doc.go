// Package sim is a cluster to test a controller in.
//
// A [Backend] brings up a [Cluster] for one [Spec]: an API server, nodes, stand-ins
// for the control plane, and the controller under test behind a transport that can
// be faulted. The cluster records every change as a trace entry, and judges nothing.
//
// [Memory] runs all of that in the process, under virtual time and in an order that
// the seed decides. Most users reach this package only through a scenarios.Target.
package sim
