// Package podsimtest runs scenarios and explorations from "go test" and Ginkgo.
//
// Describe the controller once, in a [Suite], and call its methods from tests. A
// failure is reported whole, and ends with the command that replays it.
//
// Two environment variables apply. PODSIM_SEED sets the seed. PODSIM_HTML names a
// folder that gets an HTML report of each scenario that fails.
package podsimtest
