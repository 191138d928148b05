// Package taskruntest is the podsim target for the taskrun controller: what must hold of a run, and
// how the containers of its pod behave unless a scenario says otherwise.
package taskruntest
