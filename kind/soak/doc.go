// Package soak keeps faults coming at a controller and many of its objects, and judges the target's invariants as it goes.
//
// A soak is a series of rounds. In the storm, objects come and go while faults strike at random. In the calm, the faults
// are undone and everything must converge. Then all objects are deleted, and nothing that they owned may be left.
//
// [Run] soaks a target for a time, on the backend in its [Options]:
//
//	report, err := soak.Run(ctx, target, soak.Options{Backend: cluster, Duration: time.Hour})
//
// [Faults] lists what may strike, by the names that the options' Weights take. The [Report] has the verdict, what
// fired, and each [Round]. After a violation, [Report.Save] writes the round's trace and a scenario that repeats it.
package soak
