package podscripts_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/podsim/podsim/internal/scenario/podscripts"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/kubeletfake"
)

type dice struct{ *rand.Rand }

func (d dice) Roll(_ string, n int) int { return d.IntN(n) }

var app = podscripts.Container{Name: "app", HasHooks: true}

func drawMany(e verbs.Exploration) (drawn []kubeletfake.PodScript) {
	second := []time.Duration{time.Second}
	choices := podscripts.Choices{
		Knowledge:  &verbs.Knowledge{Exploration: e},
		Containers: []podscripts.Container{app}, Pauses: second, Delays: second, Repeats: []int{1},
	}
	for d := (dice{rand.New(rand.NewPCG(1, 1))}); len(drawn) < 500; {
		drawn = append(drawn, choices.Draw(d, podscripts.Kinds))
	}
	return drawn
}

func TestEveryKindIsDrawn(t *testing.T) {
	drawn := drawMany(verbs.Exploration{})
	for _, kind := range podscripts.Kinds {
		if !slices.ContainsFunc(drawn, kind.In) {
			t.Errorf("%s is never drawn", kind.Name())
		}
	}
}

func TestAChildIsKilledAloneOnlyIfTheTargetAsks(t *testing.T) {
	killsChild := func(s kubeletfake.PodScript) bool {
		return slices.ContainsFunc(s.Containers[app.Name].Runs, func(r kubeletfake.Run) bool { return r.OOMKill == kubeletfake.OOMChild })
	}
	for _, asks := range []bool{false, true} {
		drawn, typical := drawMany(verbs.Exploration{ChildOOMKills: asks}), podscripts.Typical(app, 1, podscripts.Kinds, asks)
		if slices.ContainsFunc(drawn, killsChild) != asks || slices.ContainsFunc(typical, killsChild) != asks {
			t.Errorf("with childOOMKills %t, the scripts say otherwise", asks)
		}
	}
}
