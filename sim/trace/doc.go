// Package trace is the record of a run: every change to an object, with the steps and faults between them.
//
// Backends write traces and know nothing of verdicts. Invariants read them and know nothing of backends.
//
// # Entries
//
// A [Trace] is a [Header], which says what was run, and a list of [Entry] values in order of time.
// An entry's [Type] tells what it holds:
//
//   - [Added], [Modified] and [Deleted] are a [Change]: one stored write. Its Actor is who wrote,
//     such as [ActorController] or [ActorKubelet].
//   - [StepBegan] has a [Step] of the scenario, and [FaultFired] a [Fault] that took effect.
//   - [Misbehaved] has a [Defect] of the controller, such as a panic.
//   - The others, such as [Impaired] and [Settled], mark where a period begins or ends.
//
// This prints each phase that the kubelet wrote:
//
//	for _, entry := range result.Trace.Entries {
//		if entry.Actor == trace.ActorKubelet && entry.Object.Pod() != nil {
//			fmt.Println(entry.At, entry.Object, entry.Object.Pod().Status.Phase)
//		}
//	}
//
// # Objects
//
// An [Object] is one version of an API object of any kind. Read it with [Object.Meta],
// [Object.Conditions] or [Object.Fields], or as its Go type with [As]. It is shared, so do not modify
// what these return.
//
// A [World] is the cluster as it stood at one point. Give it each change with [World.Apply], and ask
// it with [World.Get], [World.List] or [World.Owned].
//
// # Files
//
// [Trace.Write] stores a trace as JSON Lines, without the data of Secrets, and [Read] loads it. Of a
// file that lacks its end, Read returns what is there, with [ErrCutShort].
package trace
