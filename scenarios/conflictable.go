package scenarios

import "github.com/podsim/podsim/sim"

// ConflictableRequests returns those of [Session.Requests] that a conflict could have failed.
func (s *Session) ConflictableRequests() []sim.Request { return s.cluster.ConflictableRequests() }
