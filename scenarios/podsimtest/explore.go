package podsimtest

import "github.com/podsim/podsim/scenarios/explore"

// Explore generates scenarios and judges each; see [explore.Check]. It shrinks each distinct
// failure to a file that [Suite.RunFiles] can run from then on, and fails the test.
func (s Suite) Explore(t T, options ExploreOptions) {
	t.Helper()
	if options.Backend == nil {
		options.Backend = s.Backend
	}
	if given := seed(t); given != nil {
		options.Seed = *given
	}
	explore.Check(t, s.Target, options)
}
