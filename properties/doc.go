// Package properties says what must hold of a controller's objects, and judges a trace by it.
//
// Judging makes no API calls and has no clock, so a running cluster and the stored trace of it get one verdict.
//
// # Rules
//
// [Rules] are about one kind of object, the subjects. They say which phase may follow which, which phases are final,
// and in which a subject may come to rest. A phase is [StatusPhase], unless [PhaseCEL] or another [PhaseFunc] gives it.
// [Sticky] names a field or a condition that never changes once it is set.
//
// The checks in [BuiltIn], such as [NoPanic] and [GoesQuiet], apply unless the rules waive them.
//
// # Invariants
//
// An [Invariant] is any other guarantee. Its fields say when its [Check] runs:
//
//	{Name: "one-pod", Always: properties.MustCEL("size(pods) <= 1")},
//	{Name: "has-a-pod", Eventually: properties.MustCEL("size(pods) == 1")},
//	{Name: "gets-a-pod-soon", Eventually: properties.MustCEL("size(pods) == 1"), Within: time.Minute},
//	{Name: "never-shrinks", Monitor: newSizeCheck},
//
// [CEL] and [MustCEL] make a check from an expression. A check in Go is a function of a [State]: the subject,
// [State.Previous], [State.Pods], [State.PodChange], the entry that has just happened, and every other object.
//
// # Deadlines
//
// A controller cannot answer while it is down, has a stale cache, or backs off after failed requests. Within counts
// only other time. So do a [Deadline], for a Monitor that needs its own, and [State.Overdue], on which both are built.
//
// # Judging
//
// [Violations] judges a whole trace, and returns a [Violation] for each guarantee that a subject broke.
// [Judge] and [Expr] are what the scenario runner uses to do so entry by entry.
package properties
