package programtests

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/podsim/podsim/scenarios"
)

func TestTheProgramsClockIsTheClusters(t *testing.T) {
	// The ticker's turns are taken ahead of the cluster's clock, and must not make anything late.
	const ticking = `[{name: probe, go: PROGRAMS/probe, args: [tick 70ms]}]`
	for steps, want := range map[string]time.Duration{
		order("sleep 9m"):               9*time.Minute + time.Second,
		"wait: 7m\n" + order("print x"): 7*time.Minute + time.Second,
		"watch: {resource: configmaps, lag: 40s}\n" + order("print x"): 41 * time.Second,
	} {
		_, entry := did(t, mustPass(t, run(t, ticking, steps)))
		if late := entry.At - want; late < 0 || late > 10*time.Millisecond {
			t.Errorf("%s: the answer came at %s, want %s", steps, entry.At, want)
		}
	}
}

func TestADelayedFailureArrivesOnTime(t *testing.T) {
	result := run(t, `[{name: probe, go: PROGRAMS/probe, args: [tick 70ms]}]`, `
		api: {verb: patch, resource: configmaps, fault: timeout}
		create: {data: {do: print x}}
		wait: 1m`)
	mustContain(t, logOf(mustPass(t, result)), "6s [probe] patch: 504")
}

func TestALostResponseResetsTheConnection(t *testing.T) {
	result := run(t, oneProbe, "api: {verb: patch, resource: configmaps, fault: lostResponse}\n"+order("print x"))
	mustContain(t, logOf(mustPass(t, result)), "connection reset by peer")
}

func TestARestartedProgramBeginsAtTheClustersTime(t *testing.T) {
	result := run(t, `[{name: probe, go: PROGRAMS/probe, args: [now]}]`, "wait: 3h\ncontroller: crash")
	mustContain(t, logOf(mustPass(t, result)), "0s [probe] 2000-01-01T00:00:00Z", "3h0m1s [probe] 2000-01-01T03:00:01Z")
}

func TestTheSeedDecidesAllChance(t *testing.T) {
	scenario := load(t, oneProbe, "controller: crash\n"+order("chance"))
	seen := map[string]int{}
	const seeds = 5
	for seed := range uint64(seeds) {
		options := scenarios.RunOptions{Seed: &seed}
		first, second := mustPass(t, scenarios.Run(t.Context(), scenario, options)), scenarios.Run(t.Context(), scenario, options)
		answer, _ := did(t, first)
		if again, _ := did(t, second); !bytes.Equal(stored(t, first), stored(t, second)) {
			t.Errorf("seed %d does not replay:\n%s\n%s", seed, answer, again)
		}
		if len(first.Unordered) > 0 {
			t.Errorf("podsim says that it cannot order %s", first.Unordered)
		}
		for draw := range strings.SplitSeq(answer, ";") {
			seen[draw]++
		}
	}
	for draw, count := range seen {
		if same := strings.HasPrefix(draw, "same="); same && count != seeds || !same && count != 1 {
			t.Errorf("%d of %d seeds gave %s", count, seeds, draw)
		}
	}
}

func TestEachStartDrawsAfresh(t *testing.T) {
	result := mustPass(t, run(t, `[{name: probe, go: PROGRAMS/probe, args: [identity]}]`, "controller: crash"))
	if len(result.Logs) != 2 || result.Logs[0].Text == result.Logs[1].Text {
		t.Errorf("want two different identities:\n%s", logOf(result))
	}
}

func TestASystemCallThatBlocksHoldsNobodyUp(t *testing.T) {
	mustPass(t, run(t, `[{name: probe, go: PROGRAMS/probe, args: [block-in-the-kernel]}]`, order("sleep 1m")))
}
