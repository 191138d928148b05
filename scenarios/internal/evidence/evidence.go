// Package evidence keeps the HTML report and the trace of a run that fails a test, where the environment asks for them.
package evidence

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/podsim/podsim/internal/outfile"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/report"
)

// Each names a folder.
const (
	htmlVariable  = "PODSIM_HTML"
	traceVariable = "PODSIM_TRACE"
)

const longestName = 200 // bytes

var unsafeInName = regexp.MustCompile(`[^\pL\pN_-]+`)

// A Log is a test's.
type Log interface {
	Helper()
	Logf(format string, args ...any)
}

// Wanted reports whether [Keep] would write anything.
func Wanted() bool { return os.Getenv(htmlVariable)+os.Getenv(traceVariable) != "" }

// Keep writes under a name, and logs where. replay is the command that repeats the run, or "".
func Keep(log Log, name string, result *scenarios.Result, replay string) {
	log.Helper()
	name = unsafeInName.ReplaceAllString(name, "-")
	name = strings.ToValidUTF8(name[:min(len(name), longestName)], "")
	tell := func(what, path string, err error) {
		log.Helper()
		if err != nil {
			log.Logf("writing the %s: %v", what, err)
		} else {
			log.Logf("the %s is %s", what, path)
		}
	}
	if root := os.Getenv(htmlVariable); root != "" {
		page := report.Report{Results: []*scenarios.Result{result}, Replay: func(*scenarios.Result) string { return replay }}
		tell("HTML report", filepath.Join(root, name, "index.html"), page.WriteHTML(filepath.Join(root, name)))
	}
	if root := os.Getenv(traceVariable); root != "" {
		file := outfile.File{Path: filepath.Join(root, name+".jsonl"), Kind: outfile.Trace}
		tell("trace", file.Path, file.Write(result.Trace.Write))
	}
}
