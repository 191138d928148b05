package soak

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/podsim/podsim/internal/newfile"
	"github.com/podsim/podsim/scenarios"
)

// The files that [Report.Save] writes.
const (
	TraceFile    = "trace.jsonl"
	ScenarioFile = "scenario.yaml"
	LogFile      = "controller.log"
	ReportFile   = "report.txt"
)

// Save writes the report to a folder, with the last round's trace, the controller's last log lines
// and, after a violation, a scenario to try. It writes nothing if any of those files is there already.
func (r *Report) Save(dir string) error {
	var recorded, log bytes.Buffer
	if err := r.Result.Trace.Write(&recorded); err != nil {
		return err
	}
	for _, line := range r.Result.Logs {
		fmt.Fprintf(&log, "%s %s\n", line.At, line.Text)
	}
	printed := r.Result.Report("") + "\n" + r.String()
	files := map[string][]byte{TraceFile: recorded.Bytes(), LogFile: log.Bytes(), ReportFile: []byte(printed)}
	var errs []error
	if r.Result.Verdict == scenarios.Failed {
		if text, err := r.Result.Scenario.YAML(); err != nil {
			errs = append(errs, err) // The rest is still worth having.
		} else {
			files[ScenarioFile] = text
		}
	}
	for _, name := range []string{ScenarioFile, TraceFile, LogFile, ReportFile} {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return fmt.Errorf("%s: it is there already; choose another folder", filepath.Join(dir, name))
		}
	}
	errs = append(errs, os.MkdirAll(dir, 0o750))
	for name, data := range files {
		errs = append(errs, newfile.Write(filepath.Join(dir, name), data, 0o600))
	}
	return errors.Join(errs...)
}
