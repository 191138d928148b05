package differential

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	"k8s.io/klog/v2"

	"github.com/podsim/podsim/internal/cluster/controlplane"
	"github.com/podsim/podsim/scenarios"
)

var (
	sequences  = flag.Int("sequences", 0, "how many sequences to compare; with none, a few that are quick")
	firstSeed  = flag.Uint64("seed", 1, "the seed of the first sequence")
	sideBySide = flag.Int("side-by-side", 60, "how many sequences are under way at once")
	linger     = flag.Int("linger", 0, "for how many more beats the real side is watched after the last step")
	replays    = flag.Int("replays", 4, "how often a sequence that differs is played again, in case it lost a race")
	shrinks    = flag.Int("shrink", 3, "how many differences are shortened")
)

// quickSeeds give short sequences that wait for no back-off.
var quickSeeds = []uint64{6, 7, 19, 34, 45, 46, 54, 62, 76, 77}

const (
	// patience outlasts the third back-off of a Job or of a container.
	patience = 50
	// perPlane is how many sequences a control plane serves. A new one costs less than emptying their namespaces.
	perPlane = 200
)

func TestStandInsComeToRestAsTheRealProgramsDo(t *testing.T) {
	if _, err := controlplane.Find(t.Context()); err != nil {
		t.Fatal(err)
	}
	if _, err := controlplane.Find(t.Context(), controlplane.ControllerManager, controlplane.Scheduler); err != nil {
		t.Skip(err) // setup-envtest has neither.
	}
	klog.SetLogger(logr.Discard())
	seeds := quickSeeds
	if *sequences > 0 {
		seeds = nil
		for i := range uint64(*sequences) {
			seeds = append(seeds, *firstSeed+i)
		}
	}
	var count tally
	var running errgroup.Group
	var stopping sync.WaitGroup
	running.SetLimit(*sideBySide)
	for batch := range slices.Chunk(seeds, perPlane) {
		var users sync.WaitGroup
		var started atomic.Pointer[realPlane]
		plane := sync.OnceValues(func() (*realPlane, error) {
			p, err := startRealPlane()
			started.Store(p)
			return p, err
		})
		run := func(name string, test func(*testing.T, *realPlane)) {
			users.Add(1)
			running.Go(func() error {
				defer users.Done()
				t.Run(name, func(t *testing.T) {
					p, err := plane()
					if err != nil {
						t.Fatal(err)
					}
					test(t, p)
				})
				return nil
			})
		}
		if batch[0] == seeds[0] {
			run("a wrong stand-in is caught", catchesAWrongStandIn)
		}
		for _, seed := range batch {
			run(fmt.Sprint("seed-", seed), func(t *testing.T, p *realPlane) { count.compare(t, p, seed) })
		}
		stopping.Go(func() {
			if users.Wait(); started.Load() != nil {
				if err := started.Load().stop(); err != nil {
					t.Error(err)
				}
			}
		})
	}
	stopping.Wait()
	t.Logf("%d sequences of %d steps in all: %d agreed at once, %d when played again, and %d differ",
		count.sequences.Load(), count.steps.Load(), count.atOnce.Load(), count.onReplay.Load(), count.differing.Load())
}

type tally struct{ sequences, steps, atOnce, onReplay, differing atomic.Int64 }

func (c *tally) compare(t *testing.T, p *realPlane, seed uint64) {
	stops := playOnMemory(t, p.release, seed, generate(seed))
	c.sequences.Add(1)
	c.steps.Add(int64(len(stops)))
	first, err := p.follow(t.Context(), stops, patience, *linger)
	if err != nil {
		t.Fatal(err)
	}
	if first == nil {
		c.atOnce.Add(1)
		return
	}
	d := differsEachTime(t, p, first, stops)
	if d == nil {
		c.onReplay.Add(1)
		t.Logf("the real programs can also come to rest elsewhere:\n%s", first.scenario())
		return
	}
	if c.differing.Add(1) <= int64(*shrinks) {
		d = shrink(t, p, seed, d)
	}
	t.Errorf("the stand-ins come to rest elsewhere:\n%s", d.scenario())
}

// differsEachTime returns nil if the real programs can do all that the stand-ins did, and otherwise the latest difference.
func differsEachTime(t *testing.T, p *realPlane, latest *difference, stops []stop) *difference {
	ctx, agreed := context.WithCancel(t.Context())
	defer agreed()
	found := make([]*difference, *replays)
	var plays sync.WaitGroup
	for i := range found {
		plays.Go(func() {
			var err error
			if found[i], err = p.follow(ctx, stops, patience, *linger); err != nil && ctx.Err() == nil {
				t.Error(err)
			} else if found[i] == nil {
				agreed()
			}
		})
	}
	if plays.Wait(); ctx.Err() != nil {
		return nil
	}
	for _, d := range found {
		if d != nil && len(d.stops) > len(latest.stops) {
			latest = d
		}
	}
	return latest
}

// shrink leaves out each step in turn, side by side, and then all that were not needed.
func shrink(t *testing.T, p *realPlane, seed uint64, d *difference) *difference {
	without := func(left func(int) bool) []stop {
		var steps []step
		for i, s := range d.stops {
			if !left(i) {
				steps = append(steps, s.step)
			}
		}
		return playOnMemory(t, p.release, seed, replay(steps))
	}
	follow := func(stops []stop) *difference {
		shorter, err := p.follow(t.Context(), stops, patience, 0)
		if err != nil {
			t.Log("while shortening:", err)
		}
		return shorter
	}
	found := make([]*difference, len(d.stops)-1)
	var plays sync.WaitGroup
	for i := range found {
		stops := without(func(j int) bool { return j == i })
		plays.Go(func() { found[i] = follow(stops) })
	}
	plays.Wait()
	for _, shorter := range append(found, follow(without(func(i int) bool { return i < len(found) && found[i] != nil }))) {
		if shorter != nil && len(shorter.stops) < len(d.stops) {
			d = shorter
		}
	}
	return d
}

// catchesAWrongStandIn leaves out one whose work is only a status, and runs the scenario that this gives.
func catchesAWrongStandIn(t *testing.T, p *realPlane) {
	const standIn = "disruption"
	budget := apply("PodDisruptionBudget", "budget", parse("spec: {minAvailable: 1, selector: {matchLabels: {app: one}}}"))
	d, err := p.follow(t.Context(), playOnMemory(t, p.release, 1, replay([]step{budget}), standIn), 2*restBeats, 0)
	if err != nil || d == nil {
		t.Fatalf("no difference was found: %v", err)
	}
	oneAtATime.Lock()
	defer oneAtATime.Unlock()
	for head, want := range map[string]scenarios.Verdict{"": scenarios.Passed, "without: [" + standIn + "]\n": scenarios.Failed} {
		loaded, err := scenarios.Loader{FS: fstest.MapFS{"s.yaml": {Data: []byte(head + d.scenario())}}}.Load("s.yaml")
		if err != nil {
			t.Fatalf("%v\n%s", err, d.scenario())
		}
		if result := scenarios.Run(t.Context(), loaded[0], scenarios.RunOptions{}); result.Verdict != want {
			t.Errorf("%s%s\n%s", head, d.scenario(), result.Report(""))
		}
	}
}
