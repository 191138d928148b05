// Package checks makes the checks that need no rules, and more than one run. Each has a file.
//
// A check learns what is right from twins: runs of the same scenario that differ in one respect, such as having no faults.
// history.go reads a run, and aspects.go says how it ends in terms that do not depend on names or times.
package checks
