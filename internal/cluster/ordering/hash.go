package ordering

import "hash/fnv"

// Large odd multipliers, which spread small seeds and counts over all 64 bits. Changing one changes every trace.
const (
	seedMultiplier  = 0xd1342543de82ef95
	countMultiplier = 0x9e3779b97f4a7c15
)

// Hash mixes a seed and a name, in the same way in every process.
func Hash(seed uint64, name string) uint64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(name))
	// FNV alone leaves similar names close together; this is SplitMix64's finalizer.
	x := h.Sum64() ^ seed*seedMultiplier
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
