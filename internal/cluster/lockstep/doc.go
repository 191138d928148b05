// Package lockstep runs programs that were built for virtual time, in turns with the run's bubble, and is their whole
// network. Package podsimlink describes the turns.
//
// A program runs only inside [Group.CatchUp] and [Group.RunAhead], which the driver calls when all else in the bubble is
// blocked. What it has sent takes effect one connection at a time. So nothing depends on which process is quicker.
package lockstep
