// Package campaign runs an exploration: it says which run comes next, shares the runs among workers, and adds up what they find.
//
// A process holds one run on a virtual clock at a time, so processes are how exploration uses more than one core.
// They also contain a controller that spins, or that panics in a goroutine of its own: that becomes a finding.
package campaign
