package soak

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/podsim/podsim/internal/scenario/podscripts"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
)

// A fault is something that a storm may do: steps of a verb, or a script for the pods of a new object.
type fault struct {
	name   string
	weight int
	// One of these is set.
	steps  *verbs.Fault
	script *podscripts.SoakForm
}

// The weights of a new object's pods following each of the soak's scripts, and none.
const scriptWeight, noScriptWeight = 6, 80

// cacheLag is long enough for the controller to act on what is stale, and far below its time-outs.
const cacheLag = 3 * time.Second

// knowledgeOf returns what a soak draws faults from. Unlike an exploration, it does not watch the target first.
func knowledgeOf(target *scenarios.Target, backend sim.Capabilities) *verbs.Knowledge {
	return &verbs.Knowledge{
		Exploration: target.Exploration, Actions: target.Actions, Backend: backend,
		Watched: []string{"pods"}, Lags: []time.Duration{cacheLag}, Brief: true,
	}
}

// faultsOf returns every fault with its default weight, which is zero if the target avoids it.
func faultsOf(k *verbs.Knowledge) (faults []fault) {
	add := func(f fault, avoidedAs string) {
		if k.Avoids(avoidedAs) {
			f.weight = 0
		}
		faults = append(faults, f)
	}
	for _, f := range verbs.Faults(k) {
		if f.SoakWeight > 0 {
			add(fault{name: f.Name, weight: f.SoakWeight, steps: &f}, f.Name)
		}
	}
	for _, kind := range podscripts.Kinds {
		for _, form := range kind.SoakForms {
			add(fault{name: form.Name, weight: scriptWeight, script: &form}, kind.Name())
		}
	}
	return faults
}

// Faults returns the default weight of each fault that a soak of the target may choose.
func Faults(target *scenarios.Target) map[string]int {
	return weightsOf(faultsOf(knowledgeOf(target, sim.Capabilities{})))
}

func weightsOf(faults []fault) map[string]int {
	weights := map[string]int{}
	for _, f := range faults {
		weights[f.name] = f.weight
	}
	return weights
}

// reweigh gives faults the weights that the user has chosen.
func reweigh(faults []fault, weights map[string]int) error {
	set := func(name string, weight int) (known bool) {
		for i, f := range faults {
			if f.name == name || strings.HasPrefix(f.name, name+"/") {
				faults[i].weight, known = weight, true
			}
		}
		return known
	}
	// In this order a variety comes after its verb, and so wins.
	for _, name := range slices.Sorted(maps.Keys(weights)) {
		const heaviest = 1_000_000
		if weights[name] < 0 || weights[name] > heaviest {
			return fmt.Errorf("the weight of %s must be from 0 to %d", name, heaviest)
		}
		if !set(name, weights[name]) {
			return fmt.Errorf("unknown fault %q; choose from %s", name, strings.Join(slices.Sorted(maps.Keys(weightsOf(faults))), ", "))
		}
	}
	return nil
}

// pickByWeight returns one of the faults that qualify, or nil, which has a weight of its own.
func pickByWeight(d verbs.Dice, faults []fault, qualifies func(fault) bool, nilWeight int) *fault {
	total := nilWeight
	for _, f := range faults {
		if qualifies(f) {
			total += f.weight
		}
	}
	left := d.Roll("fault", max(total, 1))
	for i, f := range faults {
		if !qualifies(f) {
			continue
		}
		if left -= f.weight; left < 0 {
			return &faults[i]
		}
	}
	return nil
}

// dice make a soak's choices from its seed.
type dice struct{ *rand.Rand }

// Roll makes dice a [verbs.Dice].
func (d dice) Roll(_ string, sides int) int { return d.IntN(sides) }

func (d dice) between(least, most time.Duration) time.Duration {
	return (least + time.Duration(d.Int64N(int64(most-least)+1))).Truncate(time.Millisecond)
}
