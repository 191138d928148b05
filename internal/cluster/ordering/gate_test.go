package ordering_test

import (
	"context"
	"math"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/podsim/podsim/internal/cluster/ordering"
)

// order parks a goroutine for each name, one after another, and returns the order in which they go on.
func order(t *testing.T, seed uint64, names ...string) (went []string) {
	synctest.Test(t, func(t *testing.T) {
		gate := ordering.New(seed, false, func() {})
		for _, name := range names {
			go func() {
				if gate.Wait(t.Context(), ordering.Operation{Name: name}) == nil {
					went = append(went, name)
				}
			}()
			synctest.Wait()
		}
		for gate.Release(math.MaxUint64) {
			synctest.Wait()
		}
	})
	return went
}

func TestTheSeedAloneDecidesTheOrder(t *testing.T) {
	firsts := map[string]bool{}
	for seed := range uint64(40) {
		went := order(t, seed, "a", "b", "c", "d")
		if backwards := order(t, seed, "d", "c", "b", "a"); len(went) != 4 || !slices.Equal(went, backwards) {
			t.Fatalf("seed %d: %v, and %v when they arrive backwards", seed, went, backwards)
		}
		firsts[went[0]] = true
	}
	if len(firsts) != 4 {
		t.Errorf("only %v ever went first", firsts)
	}
}

func TestWholeReconcilesDoNotOverlapUnlessOneIsKilled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate := ordering.New(1, true, func() {})
		alive, kill := context.WithCancel(t.Context())
		go func() { _, _ = gate.Begin(alive, "first") }()
		synctest.Wait()
		gate.Release(math.MaxUint64)
		go func() { _, _ = gate.Begin(t.Context(), "second") }()
		synctest.Wait()
		if gate.Release(math.MaxUint64) {
			t.Error("the second began beside the first")
		}
		kill()
		synctest.Wait()
		if !gate.Release(math.MaxUint64) {
			t.Error("the second waits for a killed one")
		}
	})
}
