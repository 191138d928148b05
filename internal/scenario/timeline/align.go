package timeline

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"

	"github.com/podsim/podsim/sim/trace"
)

const (
	// mostAligned bounds the moments of a run that are matched once two runs have parted, since matching is worse than quadratic.
	mostAligned = 400
	// foldMargin is how many equal moments stay on each side of a difference, and at the end.
	foldMargin = 2
)

// A Run is one side of a comparison.
type Run struct {
	Entries []trace.Entry
	Object  *trace.Object
}

// A Pair is a line of two timelines side by side: a moment of either run or of both, or else a note on what is left out.
type Pair struct {
	Here, There *Moment
	Alike       bool
	Note        string
}

// Sign marks a pair as sdiff does.
func (p Pair) Sign() string {
	switch {
	case p.Alike:
		return ""
	case p.There == nil:
		return "<"
	case p.Here == nil:
		return ">"
	}
	return "|"
}

// Align sets the moments of two runs side by side, each about its object, and folds the stretches in which they agree.
// Times, the numbers of steps and generated names do not count as differences.
func (t Subjects) Align(here, there Run) []Pair {
	left := t.Moments(here.Entries, t.Focus(here.Entries, here.Object))
	right := t.Moments(there.Entries, t.Focus(there.Entries, there.Object))
	leftNames, rightNames := generatedNames(here.Entries, there.Entries), generatedNames(there.Entries, here.Entries)
	var pairs []Pair
	for len(left) > 0 && len(right) > 0 && leftNames.key(left[0]) == rightNames.key(right[0]) {
		pairs = append(pairs, Pair{Here: &left[0], There: &right[0], Alike: true})
		left, right = left[1:], right[1:]
	}
	left, right = withoutMiddle(left), withoutMiddle(right)
	for _, op := range difflib.NewMatcherWithJunk(leftNames.keys(left), rightNames.keys(right), false, nil).GetOpCodes() {
		for i, j := op.I1, op.J1; i < op.I2 || j < op.J2; i, j = i+1, j+1 {
			pair := Pair{Alike: op.Tag == 'e'}
			if i < op.I2 {
				pair.Here = &left[i]
			}
			if j < op.J2 {
				pair.There = &right[j]
			}
			pairs = append(pairs, pair)
		}
	}
	return fold(pairs)
}

func withoutMiddle(moments []Moment) []Moment {
	if len(moments) <= mostAligned {
		return moments
	}
	const half = mostAligned / 2
	gap := Moment{At: moments[half].At, Who: "...", What: fmt.Sprintf("%d moments are left out", len(moments)-mostAligned)}
	return slices.Concat(moments[:half], []Moment{gap}, moments[len(moments)-half:])
}

// fold keeps the differences with their margins, and what struck the object in both runs.
func fold(pairs []Pair) (folded []Pair) {
	stays := func(i int) bool {
		near := pairs[max(0, i-foldMargin):min(len(pairs), i+foldMargin+1)]
		return i >= len(pairs)-foldMargin || slices.ContainsFunc(near, func(p Pair) bool { return !p.Alike }) ||
			pairs[i].Here.Tie == Strikes && pairs[i].Here.Who == faultWho
	}
	for i := 0; i < len(pairs); {
		end := i
		for end < len(pairs) && !stays(end) {
			end++
		}
		if end-i > 1 {
			folded, i = append(folded, Pair{Alike: true, Note: fmt.Sprintf("%d moments alike", end-i)}), end
		} else {
			folded, i = append(folded, pairs[i]), i+1
		}
	}
	return folded
}

// stems maps the names that differ by chance to the part that does not.
type stems map[string]string

// generatedNames takes a name for generated if the server made it, or if it has a suffix and the other run lacks it.
func generatedNames(entries, other []trace.Entry) stems {
	inOther := map[string]bool{}
	for _, entry := range other {
		if entry.Type == trace.Added {
			inOther[entry.Object.Meta().Name] = true
		}
	}
	found := stems{}
	for _, entry := range entries {
		if entry.Type != trace.Added {
			continue
		}
		meta := entry.Object.Meta()
		if dash := strings.LastIndex(meta.Name, "-"); meta.GenerateName != "" {
			found[meta.Name] = meta.GenerateName + "*"
		} else if dash > 0 && !inOther[meta.Name] {
			found[meta.Name] = meta.Name[:dash] + "-*"
		}
	}
	return found
}

var nameOrWord = regexp.MustCompile(`[\w.-]+`)

func (s stems) key(m Moment) string {
	if strings.HasPrefix(m.Who, "step ") {
		m.Who = "step"
	}
	return nameOrWord.ReplaceAllStringFunc(m.Who+" "+m.What, func(word string) string {
		if stem, generated := s[word]; generated {
			return stem
		}
		return word
	})
}

func (s stems) keys(moments []Moment) []string {
	keys := make([]string, len(moments))
	for i, m := range moments {
		keys[i] = s.key(m)
	}
	return keys
}
