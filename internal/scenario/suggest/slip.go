package suggest

import (
	"strings"
	"unicode"
)

// shortestWithTwoLeftOut is the length from which a word that lacks two letters is still that word.
const shortestWithTwoLeftOut = 6

// IsSlip reports whether two different words are almost surely one word, misspelt. It is far
// stricter than [Nearest], since it fails a run: Healthy is no slip for Unhealthy, nor Step1 for Step2.
func IsSlip(a, b string) bool {
	if a == b || max(len(a), len(b)) > maxWord {
		return false
	}
	if a, b = strings.ToLower(a), strings.ToLower(b); len(a) > len(b) {
		a, b = b, a
	}
	switch {
	case a == b:
		return true
	case len(a) < 2 || len(b) < 3 || digits(a) != digits(b):
		return false
	case len(b)-len(a) == 2:
		return len(b) >= shortestWithTwoLeftOut && a[:2] == b[:2] && distance(a, b) == 2
	}
	return distance(a, b) == 1
}

// IsNameSlip is [IsSlip] for names of objects and containers, where web-a, web-b and web come side by side.
func IsNameSlip(a, b string) bool {
	if !IsSlip(a, b) {
		return false
	}
	if len(a) != len(b) {
		return max(len(a)-len(b), len(b)-len(a)) == 1
	}
	differing := 0
	for i := range len(a) {
		if a[i] != b[i] {
			differing++
		}
	}
	return differing > 1 || strings.EqualFold(a, b)
}

func digits(word string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return r
		}
		return -1
	}, word)
}
