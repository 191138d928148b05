// Package trace is the record of a run: every change to an object, with the
// steps and faults between them.
//
// Backends write traces and know nothing of verdicts; judges read them and know
// nothing of backends. [Read] and [Trace.Write] convert to and from the stored
// form, JSON Lines. A [World] is the cluster as it stood at one point of a trace.
package trace
