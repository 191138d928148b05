package match

// Absent is what a comparison shows for a value that is not there.
const Absent = "absent"

// A Comparison is one part of an expectation.
type Comparison struct {
	What           string // "phase", "condition Failed", "status.podStarts", "cel"
	Expected, Seen string
	Holds          bool
}

// Misses counts the comparisons that do not hold.
func Misses(comparisons []Comparison) (n int) {
	for _, c := range comparisons {
		if !c.Holds {
			n++
		}
	}
	return n
}
