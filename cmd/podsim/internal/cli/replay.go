package cli

import (
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// programWords returns what starts this program again. "go run" deletes the binary that it builds.
func programWords(arg0 string) []string {
	if strings.Contains(arg0, "go-build") {
		return []string{"go", "run", "github.com/podsim/podsim/cmd/podsim"}
	}
	return []string{arg0}
}

// commandLine returns a shell command that runs podsim with these arguments.
func (a *app) commandLine(args ...string) string {
	return shellescape.QuoteCommand(slices.Concat(a.program, args))
}

// pathArgument keeps a path from reading as a flag.
func pathArgument(path string) string {
	if strings.HasPrefix(path, "-") {
		return "./" + path
	}
	return path
}
