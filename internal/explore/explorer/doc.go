// Package explorer makes up runs of one target, plays them, and shrinks those that fail.
//
// A run comes from the systematic pass (stories.go, followups.go), from a seed (planner.go), or from an earlier run
// that showed something new (vary.go, features.go). Which comes next is for package campaign to say; see [Job].
package explorer
