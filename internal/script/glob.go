package script

import (
	"path"
	"strings"
)

// slashless lets a star cross slashes, which path.Match would stop at.
func slashless(s string) string { return strings.ReplaceAll(s, "/", "\x00") }

// GlobMatches reports whether all of text matches a glob, in which a star crosses slashes too.
func GlobMatches(glob, text string) bool {
	ok, err := path.Match(slashless(glob), slashless(text))
	return ok && err == nil
}

// GlobOf returns the glob that matches text alone.
func GlobOf(text string) string {
	return strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`).Replace(text)
}

// BestKey picks among keys that are names or globs: the name itself, else the longest glob that matches it.
func BestKey[S any](scripts map[string]S, name string) (best string, found bool) {
	if _, ok := scripts[name]; ok {
		return name, true
	}
	for key := range scripts {
		better := !found || len(key) > len(best) || len(key) == len(best) && key < best
		if better && GlobMatches(key, name) {
			best, found = key, true
		}
	}
	return best, found
}
