package suggest

import (
	"fmt"
	"slices"
	"strings"
)

const (
	maxWord   = 80 // longer words are cut short, and are near to nothing
	maxListed = 20
)

// Unknown returns `unknown WHAT "word"`, then the nearest known word, or else all of them.
func Unknown(what, word string, known []string) string {
	return fmt.Sprintf("unknown %s %s", what, Quote(word)) + Hint(word, known)
}

// Hint is the end of [Unknown]'s sentence, from its semicolon on. It may be empty.
func Hint(word string, known []string) string {
	if nearest, ok := Nearest(word, known); ok {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	switch {
	case len(known) == 0:
		return "; there are none"
	case len(known) > maxListed:
		return ""
	}
	return "; choose from " + strings.Join(known, ", ")
}

// Quote quotes a user's word, and cuts a long one short.
func Quote(word string) string {
	if len(word) > maxWord {
		return fmt.Sprintf("%.*q...", maxWord, word)
	}
	return fmt.Sprintf("%q", word)
}

// Nearest returns the known word of which word is most likely a misspelling, if any.
func Nearest(word string, known []string) (nearest string, ok bool) {
	if len(word) > maxWord {
		return "", false
	}
	word = strings.ToLower(word)
	best := max(1, len(word)/3) + 1
	for _, candidate := range slices.Sorted(slices.Values(known)) {
		lower := strings.ToLower(candidate)
		d := distance(word, lower)
		if min(len(word), len(lower)) >= 3 && (strings.HasPrefix(lower, word) || strings.HasPrefix(word, lower)) {
			d = min(d, max(1, len(word)/3))
		}
		if d < best {
			nearest, best, ok = candidate, d, true
		}
	}
	return nearest, ok
}

// distance counts insertions, deletions, substitutions and swaps of neighbours.
func distance(a, b string) int {
	before, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		before, last, row = last, row, before
		row[0] = i + 1
		for j := range len(b) {
			substitution := last[j]
			if a[i] != b[j] {
				substitution++
			}
			row[j+1] = min(substitution, row[j]+1, last[j+1]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], before[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
