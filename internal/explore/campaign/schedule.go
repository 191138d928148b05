package campaign

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/podsim/podsim/internal/explore/explorer"
)

// window is how many runs may be under way. A run depends only on those that came that many before
// it, so the same runs are made however many workers there are and whichever is the fastest.
const window = 64

// A schedule says which run comes next: first the systematic pass, then random and guided runs in turn.
type schedule struct {
	Scope
	shard  Shard
	corpus *corpus
	// resumedAt is how many seeds earlier explorations have used.
	resumedAt       uint64
	taken, absorbed int
	waiting         map[int]explorer.Reply // by the run's number
}

func newSchedule(scope Scope, shard Shard, kept *corpus) *schedule {
	return &schedule{Scope: scope, shard: shard, corpus: kept, resumedAt: kept.Seeds, waiting: map[int]explorer.Reply{}}
}

// next returns false if the runs or the time are used up, or if it must first hear of an earlier run.
func (s *schedule) next(elapsed time.Duration) (task, bool) {
	nth := s.shard.Index + s.taken*s.shard.stride()
	if s.Runs > 0 && nth >= s.Runs || s.Duration > 0 && elapsed >= s.Duration {
		return task{}, false
	}
	if due := s.taken + 1 - window; s.absorb(due) < due {
		return task{}, false
	}
	s.taken++
	s.corpus.Seeds = s.resumedAt + uint64(s.taken*s.shard.stride())
	t := task{number: s.taken, Job: explorer.Job{Kind: explorer.Random, Seed: s.FirstSeed + s.resumedAt + uint64(nth), Order: s.FirstSeed}}
	inFirstHalf := (s.Runs == 0 || nth < s.Runs/2) && (s.Duration == 0 || elapsed < s.Duration/2)
	switch c := s.corpus; {
	case inFirstHalf && len(c.Cases) > 0:
		t.Kind, t.Case, c.Cases = explorer.Systematic, c.Cases[0], c.Cases[1:]
	case s.taken%2 == 0 && len(c.Scenarios) > 0:
		// The later ones have what took longest to reach.
		random := rand.New(rand.NewPCG(t.Seed, 0))
		t.Kind, t.Scenario = explorer.Guided, c.Scenarios[max(random.IntN(len(c.Scenarios)), random.IntN(len(c.Scenarios)))]
	}
	return t, true
}

func (s *schedule) note(t task, reply explorer.Reply) {
	switch {
	case t.Kind == explorer.Survey && len(s.corpus.Cases) == 0: // A new pass begins.
		s.corpus.Alike = nil
		s.addCases(reply.Cases)
		n := -1
		s.corpus.Cases = slices.DeleteFunc(s.corpus.Cases, func(explorer.Case) bool { n++; return n%s.shard.stride() != s.shard.Index })
	case isRun(t.Kind):
		s.waiting[t.number] = reply
	}
}

func isRun(kind explorer.JobKind) bool {
	return kind == explorer.Systematic || kind == explorer.Random || kind == explorer.Guided
}

// absorb learns from the runs up to one, in order, and returns how far it has got.
func (s *schedule) absorb(upTo int) int {
	for s.absorbed < upTo {
		reply, arrived := s.waiting[s.absorbed+1]
		if !arrived {
			break
		}
		s.absorbed++
		delete(s.waiting, s.absorbed)
		s.corpus.learn(reply.Scenario, reply.Features)
		if len(reply.Cases) > 0 && !slices.Contains(s.corpus.Alike, reply.Alike) {
			s.corpus.Alike = append(s.corpus.Alike, reply.Alike)
			s.addCases(reply.Cases)
		}
	}
	return s.absorbed
}

func (s *schedule) addCases(cases []explorer.Case) {
	s.corpus.Cases = append(s.corpus.Cases, cases...)
	slices.SortStableFunc(s.corpus.Cases, func(a, b explorer.Case) int { return cmp.Compare(a.Rank, b.Rank) })
}
