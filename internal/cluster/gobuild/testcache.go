package gobuild

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// sourcesTemplate lists what a package that can be edited is built from. Modules with a version cannot.
const sourcesTemplate = `{{with .Module}}{{if or .Main (and .Replace (not .Replace.Version))}}{{.GoMod}}
{{$.Dir}}{{range $.EmbedFiles}}
{{$.Dir}}/{{.}}{{end}}{{end}}{{end}}`

// noteSources keeps "go test" from repeating a cached pass after the program has been edited. That command watches the
// files and folders that a test opens, but only those whose names begin with the test's module.
func noteSources(g goCommand, pkg string) error {
	if !testing.Testing() {
		return nil
	}
	sources, err := g.list(pkg, sourcesTemplate)
	if err != nil {
		return err
	}
	here, err := os.Getwd()
	if err != nil {
		return err
	}
	resolved, err := filepath.EvalSymlinks(here)
	if err != nil {
		return err
	}
	const separator = string(filepath.Separator)
	toRoot := here + strings.Repeat(separator+"..", strings.Count(resolved, separator))
	for _, source := range sources {
		if file, err := os.Open(toRoot + strings.TrimPrefix(source, filepath.VolumeName(source))); err == nil {
			_ = file.Close()
		}
	}
	return nil
}
