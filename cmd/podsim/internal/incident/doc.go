// Package incident turns pods, as kubectl printed them, into a scenario whose causes bring their
// statuses about again.
//
// A status shows effects, so the causes are guessed. Each guess becomes a plan, each plan is tried on
// the memory backend, and the one that comes closest is kept, with a list of what it misses.
package incident
