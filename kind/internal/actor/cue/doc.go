// Package cue is what podsim says to an actor. An actor asks for its container's URL and reads a
// stream of JSON values: one Part, then any number of Cues.
//
// It is compiled into the actor, so it imports the standard library alone.
package cue
