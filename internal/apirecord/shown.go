package main

import (
	"io/fs"
	"regexp"
	"strings"
)

var (
	qualifiedName = regexp.MustCompile(`\b([a-z]\w*\.[A-Z]\w*)`)
	// A page may leave out the package, as in `Pass()`. Such a name stands for itself in every package.
	bareName = regexp.MustCompile("`([A-Z]\\w*)")
	example  = regexp.MustCompile(`(?ms)^func Example.*?^}`)
)

// shownNames returns all that looks like a Go name in the README, under docs, and in Example functions.
func shownNames(release fs.FS) (map[string]bool, error) {
	shown := map[string]bool{}
	note := func(pattern *regexp.Regexp, text string) {
		for _, match := range pattern.FindAllStringSubmatch(text, -1) {
			shown[match[1]] = true
		}
	}
	return shown, fs.WalkDir(release, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(release, name)
		switch text := string(content); {
		case name == "README.md", strings.HasPrefix(name, "docs/") && strings.HasSuffix(name, ".md"):
			note(qualifiedName, text)
			note(bareName, text)
		case strings.HasPrefix(name, "docs/examples/") && strings.HasSuffix(name, ".go"):
			note(qualifiedName, text)
		case strings.HasSuffix(name, "_test.go") && !strings.Contains("/"+name, "/internal/"):
			note(qualifiedName, strings.Join(example.FindAllString(text, -1), "\n"))
		}
		return err
	})
}
