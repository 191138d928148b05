package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/podsim/podsim/scenarios/report"
)

// outputs are where reports go. An empty one is not written.
type outputs struct{ trace, junit, json, html string }

func (o *outputs) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.junit, "junit", "", "write JUnit XML to this `file`")
	flags.StringVar(&o.json, "json", "", "write the results as JSON to this `file`")
	flags.StringVar(&o.html, "html", "", "write a report with a timeline for each scenario into this `folder`")
}

// prepare makes the folders, so that a bad path is found before anything runs.
func (o *outputs) prepare() error {
	var errs []error
	for _, file := range []string{o.trace, o.junit, o.json} {
		if info, err := os.Stat(file); err == nil && info.IsDir() {
			errs = append(errs, fmt.Errorf("%s: a folder is there; give the name of a file", file))
		}
		errs = append(errs, os.MkdirAll(filepath.Dir(file), 0o750))
	}
	if o.html != "" {
		errs = append(errs, os.MkdirAll(o.html, 0o750))
	}
	return errors.Join(errs...)
}

func (o *outputs) write(r report.Report) error {
	errs := []error{writeOutput(o.junit, r.WriteJUnit), writeOutput(o.json, r.WriteJSON)}
	if len(r.Results) > 0 {
		errs = append(errs, writeOutput(o.trace, r.Results[0].Trace.Write))
	}
	if o.html != "" {
		errs = append(errs, r.WriteHTML(o.html))
	}
	return errors.Join(errs...)
}

// writeOutput writes a file, unless its name is empty.
func writeOutput(name string, write func(io.Writer) error) error {
	if name == "" {
		return nil
	}
	var content bytes.Buffer
	if err := write(&content); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return os.WriteFile(name, content.Bytes(), 0o666) //nolint:gosec // a report is for sharing; the umask applies
}
