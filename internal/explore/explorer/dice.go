package explorer

import (
	"hash/fnv"
	"math/rand/v2"

	"pgregory.net/rapid"
)

// dice make choices from rapid's draws. rapid favours small numbers, which would
// starve the end of every list, so a draw is scrambled with the run's seed. Zero
// is kept for the first choice: that is what a draw shrinks to.
type dice struct {
	t    *rapid.T
	salt uint64
}

// largestDraw leaves room for the longest list of choices, and is small enough to shrink in a few tries.
const largestDraw = 1023

var smallNumbers = rapid.IntRange(0, largestDraw)

// Roll makes dice a [verbs.Dice].
func (d dice) Roll(label string, sides int) int {
	drawn := smallNumbers.Draw(d.t, label)
	if drawn == 0 {
		return 0
	}
	return d.scramble(label, uint64(drawn)).IntN(sides)
}

func (d dice) scramble(label string, n uint64) *rand.Rand {
	// Multiplying by 2^64 divided by the golden ratio spreads small numbers over all the bits.
	const spread = 0x9e3779b97f4a7c15
	h := fnv.New64a()
	_, _ = h.Write([]byte(label))
	return rand.New(rand.NewPCG(d.salt^h.Sum64(), n*spread))
}

// several draws up to most values, of which rapid can remove any.
func several[T any](d dice, label string, least, most int, draw func(dice) T) []T {
	one := rapid.Custom(func(t *rapid.T) T { return draw(dice{t, d.salt}) })
	return rapid.SliceOfN(one, least, most).Draw(d.t, label)
}
