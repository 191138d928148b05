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
